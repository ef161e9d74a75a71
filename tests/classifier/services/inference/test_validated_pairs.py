"""A paired model is validated on cases that nobody has drawn on."""

import pytest
from django.urls import reverse

from annotations.models import Region
from annotations.services.records.erasure import erase_patient
from classifier import storage
from classifier.models import Outliner, Validation
from classifier.services.datasets.region_origins import RegionOrigins
from classifier.services.predictors.origins import provider_of
from classifier.services.predictors.pairing import pair_with
from classifier.services.validation.choosing import ChoiceNeeded
from classifier.services.validation.starting import resume_validation
from oralsite.deleting import delete_project
from tests.annotations.services.archiving.test_archive import restore, saved
from tests.annotations.services.exporting.exporting import empty_project
from tests.classifier.cohort import SIDE, add_cohort, train
from tests.classifier.services.datasets.proposed import REGIONS, WHOLE, label, names, outline_all, outliner_of
from tests.classifier.services.inference.running import findings
from tests.classifier.services.inference.test_pairs import BORDER, drawn_model, field
from tests.classifier.services.validation.validating import loaded_into, omitted, queued, summary_of, validate
from tests.factories import add_image, add_region, run_jobs

SPLIT = [[(0, 0, 4 * SIDE, 1.5 * SIDE)], [(0, 1.5 * SIDE, 4 * SIDE, 6 * SIDE)]]


def add_south(project, **severe_rows):
    for name, rows in severe_rows.items():
        diagnosis = "severe" if rows else "healthy"
        add_image(project, patient=name, site="South", diagnosis=diagnosis, pixels=field(rows))
    return project.sites.get(name="South")


def test_undrawn_cases_are_sampled_as_in_a_run_and_drawn_ones_as_drawn(project, lead, as_user, proposed):
    model = drawn_model(project, "cutouts")
    south = add_south(project, Ill=2, Well=0, Drawn=3)
    drawn = add_region(project.images.latest("pk"), WHOLE, kind="cutout")
    outliner, regions = outliner_of(project, labels=BORDER, neutral=True), Region.objects.count()
    pair_with(predictor=model, outliner=outliner, actor=lead)
    proposed[:] = SPLIT
    ill, well, _drawn = findings(model)
    validation = queued(model, south)
    pair_with(predictor=model, outliner=None, actor=lead)
    run_jobs()

    scores = provider_of(model).scores("case")
    assert [scores[one.image.case_id] for one in (ill, well)] == pytest.approx([ill.score, well.score])
    assert ill.score > 0.5 > well.score
    assert validation.dataset.samples.get(image=drawn.image).region == drawn
    assert (Region.objects.count(), outliner.proposals.count()) == (regions, 0)
    page = as_user(lead).get(reverse("experiment", args=[model.pk]), {"cohort": validation.cohort_key})
    assert "and nobody checked that (n = 2)" in page.text

    assert queued(model, south) != validation
    pair_with(predictor=model, outliner=outliner, actor=lead)
    assert queued(model, south) == validation


def test_a_case_with_nothing_to_sample_gets_no_call(project, lead, proposed):
    model = drawn_model(project, "cutouts")
    south = add_south(project, Ill=2, Well=0)
    with pytest.raises(ChoiceNeeded, match="pair the model with an outliner"):
        queued(model, south)
    pair_with(predictor=model, outliner=outliner_of(project, labels=BORDER, neutral=True), actor=lead)
    proposed[:] = [SPLIT[0], []]
    empty = queued(model, south)
    for _attempt in range(2):
        run_jobs()
        empty = Validation.objects.get(pk=empty.pk)
        assert (empty.is_finished, "found nothing to sample in any" in empty.job.error) == (False, True)
        resume_validation(validation=empty, actor=lead)

    add_region(project.images.latest("pk"), WHOLE, kind="cutout")
    validation = validate(model, south)
    assert (omitted(validation), validation.dataset.cohort.count()) == ({"Ill": "nothing_found"}, 1)
    assert any("found nothing to sample: 1" in one for one in summary_of(validation).cautions())
    assert queued(model, south) == validation


@pytest.mark.parametrize("unit", ["auto", "case"])
def test_the_worst_proposed_region_decides_and_no_teacher_is_tested(project, lead, proposed, unit):
    add_cohort(project, 4)
    for image in project.images.all():
        add_region(image, WHOLE, label=label(project, image.case.reference))
    model = train(project, recipe="texture", samples="regions", unit=unit)
    south = add_south(project, Teacher=2, Ill=1)
    pair_with(
        predictor=model, outliner=outliner_of(project, "Teacher", labels=("healthy", "severe")), actor=lead
    )
    proposed[:] = [[(0, 3 * SIDE, SIDE, 4 * SIDE), (SIDE, 3 * SIDE, 2 * SIDE, 4 * SIDE)], [WHOLE]]
    assert omitted(validate(model, south)) == {"Teacher": "outliner"}

    elsewhere = empty_project(lead)
    loaded = loaded_into(elsewhere, model)
    add_image(elsewhere, patient="Ill", pixels=field(), diagnosis=elsewhere.scale[-1])
    validate(loaded, positive=elsewhere.positive)
    for one in (model, loaded):
        summary = summary_of(one.validations.get())
        [call] = summary.cases.calls
        assert (summary.cohort.unit, call.score > 0.5, summary.dataset.samples.count()) == ("case", True, 3)


def test_a_pair_and_its_validation_are_archived_erased_and_deleted(project, lead, proposed, tmp_path):
    add_cohort(project, 6)
    outline_all(outliner_of(project, "P0", "P1"))
    model = train(project, **REGIONS)
    proposed[:] = [[WHOLE]]
    validate(model, add_south(project, Ill=1, Well=0))
    restore(saved(project, tmp_path), copy := empty_project(lead))

    def facts(project):
        model = project.predictors.get()
        validation = model.validations.get()
        assert model.outliner == validation.outliner == project.outliners.get()
        assert model.outliner.weights in storage.needed_files()
        return (
            [RegionOrigins.of(one).sentences for one in (model.experiment.dataset, validation.dataset)],
            names(project, provider_of(model).seen().patients),
            sorted(provider_of(model).scores("case").values()),
            storage.read_weights(model.outliner.weights),
        )

    assert facts(copy) == facts(project)
    for name in ("P0", "Ill"):
        erase_patient(patient=copy.patients.get(pseudonym=name), typed=name, actor=lead)
    assert len(facts(copy)[2]) == len(facts(project)[2]) - 1
    delete_project(project=copy, typed=copy.name, actor=lead)
    run_jobs()
    assert Outliner.objects.get().project == project
