from django.urls import reverse

from classifier.models import Experiment
from tests.classifier.cohort import SIDE, add_cohort

FORM = {"preset": "histology-tiles", "size": SIDE, "folds": 2}


def test_a_lead_picks_a_foundation_model_or_is_told_that_it_is_not_supported(project, lead, as_user):
    add_cohort(project)
    client, url = as_user(lead), reverse("experiment-new", args=[project.pk])
    form = client.get(url).context["form"]
    general, open_to_all, gated = ([name for name, _ in of] for _, of in form.fields["backbone"].choices)
    assert (form.initial["backbone"], "dinov2-base" in general) == ("dinov2-small", True)
    assert (open_to_all, "virchow2" in gated) == (["phikon", "phikon-v2", "midnight"], True)
    assert "pooling" not in form.config["hidden"]["probe/grid/turns/false/false"]

    assert "CONCH is not supported" in client.post(url, FORM | {"own_backbone": "CONCH"}).text
    page = client.post(url, FORM | {"backbone": "virchow2"}, follow=True)
    assert (Experiment.objects.get().plan.backbone, "Virchow2 on tiles" in page.text) == ("virchow2", True)
