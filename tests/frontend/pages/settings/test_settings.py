import pytest
from django.urls import reverse

from oralsite.projects.roles import Role
from oralsite.projects.scales import TEMPLATES
from oralsite.projects.services.projects import create_project
from tests.factories import add_image, add_member, add_region

KERATIN = {"name": " keratin  pearl ", "colour": "#AA00FF", "key": "3", "grade": "severe"}


def labels_of(project):
    return list(project.labels.values_list("name", "key", "grade", "retired"))


def test_a_new_label_takes_its_key_from_the_label_that_had_it(project, lead, as_user):
    as_user(lead).post(reverse("label-new", args=[project.pk]), KERATIN | {"key": "1"})
    assert labels_of(project) == [
        ("healthy", "", "healthy", False),
        ("severe", "2", "severe", False),
        ("keratin pearl", "1", "severe", False),
    ]


@pytest.mark.parametrize("wrong", [{"name": "SEVERE"}, {"colour": "red"}, {"key": "p"}, {"grade": "mild"}])
def test_a_wrong_label_is_refused_beside_its_field(project, lead, as_user, wrong):
    before, healthy = labels_of(project), project.labels.first()
    response = as_user(lead).post(reverse("label-edit", args=[healthy.pk]), KERATIN | wrong)
    assert list(response.context["form"].errors) == list(wrong)
    assert "<h1>healthy</h1>" in response.text
    assert labels_of(project) == before


def test_a_retired_label_stays_on_its_regions_and_can_come_back(project, lead, as_user):
    client, label = as_user(lead), project.labels.get(name="healthy")
    region = add_region(add_image(project), label=label)
    client.post(reverse("label-retire", args=[label.pk]))
    region.refresh_from_db()
    assert (region.label, region.label.retired, region.label.key) == (label, True, "")
    assert (label, 1) in client.get(reverse("settings", args=[project.pk])).context["labels"]
    client.post(reverse("label-restore", args=[label.pk]))
    assert labels_of(project)[0] == ("healthy", "1", "healthy", False)


def test_presets_add_their_labels_once(project, lead, as_user):
    client = as_user(lead)
    client.post(reverse("settings", args=[project.pk]), {"size": 128})
    sizes = []
    for name in ("photographs", "histology", "histology"):
        client.post(reverse("drawing-preset", args=[project.pk, name]))
        project.refresh_from_db()
        sizes.append(project.cutout_size)
    assert sizes == [128, 256, 256]
    assert labels_of(project)[2:] == [
        ("normal", "3", "healthy", False),
        ("suspicious", "4", "severe", False),
        ("not dysplastic", "5", "healthy", False),
        ("dysplastic", "6", "severe", False),
    ]
    assert len(set(project.labels.values_list("colour"))) == 6


def test_a_preset_does_not_guess_among_several_positive_grades(lead, as_user):
    project = create_project(name="Graded", scale=TEMPLATES["who"], lead=lead)
    as_user(lead).post(reverse("drawing-preset", args=[project.pk, "histology"]))
    assert labels_of(project)[5:] == [("not dysplastic", "6", "none", False), ("dysplastic", "7", "", False)]


def test_only_a_lead_reaches_the_settings(project, annotator, outsider, as_user):
    label = project.labels.first()
    urls = [reverse(name, args=[project.pk]) for name in ("settings", "label-new")]
    urls += [reverse(name, args=[label.pk]) for name in ("label-edit", "label-retire", "label-restore")]
    urls += [reverse("drawing-preset", args=[project.pk, "histology"])]
    for user in (annotator, outsider, add_member(project, "curator", Role.CURATOR)):
        assert {as_user(user).post(url, KERATIN).status_code for url in urls} == {404}
