"""Every door against every state, so that no door gets a rule of its own."""

import pytest

from annotations.models import Case, DuplicatePair, Image, Patient
from annotations.services.records.frozen import is_frozen
from annotations.services.records.merging import merge_patients
from annotations.services.records.writing import remove_record
from classifier.models import Scope
from classifier.services.datasets.locks import lock_patients
from classifier.services.inference.runs import start_run
from oralsite.refusal import Refusal
from raters.services.design.drafts import draft_study
from tests.annotations.services.records.doors import Api, BulkForm, Form, Sheet, record_of
from tests.raters.studies import H, S, add_cases, add_model, add_study, closed_study


def run_model(project, rater, case, other):
    model = add_model(project, {other: 0.1})
    model.fits.create(learner="model", fold=None)
    run = start_run(predictor=model, scope=Scope.NEW, actor=None)
    run.findings.create(image=run.images.get(case=case), box=[0, 0, 8, 8], samples=1, cautions=[])


def draft(project, rater, case, other):
    study = draft_study(project=project, name="Draft", raters=[rater], actor=None)
    assert study.cases.filter(views__image__case=case).exists()


def lock(project, rater, case, other):
    lock_patients(project=project, patients=project.patients.filter(cases=case), actor=None)


# How each state comes about, and whether it freezes the image.
STATES = {
    "unused": (lambda project, rater, case, other: None, False),
    "run": (run_model, False),
    "draft": (draft, False),
    "locked": (lock, False),
    "dataset": (lambda project, rater, case, other: add_model(project, {case: 0.9}, trained_on=[case]), True),
    "open study": (lambda project, rater, case, other: add_study(project, rater), True),
    "closed study": (lambda project, rater, case, other: closed_study(project, {rater: [S, H]}), True),
}


@pytest.fixture
def cases(project):
    return add_cases(project, S, H)


@pytest.fixture
def image(cases):
    return cases[0].images.get()


@pytest.fixture(params=STATES)
def frozen(request, project, rater, cases):
    bring_about, freezes = STATES[request.param]
    bring_about(project, rater, *cases)
    return freezes


@pytest.mark.parametrize("door", [Sheet, Form, Api], indirect=True)
def test_an_image_moves_unless_it_is_frozen(door, frozen, image, cases):
    refusal = door.move(image, cases[1])
    assert ("cannot move from case C000 of patient P000" in refusal, bool(refusal)) == (frozen, frozen)
    assert record_of(image, Case) == cases[0 if frozen else 1]


@pytest.mark.parametrize("door", [Form, Api], indirect=True)
def test_an_image_is_removed_unless_it_is_frozen(door, frozen, image):
    refusal = door.remove(image)
    assert ("rests on this image" in refusal, bool(refusal)) == (frozen, frozen)
    assert Image.objects.filter(pk=image.pk).exists() == frozen


@pytest.mark.parametrize("door", [Sheet, Form, BulkForm, Api], indirect=True)
def test_fields_are_corrected_in_any_state(door, frozen, image, cases):
    for model, name, value in [(Patient, "age", 61), (Case, "reference", H), (Image, "magnification", 40)]:
        assert door.edit(image, model, name, value) == ""
        assert getattr(record_of(image, model), name) == value
    versions = cases[0].reference_revisions.order_by("version").values_list("version", "reference")
    assert list(versions) == [(1, S), (2, H)]


@pytest.mark.parametrize("door", [Form, Api], indirect=True)
def test_patients_merge_in_any_state_and_what_was_frozen_stays_so(door, frozen, project, image, cases):
    pair = DuplicatePair.objects.create(
        project=project, first=image, second=cases[1].images.get(), similarity=1
    )
    assert door.merge(pair) == ""
    assert list(project.patients.all()) == [cases[1].patient]
    assert (record_of(image, Case), is_frozen(image)) == (cases[0], frozen)


@pytest.mark.parametrize("door", [Sheet], indirect=True)
@pytest.mark.parametrize(("state", "patients"), [("run", 1), ("draft", 1), ("locked", 2)])
def test_a_sheet_removes_the_patient_that_it_emptied_unless_they_are_locked(
    door, state, patients, project, rater, image, cases
):
    STATES[state][0](project, rater, *cases)
    door.edit(image, Patient, "pseudonym", cases[1].patient.pseudonym)
    assert (cases[1].patient.cases.count(), project.patients.count()) == (2, patients)


@pytest.mark.parametrize("state", ["dataset", "open study"])
def test_a_frozen_case_or_patient_is_not_removed_even_without_its_image(state, project, rater, image, cases):
    STATES[state][0](project, rater, *cases)
    cases[0].images.update(case=cases[1])  # as the first release allowed
    for record in (cases[0], cases[0].patient):
        with pytest.raises(Refusal, match="rests on this"):
            remove_record(record)


def test_a_merged_patient_keeps_their_folds_and_the_fits_that_saw_them(project, cases):
    other, kept = (case.patient for case in cases)
    fit = add_model(project, {cases[0]: 0.9}, trained_on=cases[:1]).fits.get()
    both, one = (project.splits.create(protocol="kfold:2", fold_count=2) for _split in range(2))
    for split, patient, fold in [(both, other, 1), (both, kept, 2), (one, other, 1)]:
        split.places.create(patient=patient, fold=fold)
    merge_patients(kept=kept, other=other, actor=None)
    assert dict(kept.places.values_list("split", "fold")) == {both.pk: 2, one.pk: 1}
    assert list(fit.training_patients.all()) == [kept]
