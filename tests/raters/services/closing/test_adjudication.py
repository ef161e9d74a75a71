from oralsite.projects.roles import Role
from raters.models import Read
from raters.services.closing.adjudication import disputes, form_consensus, record_ruling
from raters.services.closing.adoption import adopt_consensus
from tests.factories import add_member
from tests.raters.studies import H, S, add_cases, closed_study


def test_rulings_and_majority_make_versions_and_one_becomes_the_reference(project, lead, rater, other):
    agreed, split, tied = add_cases(project, H, H, "")
    third = add_member(project, "rater-c", Role.RATER)
    study = closed_study(project, {rater: [H, S, H], other: [H, S, S], third: [H, H, None]})
    reads = list(Read.objects.values())
    assert [(one.entry.case, one.tied) for one in disputes(study)] == [(tied, True), (split, False)]

    first = form_consensus(study=study, method="majority", actor=lead)
    for grade in (H, S):
        record_ruling(entry=study.cases.get(case=tied), grade=grade, note="", actor=lead)
    second = form_consensus(study=study, method="majority", actor=lead)
    grades = [dict(one.grades.values_list("study_case__case", "grade")) for one in (first, second)]
    assert grades == [{agreed.pk: H, split.pk: S}, {agreed.pk: H, split.pk: S, tied.pk: S}]

    adopt_consensus(consensus=second, actor=lead)
    split.refresh_from_db()
    assert (split.reference, split.reference_version, split.reference_source) == (
        S,
        2,
        "Consensus 2 of “First look”",
    )
    assert study.cases.get(case=split).reference == H
    assert list(Read.objects.values()) == reads
