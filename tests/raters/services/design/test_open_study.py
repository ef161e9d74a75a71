import pytest

from annotations.services.records.references import set_reference
from oralsite.projects.roles import Role
from oralsite.projects.services.members import set_member
from oralsite.refusal import Refusal
from raters.models import Assignment
from raters.services.closing.close import close_study
from raters.services.design.amendments import add_cases as amend_with
from raters.services.design.drafts import draft_study
from raters.services.design.opening import open_study
from raters.services.reading.progress import progress_of
from tests.classifier.services.datasets.test_shared_pictures import add_pairs
from tests.factories import add_empty_case, add_image, add_member
from tests.raters.studies import H, S, add_cases, add_study, assignments_of


def reading_order(rater):
    return list(Assignment.objects.visible_to(rater).values_list("study_case", flat=True))


def set_roles(project, user, *roles):
    set_member(project=project, user=user, roles=roles, site=None, actor=None)


def test_orders_and_aliases_differ_between_raters_and_are_never_assigned_again(project, rater):
    add_cases(project, *[H, S] * 10)
    other = add_member(project, "rater-b", Role.RATER)
    study = add_study(project, rater, other)
    first, second = reading_order(rater), reading_order(other)
    assert sorted(first) == sorted(second)
    assert sorted(first) != first != second
    assert len(set(Assignment.objects.values_list("alias"))) == 40

    [late] = add_cases(project, S)
    with pytest.raises(Refusal, match="already been opened"):
        open_study(study=study, actor=None)
    assert (reading_order(rater), reading_order(other)) == (first, second)
    amend_with(study=study, codes=[late.code], reason="Arrived late", actor=None)
    added = study.cases.get(case=late).pk
    assert (reading_order(rater), reading_order(other)) == ([*first, added], [*second, added])


def test_opening_freezes_reference_images_and_scale(project, rater):
    [case] = add_cases(project, H)
    study = add_study(project, rater)
    set_reference(case=case, reference=S, source="review", actor=None)
    add_image(project, patient=case.patient.pseudonym, case=case.code, diagnosis=S)
    project.scale, project.positive = ["low", "high"], ["high"]
    project.save()

    study.refresh_from_db()
    entry = study.cases.get()
    assert case.images.count() == 2
    assert (entry.reference, entry.reference_version, entry.views.count()) == (H, 1, 1)
    assert (study.scale, study.positive) == ([H, S], [S])


def test_excluded_and_imageless_cases_are_left_out(project, north, rater):
    kept, early, late = add_cases(project, H, S, S)
    add_empty_case(north, "P900", "no image")
    project.cases.filter(pk=early.pk).update(exclusion_reason="Folded section")
    study = draft_study(project=project, name="Draft", raters=[rater], actor=None)
    project.cases.filter(pk=late.pk).update(exclusion_reason="Consent withdrawn")
    open_study(study=study, actor=None)
    assert [entry.case for entry in study.cases.all()] == [kept]


def test_a_study_needs_cases_and_true_raters(project, rater, annotator):
    with pytest.raises(Refusal, match="Nothing is left to read"):
        add_study(project, rater)
    add_cases(project, H)
    with pytest.raises(Refusal, match="does not have the rater role"):
        add_study(project, annotator)
    with pytest.raises(Refusal, match="more raters than the study has"):
        add_study(project, rater, raters_per_case=2)


def test_a_confined_rater_is_assigned_only_their_site(project, south):
    add_cases(project, H)
    [own] = add_cases(project, S, site="South")
    confined = add_member(project, "confined", Role.RATER, site=south)
    assert [a.study_case.case for a in assignments_of(add_study(project, confined), confined)] == [own]


def test_an_enrolled_lead_starts_at_zero_and_is_unblinded(project, lead, rater):
    add_cases(project, H, S)
    set_roles(project, lead, Role.LEAD, Role.RATER)
    progress = progress_of(add_study(project, lead, rater))
    assert [(p.rounds[0].done, p.rounds[0].total, p.unblinded) for p in progress] == [
        (0, 2, True),
        (0, 2, False),
    ]


@pytest.mark.parametrize(("moment", "unblinded"), [("before", True), ("during", True), ("after", False)])
def test_a_role_held_briefly_unblinds_unless_the_study_had_closed(project, rater, moment, unblinded):
    def peek(now):
        if now == moment:
            set_roles(project, rater, Role.RATER, Role.VIEWER)
            set_roles(project, rater, Role.RATER)

    add_cases(project, H)
    peek("before")
    study = add_study(project, rater)
    peek("during")
    assert progress_of(study)[0].unblinded is unblinded
    close_study(study=study, actor=None)
    peek("after")
    assert progress_of(study)[0].unblinded is study.raters.get().unblinded is unblinded


def test_a_copy_of_a_practice_case_is_not_scored(project, rater):
    add_pairs(project, 3)
    study = add_study(project, rater, practice=1)
    pictures = [one.case.patient.pseudonym[1:] for one in study.cases.order_by("-practice")]
    assert (len(pictures), pictures.count(pictures[0])) == (5, 1)
