import io
from dataclasses import replace

import numpy as np
from django.urls import reverse
from PIL import Image

from annotations.services.records.references import set_reference
from classifier.models import Experiment, Prediction
from classifier.plans.results import Comparison
from classifier.services.predictors.origins import provider_of
from oralsite.jobs.services import cancel
from oralsite.projects.roles import Role
from tests.classifier.cohort import SIDE, add_cohort, queue, tissue, train
from tests.factories import add_image, add_member

FORM = {"preset": "histology-tiles", "size": SIDE, "folds": 2}
WARNING = "does not beat colour alone"


def test_only_members_who_see_every_site_s_results_get_in(
    project, north, annotator, rater, outsider, as_user
):
    add_cohort(project)
    experiment = train(project)
    sample = experiment.dataset.samples.first()
    urls = [
        reverse("experiments", args=[project.pk]),
        reverse("experiment", args=[experiment.pk]),
        reverse("experiment-sample", args=[experiment.pk, sample.pk]),
        reverse("api-experiments", args=[project.pk]),
        reverse("api-experiment", args=[experiment.pk]),
        reverse("api-held-out", args=[experiment.pk]),
        reverse("api-heat", args=[experiment.pk, sample.image_id]),
    ]
    viewer = add_member(project, "viewer", Role.VIEWER)
    confined = add_member(project, "confined", Role.VIEWER, Role.CURATOR, site=north)
    for user, status in {viewer: 200, annotator: 404, rater: 404, outsider: 404, confined: 404}.items():
        client = as_user(user)
        assert {url: client.get(url).status_code for url in urls} == dict.fromkeys(urls, status), user
        assert client.post(reverse("experiment-new", args=[project.pk]), FORM).status_code == 404


def test_a_lead_queues_a_training_and_follows_it(project, lead, as_user):
    add_cohort(project)
    add_image(project)
    page = as_user(lead).post(reverse("experiment-new", args=[project.pk]), FORM | {"seed": 7}, follow=True)

    experiment = Experiment.objects.get()
    assert (experiment.created_by, experiment.plan.seed, experiment.job.queue) == (lead, 7, "training")
    assert reverse("job-cancel", args=[experiment.job_id]) in page.text
    assert "Images without a reference diagnosis: 1" in page.text


def test_a_refused_plan_says_what_to_change_and_keeps_what_was_typed(project, lead, as_user):
    add_cohort(project)
    page = as_user(lead).post(
        reverse("experiment-new", args=[project.pk]), FORM | {"folds": 9, "name": "Try"}
    )
    assert "use 4 folds" in page.text
    assert 'value="Try"' in page.text
    assert not Experiment.objects.exists()


def test_a_cancelled_training_says_so_and_has_no_calls(project, lead, as_user):
    add_cohort(project)
    experiment = queue(project)
    cancel(experiment.job)
    client = as_user(lead)
    assert "was cancelled" in client.get(reverse("experiment", args=[experiment.pk])).text
    assert client.get(reverse("api-held-out", args=[experiment.pk])).status_code == 404


def test_results_stay_as_they_were_when_a_reference_changes(project, lead, as_user):
    add_cohort(project)
    url = reverse("experiment", args=[train(project).pk])
    set_reference(
        case=project.cases.filter(reference="severe")[0], reference="healthy", source="", actor=lead
    )
    page = as_user(lead).get(url)
    assert "found <strong>2 of 2</strong> positive cases" in page.text
    assert "False alarms (0)" in as_user(lead).get(url, {"view": "errors"}).text


def test_errors_come_first_and_a_count_opens_its_cases(project, lead, as_user):
    add_cohort(project)
    url = reverse("experiment", args=[train(project).pk])
    missed = project.cases.filter(reference="severe").last()
    Prediction.objects.filter(sample__case=missed).update(score=0)

    def listed(**query):
        return [call.case for call in as_user(lead).get(url, query or {"view": "errors"}).context["page"]]

    assert listed()[0] == missed
    assert listed(show="fn") == [missed]
    assert (len(listed()), len(listed(fold=1))) == (4, 2)


def test_a_model_no_better_than_colour_carries_a_warning(project, lead, as_user):
    add_cohort(project)
    experiment = train(project)
    ours = experiment.headline.model
    worse = replace(ours, balanced_accuracy=replace(ours.balanced_accuracy, value=0.5, low=0.1))
    for colour, warned in ((ours, True), (worse, False)):
        results = replace(experiment.results, units={"case": Comparison(ours, colour)})
        Experiment.objects.update(stored_results=results.as_json())
        assert (WARNING in as_user(lead).get(reverse("experiment", args=[experiment.pk])).text) == warned
        assert ("does not beat colour" in provider_of(Experiment.objects.get()).card()) == warned


def test_the_heat_map_is_warm_over_the_severe_tile_and_cold_over_the_healthy_one(project, lead, as_user):
    add_cohort(project, patients=6)
    mixed = add_image(
        project, patient="M", diagnosis="severe", pixels=np.hstack([tissue(False), tissue(True)])
    )
    unsampled = add_image(project)
    experiment, client = train(project), as_user(lead)

    png = client.get(reverse("api-heat", args=[experiment.pk, mixed.pk])).content
    pixels = np.asarray(Image.open(io.BytesIO(png)), dtype=int)
    warmth = pixels[..., 0] - pixels[..., 2]
    assert pixels.shape == (SIDE, 2 * SIDE, 4)
    assert warmth[:, :SIDE].mean() < 0 < warmth[:, SIDE:].mean()
    assert client.get(reverse("api-heat", args=[experiment.pk, unsampled.pk])).status_code == 404
