import pytest

from annotations.services.records.sightings import record_sightings
from annotations.services.regions.review import approve, submit
from classifier.plans.errors import PlanError
from tests.classifier.cohort import add_cohort, queue
from tests.factories import add_region


@pytest.fixture
def cutouts(project, annotator):
    add_cohort(project, patients=5)
    return [add_region(image, kind="cutout", author=annotator) for image in project.images.all()]


def test_where_review_is_on_only_approved_regions_are_taken(project, lead, annotator, cutouts):
    project.review_required = True
    project.save()
    with pytest.raises(PlanError, match="has been approved"):
        queue(project, samples="cutouts")
    for cutout in cutouts[:4]:
        approve(task=submit(image=cutout.image, annotator=annotator), seen={cutout.pk: 1}, reviewer=lead)

    dataset = queue(project, samples="cutouts").dataset
    assert {sample.region for sample in dataset.samples.all()} == set(cutouts[:4])
    assert dataset.left_out["unapproved"] == 1
    everything = queue(project, samples="cutouts", unapproved=True)
    assert everything.dataset.samples.count() == 5
    assert everything.plan.unapproved


def test_only_drawing_after_seeing_the_reference_marks_a_dataset(project, annotator, cutouts):
    record_sightings(annotator, project.cases.all())
    assert not queue(project, samples="cutouts").dataset.guided_unblinded
    add_region(cutouts[0].image, kind="cutout", author=annotator)
    assert queue(project, samples="cutouts").dataset.guided_unblinded
    assert not queue(project, samples="grid").dataset.guided_unblinded


def test_imported_regions_count_as_unblinded(project, cutouts):
    add_region(cutouts[0].image, kind="cutout", author=None)
    assert queue(project, samples="cutouts").dataset.guided_unblinded
