from uuid import uuid4

import pytest
from shapely import box

from annotations.geometry.repair import to_geojson
from annotations.services.records.sightings import drawn_unblinded, record_sightings
from annotations.services.regions.agreement import adopt_majority, agreement_on, annotators_dice
from annotations.services.regions.review import submit
from annotations.services.regions.saving import RegionChange, save_region
from oralsite.projects.roles import Role
from oralsite.refusal import Refusal
from tests.factories import add_image, add_member, add_region


@pytest.fixture
def image(project):
    return add_image(project, diagnosis="severe")


def accept(image, author, origin="accepted", kind="polygon", label=None):
    change = RegionChange(uuid4(), 0, kind, to_geojson(box(0, 0, 32, 32)), label, origin=origin)
    return save_region(image=image, region_id=uuid4(), change=change, author=author)


def change(region, author, geometry=None, deleted=False):
    wanted = RegionChange(uuid4(), region.version, region.kind, geometry or region.geometry, None, deleted)
    save_region(image=region.image, region_id=region.pk, change=wanted, author=author)


def two_answers(image, first, second, label=None):
    for left, person in ((0, first), (10, second)):
        add_region(image, (left, 0, left + 20, 20), author=person, label=label)
        submit(image=image, annotator=person)


def test_annotators_dice_is_over_the_labels_asked_for(project, image, annotator, colleague, reviewer):
    lesion, other = (project.labels.create(name=name, colour="#000000") for name in ("One", "Other"))
    add_region(image, (40, 0, 60, 20), author=annotator, label=other)
    assert annotators_dice(image, [other]) is None
    two_answers(image, annotator, colleague, lesion)
    assert (annotators_dice(image, [lesion]), annotators_dice(image, [lesion, other])) == (0.5, 0.25)


@pytest.mark.parametrize("then", ["keeps it", "deletes it", "draws another"])
def test_one_who_had_a_proposal_is_not_compared(project, image, annotator, colleague, reviewer, then):
    two_answers(image, annotator, colleague)
    third = add_member(project, "third", Role.ANNOTATOR)
    region = accept(image, third)
    if then == "deletes it":
        change(region, third, deleted=True)
    if then == "draws another":
        add_region(image, (40, 0, 60, 20), author=third)
    submit(image=image, annotator=third)
    assert [list(one.outlines) for one in agreement_on(image, reviewer)] == [[annotator, colleague]]


def test_no_majority_is_laid_over_a_proposed_outline(image, lead, annotator, colleague, reviewer):
    two_answers(image, annotator, colleague)
    region = accept(image, lead)
    with pytest.raises(Refusal, match="proposed outlines"):
        adopt_majority(image=image, reviewer=reviewer)
    change(region, lead, deleted=True)
    adopt_majority(image=image, reviewer=reviewer)
    assert [one.vote for one in image.regions.present()] == ["majority"]


def test_only_an_unseen_and_unchanged_region_escapes_its_accepters_knowledge(project, image, lead):
    record_sightings(lead, [image.case])
    unseen = accept(image, lead, "unseen")
    seen = accept(image, lead, kind="cutout")
    assert drawn_unblinded(project) == {seen.pk}
    change(unseen, lead, to_geojson(box(0, 0, 20, 20)))
    assert drawn_unblinded(project) == {seen.pk, unseen.pk}


@pytest.mark.parametrize("knew", [False, True])
def test_proposed_cutouts_are_as_blind_as_the_polygons_they_follow(project, image, lead, annotator, knew):
    record_sightings(annotator, [image.case] if knew else [])
    polygon = add_region(image, author=annotator)
    following = accept(image, lead, "unseen", "cutout")
    change(polygon, annotator, deleted=True)
    afterwards = accept(image, lead, "unseen", "cutout")
    guided = drawn_unblinded(project)
    assert (following.pk in guided, afterwards.pk in guided) == (knew, False)
