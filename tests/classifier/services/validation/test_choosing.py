"""Who is in a validation's cohort, and on which samples."""

import pytest
from django.urls import reverse

from annotations.services.records.merging import merge_patients
from classifier.models import Learnt, Unit
from classifier.services.datasets.declarations import Declared
from classifier.services.datasets.locks import lock_patients, lock_site, unlock_patients
from classifier.services.evaluation.by_grade import cohort_by_grade
from classifier.services.evaluation.looks import looks_at_locked, record_threshold_look
from classifier.services.inference.runs import images_in
from classifier.services.predictors.deletion import why_kept
from classifier.services.predictors.origins import provider_of
from classifier.services.validation.choosing import ChoiceNeeded, cases_coded
from classifier.services.validation.deletion import delete_validation
from oralsite.projects.scales import Scale
from oralsite.projects.services.projects import create_project
from oralsite.refusal import Refusal
from tests.annotations.imaging.pictures import scene
from tests.classifier.cohort import SIDE, add_cohort, graded_project, join_site, tissue, train
from tests.classifier.services.validation.validating import loaded_into, omitted, summary_of, validate
from tests.factories import add_empty_case, add_image, add_region, noise


def test_whom_it_learnt_from_is_left_out_with_later_cases_and_copies_of_their_pictures(project):
    add_cohort(project)
    add_image(project, patient="P4", diagnosis="severe", pixels=scene(1, SIDE, SIDE))
    model, south = train(project, recipe="texture"), join_site(project)
    add_image(project, patient="P0", diagnosis="healthy", pixels=tissue(False, 50))
    add_image(project, patient="Copy", diagnosis="severe", site="South", pixels=scene(1, SIDE, SIDE)[:, ::-1])
    add_empty_case(south, "Empty", "Empty")
    photograph = add_image(project, patient="Photograph", diagnosis="severe", site="South")
    project.images.filter(pk=photograph.pk).update(kind="photograph")

    validation = validate(model)
    learnt = {f"P{number}": "learnt" for number in range(5)}
    assert omitted(validation) == learnt | {
        "Copy": "shared_picture",
        "Empty": "no_image",
        "Photograph": "no_image",
    }
    assert validation.omitted.filter(reason="learnt").count() == 6
    assert (validation.name, len(summary_of(validation).cases.calls)) == ("South", 4)
    assert omitted(validate(loaded_into(project, model))) == omitted(validation)


def test_a_cohort_of_nobody_is_refused_with_the_reasons(project, model, north):
    with pytest.raises(Refusal, match=r"because the model learnt from their patient: 4"):
        validate(model, north)
    assert not model.validations.exists()


def test_cases_can_be_chosen_and_need_no_reference(project, model, south):
    add_image(project, patient="New", case="New", site="South", pixels=tissue(True, 60))
    summary = summary_of(validate(model, cases=cases_coded(project, ["south-1", " New", ""])))
    assert {one.case.code: one.called for one in summary.cases.calls} == {"South-1": True, "New": True}
    assert (summary.unreferenced, summary.cases.overall.counts.n) == (1, 1)
    with pytest.raises(Refusal, match="no case “Nobody”"):
        cases_coded(project, ["Nobody"])


def test_a_patient_who_turns_out_to_be_one_that_it_learnt_from_loses_their_score(project, model, south):
    validation, twice = validate(model, south), project.patients.get(pseudonym="South-0")
    case = twice.cases.get()
    merge_patients(kept=project.patients.get(pseudonym="P0"), other=twice, actor=None)
    summary = summary_of(validation)
    assert case.pk not in provider_of(model).scores(Unit.CASE)
    assert provider_of(model).heat_maps(project.images.get(case=case)) == []
    assert len(summary.cases.calls) == 3
    assert any("turned out to have learnt from them: 1" in one for one in summary.cautions())


def test_the_form_counts_locked_cases_apart(project, model, south, lead, as_user):
    lock_patients(project=project, patients=south.patients.filter(pseudonym="South-0"), actor=None)
    page, total = as_user(lead).get(reverse("validation-new", args=[model.pk])).text, south.patients.count()
    assert f"South (cases that it can be tested on: {total - 1} of {total}; locked: 1 more)" in page


def test_locked_patients_are_scored_only_on_request_and_each_look_is_logged(project, model, south):
    lock_patients(project=project, patients=south.patients.filter(pseudonym="South-0"), actor=None)
    assert omitted(validate(model, south)) == {"South-0": "locked"}
    record_threshold_look(model, 0.3, None, None)
    assert (looks_at_locked(project).count, why_kept(model)) == (0, "")

    lock_site(site=south, actor=None)
    with pytest.raises(ChoiceNeeded) as needed:
        validate(model, south)
    assert needed.value.choice == "include_locked"
    for _twice in range(2):
        validate(model, south, include_locked=True)
        record_threshold_look(model, 0.5, None, None)
        record_threshold_look(model, 0.3, None, None)
    assert [one.kind for one in looks_at_locked(project).log] == ["threshold", "validation"]
    assert "locked patients" in why_kept(model)


