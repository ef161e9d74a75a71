import pytest
from shapely.geometry import box, mapping

from annotations.services.records.sightings import record_sightings
from annotations.services.regions.review import approve, submit
from annotations.services.tissue.corrections import draw_tissue
from classifier.plans.errors import PlanError
from tests.classifier.cohort import add_cohort, queue
from tests.classifier.slides import add_slides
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


@pytest.mark.parametrize("options", [{"samples": "grid"}, {"samples": "slides", "recipe": "slide"}])
def test_correcting_tissue_after_seeing_the_reference_marks_the_datasets_of_its_tiles(
    project, annotator, options
):
    first, second, *_others = add_slides(project, patients=6)
    top_row = mapping(box(0, 0, 192, 64))
    draw_tissue(image=first, geometry=top_row, add=False, author=annotator)
    record_sightings(annotator, project.cases.all())
    blinded = queue(project, **options).dataset
    assert (blinded.corrected_images, blinded.guided_unblinded) == (1, False)

    draw_tissue(image=second, geometry=top_row, add=False, author=annotator)
    unblinded = queue(project, **options).dataset
    assert (unblinded.corrected_images, unblinded.guided_unblinded) == (2, True)
    assert not queue(project, samples="images").dataset.guided_unblinded
