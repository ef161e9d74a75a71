from uuid import uuid4

import pytest
from shapely import box

from annotations.geometry.repair import to_geojson
from annotations.models import Region
from annotations.services.records.sightings import drawn_unblinded, record_sightings
from annotations.services.regions.agreement import adopt_majority, agreement_on
from annotations.services.regions.review import submit, take_back
from annotations.services.regions.saving import RegionChange, save_region
from oralsite.projects.roles import Role
from oralsite.refusal import Refusal
from tests.factories import add_image, add_member, add_region


@pytest.fixture
def image(project, reviewer):
    image = add_image(project, diagnosis="severe")
    record_sightings(reviewer, [image.case])
    return image


def answer(image, *people):
    for place, person in enumerate(people):
        add_region(image, (10 * place, 0, 10 * place + 20, 20), author=person)
        submit(image=image, annotator=person)


def dice(image, user):
    return [pair.overlap.dice for one in agreement_on(image, user) for pair in one.pairs]


def test_finding_nothing_is_an_answer_and_a_correction_is_not(project, image, annotator, colleague, reviewer):
    answer(image, annotator, colleague)
    add_region(image, (40, 30, 50, 40), author=reviewer)
    assert dice(image, reviewer) == [0.5]
    submit(image=image, annotator=add_member(project, "third", Role.ANNOTATOR))
    assert dice(image, reviewer) == [0.5, 0, 0]


def test_adopting_approves_the_majority_and_nothing_else(image, annotator, colleague, reviewer):
    add_region(image, (30, 30, 40, 40), kind="cutout", author=colleague)
    answer(image, annotator, colleague)
    adopt_majority(image=image, reviewer=reviewer)
    assert [region.vote for region in Region.objects.approved()] == ["majority"]
    assert {task.annotator: task.state for task in image.tasks.all()} == {
        annotator: "approved",
        colleague: "submitted",
    }


def test_a_reviewer_does_not_approve_a_majority_that_they_drew_for(image, annotator, reviewer):
    answer(image, annotator, reviewer)
    adopt_majority(image=image, reviewer=reviewer)
    assert (image.regions.present().count(), Region.objects.approved().count()) == (1, 0)


def test_unfinished_work_is_not_replaced(image, annotator, colleague, reviewer):
    answer(image, annotator, colleague)
    take_back(task=image.tasks.get(annotator=colleague))
    with pytest.raises(Refusal, match="Colleague is still drawing"):
        adopt_majority(image=image, reviewer=reviewer)
    assert image.regions.present().count() == 2


@pytest.mark.parametrize("knew", [False, True])
def test_a_majority_is_as_blind_as_its_outlines(project, image, annotator, colleague, reviewer, knew):
    record_sightings(colleague, [image.case] if knew else [])
    answer(image, annotator, colleague)
    adopt_majority(image=image, reviewer=reviewer)
    assert (image.regions.present().get().pk in drawn_unblinded(project)) is knew


def redraw(image, whose, bounds, *, by, deleted=False):
    region = image.regions.get(author=whose)
    change = RegionChange(uuid4(), region.version, region.kind, to_geojson(box(*bounds)), None, deleted)
    save_region(image=image, region_id=region.pk, change=change, author=by)


@pytest.mark.parametrize("deleted", [False, True])
def test_only_its_author_changes_an_answer(image, annotator, colleague, reviewer, deleted):
    answer(image, annotator, colleague)
    redraw(image, colleague, (0, 0, 20, 20), by=reviewer, deleted=deleted)
    assert dice(image, reviewer) == [0.5]
    take_back(task=image.tasks.get(annotator=annotator))
    redraw(image, annotator, (10, 0, 30, 20), by=annotator, deleted=deleted)
    submit(image=image, annotator=annotator)
    assert dice(image, reviewer) == [0 if deleted else 1]


def test_the_comparison_outlasts_an_adoption_by_one_who_drew(image, annotator, reviewer):
    answer(image, annotator, reviewer)
    for _ in range(2):
        adopt_majority(image=image, reviewer=reviewer)
        assert dice(image, reviewer) == [0.5]