def test_a_declaration_leaves_patients_out_and_holds_for_later_validations(model, abroad):
    loaded, east = loaded_into(abroad, model), join_site(abroad, "East", first=110)
    unknown = validate(loaded)
    assert summary_of(unknown).cohort.maybe_seen
    assert "It is not known whether" in next(summary_of(unknown).cautions())

    declared = validate(loaded, declared=Declared(Learnt.SOME, sites=[east]))
    assert set(omitted(declared).values()) == {"learnt"}
    assert [site.name for site, _group in summary_of(unknown).sites] == ["West"]
    join_site(abroad, "East", patients=1, first=120)
    assert omitted(validate(loaded, declared=Declared(Learnt.NONE)))["East-20"] == "learnt"


def test_nothing_can_be_declared_of_a_model_that_was_trained_here(model, south):
    with pytest.raises(Refusal, match="knows which patients"):
        validate(model, declared=Declared(Learnt.SOME, sites=[south]))


def test_letter_case_does_not_make_another_scale_but_other_words_do(model, abroad, lead):
    assert summary_of(validate(loaded_into(abroad, model))).cases.overall.balanced_accuracy.value == 1

    other = create_project(name="Other", scale=Scale(("healthy", "cancer"), ("cancer",)), lead=lead)
    join_site(other)
    loaded = loaded_into(other, model)
    with pytest.raises(ChoiceNeeded, match="“cancer” is not on this model's scale"):
        validate(loaded)
    with pytest.raises(ChoiceNeeded, match="“healthy” on the other side"):
        validate(loaded, positive=["healthy"])
    summary = summary_of(validate(loaded, positive=["Cancer"]))
    assert summary.cases.overall.balanced_accuracy.value == 1
    assert any("count as positive here: cancer" in one for one in summary.cautions())


def test_a_model_of_grades_gives_them_in_the_spelling_of_the_cohort(lead):
    model = train(graded_project(lead, none=4, mild=4, severe=4), recipe="texture", grades=True)
    model.project.name = "First"
    model.project.save()
    abroad = graded_project(lead, NONE=1, MILD=1, SEVERE=1)
    loaded = loaded_into(abroad, model)
    cohort = summary_of(validate(loaded)).cohort
    found = cohort_by_grade(cohort, cohort.point.threshold)
    assert (found.grades, found.never_learnt, found.ungraded) == (abroad.scale, [], 0)
    assert [sum(row.called) for row in found.rows] == [1, 1, 1]
    assert [sum(one) for one in provider_of(loaded).probabilities("case").values()] == pytest.approx([1] * 3)


def test_a_model_of_drawn_samples_needs_some_or_is_told_to_score_whole_images(project):
    add_cohort(project)
    for image in project.images.all():
        add_region(image, (0, 0, SIDE, SIDE))
    model, south = train(project, recipe="texture", samples="regions", unit="region"), join_site(project)
    with pytest.raises(ChoiceNeeded, match="Draw some") as needed:
        validate(model, south)
    assert needed.value.choice == "whole_images"

    whole = summary_of(validate(model, south, whole_images=True))
    assert (whole.cohort.unit, whole.cases.overall.balanced_accuracy.value) == ("case", 1)
    assert any("scored whole images" in one for one in whole.cautions())
    assert len(provider_of(model).scores("region")) == 4

    region = add_region(project.images.get(case__code="South-1"), (0, 0, SIDE, SIDE))
    drawn = validate(model, south)
    assert (drawn.name, set(omitted(drawn).values())) == ("South (2)", {"no_sample"})
    assert provider_of(model).sources("region")[region.pk].validation == drawn


def test_a_cutout_that_was_placed_later_gets_its_heat_map_from_a_later_validation(project):
    add_cohort(project)
    for image in project.images.all():
        add_region(image, (0, 0, SIDE, SIDE), kind="cutout")
    model = train(project, recipe="texture", samples="cutouts")
    wide = add_image(project, patient="Wide", site="South", pixels=noise(2 * SIDE, SIDE))
    for left in (0, SIDE):
        add_region(wide, (left, 0, left + SIDE, SIDE), kind="cutout")
        validate(model)
    assert [window.x for window, _evidence in provider_of(model).heat_maps(wide)] == [0, SIDE]


def test_a_patient_of_its_dataset_whom_the_final_fit_spared_does_not_validate_it(project, model, south):
    """They may have helped to choose its design, or trained a namesake from another installation."""
    model.fits.get(learner="model", fold=None).training_patients.remove(project.patients.get(pseudonym="P0"))
    for one in (model, loaded_into(project, model)):
        assert omitted(validate(one)) == {f"P{number}": "learnt" for number in range(4)}


def test_a_copy_is_not_run_on_those_who_were_locked_for_its_original(project):
    add_cohort(project)
    south = join_site(project)
    lock_site(site=south, actor=None)
    loaded = loaded_into(project, train(project, recipe="texture"))
    unlock_patients(project=project, patients=south.patients.all(), actor=None)
    assert {one.case.patient.site.name for one in images_in(loaded, "all")} == {"North"}
    assert not images_in(loaded, "new").exists()


def test_the_original_stays_while_a_validation_of_its_copy_rests_on_its_patients(project, model, south):
    validation = validate(loaded_into(project, model), south)
    assert "is a copy of this one" in why_kept(model)
    delete_validation(validation=validation, actor=None)
    assert why_kept(model) == ""
