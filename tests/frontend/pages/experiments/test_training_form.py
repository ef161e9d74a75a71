"""The form asks what to learn from and what to predict, and proposes one model."""

import pytest
from django.urls import reverse

from annotations.services.records.sites import name_site
from annotations.services.tissue.masks import tissue_of
from classifier.models import Experiment, Lock
from classifier.plans.presets import PRESETS
from classifier.services.datasets import slide_samples
from classifier.services.datasets.planning import make_plan
from tests.classifier.cohort import SIDE, add_cohort, add_photographs, graded_project, queue, tissue
from tests.classifier.slides import add_slides
from tests.factories import add_image, add_region

SMALL = {"samples": "grid", "size": SIDE, "protocol": "kfold", "folds": 2}


@pytest.fixture
def browser(lead, as_user):
    return as_user(lead)


def address(project, copy=None):
    return reverse("experiment-new", args=[project.pk], query={"copy": copy.pk} if copy else {})


def untouched(page):
    """What a browser sends of the form as it was shown."""
    return {field.name: field.value() for field in page.context["form"] if field.value() not in (None, False)}


def errors(browser, project, form):
    page = browser.post(address(project), form)
    assert "kfold" not in "".join(map(str, page.context["form"].errors.values()))
    return {name: " ".join(each) for name, each in page.context["form"].errors.items()}


def test_left_as_it_is_the_form_trains_what_the_command_does_with_no_flags(project, browser):
    add_cohort(project, 6)
    page = browser.get(address(project))
    assert [one.title for one in page.context["form"].models] == ["Proposed: DINOv2-small"]
    assert all(f'value="{name}"' in page.text for name in PRESETS)
    browser.post(address(project), untouched(page))
    assert Experiment.objects.get().plan == make_plan(project)


def test_it_offers_and_counts_what_can_be_learnt_from(project, browser):
    add_cohort(project)
    add_photographs(project, 6)
    add_image(project, patient="No reference")
    for image in project.images.filter(kind="photograph"):
        add_region(image)
        add_region(image, (8, 8, 30, 30))
    Lock.objects.create(patient=project.patients.get(pseudonym="P0"))
    questions = browser.get(address(project)).context["form"].questions
    assert [one.text for one in questions.kinds] == ["3 images · 3 patients", "5 images · 5 patients"]
    offered = {one.value: one for one in questions.samples}
    assert (offered["cutouts"].kinds, offered["regions"].kinds) == ([], ["photograph"])
    note = offered["regions"].notes[1]
    assert (note.text, note.recommended) == ("10 regions · 5 images · 5 patients", True)
    assert [one.disabled for one in questions.targets] == [False, True]


def test_a_mixed_project_must_say_which_kind(project, browser):
    add_cohort(project)
    add_photographs(project)
    form = untouched(browser.get(address(project))) | SMALL
    assert errors(browser, project, form) == {"kind": "Choose histology or photographs."}
    browser.post(address(project), form | {"kind": "photograph"})
    assert Experiment.objects.get().domain["kinds"] == ["photograph"]


def test_whoever_asks_for_the_grade_gets_it_or_is_told_why_not(project, lead, browser):
    add_cohort(project)
    form = SMALL | {"grades": "true"}
    assert "only two grades" in errors(browser, project, form)["grades"]
    graded = graded_project(lead, none=2, mild=2, severe=1)
    assert "cannot grade" in errors(browser, graded, form | {"preset": "histology-mlp"})["grades"]
    assert "Patients: none 2, mild 2, severe 1" in browser.get(address(graded)).text
    browser.post(address(graded), form)
    model = Experiment.objects.get()
    assert (model.grades, model.plan.is_ordinal) == (["none", "mild", "severe"], True)


def test_each_error_stands_beside_its_field(project, browser):
    add_cohort(project, 3)
    assert "Only one patient" in errors(browser, project, SMALL)["samples"]
    add_image(project, patient="P3", diagnosis="severe", pixels=tissue(True, 3))
    taken = queue(project).name
    assert errors(browser, project, SMALL | {"name": taken.upper()}).keys() == {"name"}
    for change in ({"folds": 9}, {"protocol": "site"}):
        assert errors(browser, project, SMALL | change).keys() == {"protocol"}
    assert errors(browser, project, SMALL | {"own_backbone": "../x"}).keys() == {"own_backbone"}


def test_a_copy_keeps_the_settings_and_takes_the_new_patients(project, browser):
    add_cohort(project)
    first = queue(project, seed=5, views=2)
    browser.post(address(project, first), untouched(browser.get(address(project, first))))
    assert Experiment.objects.first().split == first.split

    for number in (4, 5):
        add_image(project, patient=f"P{number}", diagnosis="severe", pixels=tissue(True, number))
    page = browser.get(address(project, first))
    assert "That includes 2 new patients." in page.text
    browser.post(address(project, first), untouched(page))
    copy = Experiment.objects.first()
    assert (copy.plan, copy.name) == (first.plan, f"{first.name} (3)")
    assert (copy.split.places.count(), copy.dataset.left_out) == (6, {})


def test_a_copy_follows_a_site_that_was_renamed(project, north, lead, browser):
    add_cohort(project)
    add_image(project, patient="S", site="South", diagnosis="severe")
    first = queue(project, sites=["North"])
    name_site(site=north, name="Leeds", actor=lead)
    page = browser.get(address(project, first))
    assert "It takes only these sites: Leeds." in page.text
    browser.post(address(project, first), untouched(page))
    assert Experiment.objects.first().plan.sites == ("Leeds",)


def test_for_scans_it_proposes_whole_slides_and_says_what_they_take(project, browser, monkeypatch):
    monkeypatch.setattr(slide_samples, "PAST_ANY_CAMERA", 100)
    for image in add_slides(project):
        tissue_of(image)
    form = untouched(browser.get(address(project))) | {"size": SIDE, "folds": 2}
    for step in ("forecast", "data"):
        page = browser.post(address(project), form | {"step": step})
        assert all(said in page.text for said in ("4 slides give 48 tiles", "of disk", "width=32"))
        assert reverse("slide-quality", args=[project.pk]) in page.text
    assert browser.post(address(project), form | {"step": "forecast", "samples": "grid"}).text == ""
    assert not Experiment.objects.exists()
    browser.post(address(project), form)
    assert Experiment.objects.get().plan == make_plan(project, recipe="slide", size=SIDE, protocol="kfold:2")
