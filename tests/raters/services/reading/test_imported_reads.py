from datetime import date

import pytest

from oralsite.projects.roles import Role
from oralsite.refusal import Refusal
from raters.models import Aid, Read
from raters.services.closing.close import close_study
from raters.services.closing.ratings import study_ratings
from raters.services.design.amendments import exclude_case
from raters.services.reading.conditions import Question
from raters.services.reading.imported_reads import import_reads
from tests.factories import add_member
from tests.raters.studies import H, S, add_cases, add_model, add_study, finish_round, next_assignment

LONG = "case,rater,rating\nC000,Glass 1,healthy\nc001,Glass 1,Severe\nC000,Glass 2,cannot assess\n"
WIDE = "Case;Glass 1;Glass 2\nC000;healthy;Cannot assess\nC001;severe;\n"


@pytest.fixture
def study(project, rater):
    add_cases(project, H, S)
    return add_study(project, rater)


@pytest.fixture
def upload(study, tmp_path):
    def run(text, new_raters=True):
        (path := tmp_path / "reads.csv").write_text(text)
        return import_reads(study=study, path=path, source="on glass", new_raters=new_raters, actor=None)

    return run


def test_long_and_wide_hold_the_same_reads_and_are_marked(study, upload):
    assert (upload(LONG).added, upload(WIDE).already_there) == (3, 3)
    close_study(study=study, actor=None)
    assert study_ratings(study).table.panel().grades.tolist() == [[-1, -1], [0, 1], [-2, -1]]
    assert set(Read.objects.values_list("read_import__source", flat=True)) == {"on glass"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("C009,Glass 1,severe", "Row 5: the study has no case"),
        ("C001,Glass 2,mild", "Row 5: “mild”"),
        ("C000,glass 1,severe", "Row 5 repeats"),
    ],
)
def test_one_faulty_row_imports_nothing(study, upload, row, message):
    with pytest.raises(Refusal, match=message):
        upload(LONG + row)
    assert (Read.objects.count(), study.raters.count()) == (0, 1)


@pytest.mark.parametrize("guess", [H, S])
def test_an_import_neither_changes_nor_reveals_a_read_made_here(study, rater, upload, guess):
    finish_round(study, rater)
    with pytest.raises(Refusal, match="already has a read"):
        upload(f"case,Rater A\nC000,{guess}\n")


def test_an_enrolled_raters_imported_read_leaves_their_list(study, rater, upload):
    upload("case,rater-a\nC000,healthy\n", new_raters=False)
    assert next_assignment(study, rater).study_case.case.code == "C001"


def test_a_misspelt_rater_is_not_added_unasked(upload):
    with pytest.raises(Refusal, match="no such raters: Ratter A"):
        upload("case,Ratter A\nC000,healthy\n", new_raters=False)


def test_reads_of_an_excluded_case_are_kept_and_named(study, upload):
    assert upload(LONG).notes == []
    exclude_case(entry=study.cases.get(case__code="C000"), reason="Folded section", actor=None)
    assert upload(LONG).notes == ["Reads of excluded cases, kept but in no result: 2 (first in row 2)."]
    assert Read.objects.count() == 3


def test_reads_from_outside_a_raters_site_are_named(project, north, tmp_path):
    add_cases(project, H, S)
    add_cases(project, S, site="South")
    local = add_member(project, "local", Role.RATER, site=north)
    study = add_study(project, local, add_member(project, "central", Role.RATER))
    sheet = "case,local,central\nC000,healthy,healthy\nC002,severe,severe\n"
    (path := tmp_path / "reads.csv").write_text(sheet)
    done = import_reads(study=study, path=path, source="on glass", new_raters=False, actor=None)
    assert done.added == 4
    assert done.notes == ["Reads of cases outside the rater's own site: 1 (first in row 3)."]


@pytest.mark.parametrize(
    ("aid", "notes"),
    [(Aid.NONE, ["Aided reads, though the study plans no help: 1 (first in row 3)."]), (Aid.AFTER, [])],
)
def test_aided_reads_are_named_unless_planned(project, rater, tmp_path, aid, notes):
    model = add_model(project, dict.fromkeys(add_cases(project, H, S), 0.5))
    study = add_study(project, rater, model=model, aid=aid)
    sheet = "case,rater,rating,condition\nC000,Rater A,healthy,unaided\nC000,Rater A,severe,aided\n"
    (path := tmp_path / "reads.csv").write_text(sheet)
    done = import_reads(study=study, path=path, source="on glass", new_raters=False, actor=None)
    assert (done.added, done.notes) == (2, notes)


@pytest.fixture
def aided(project, other, tmp_path):
    """Imports into a study whose round 2 is aided."""
    model = add_model(project, dict.fromkeys(add_cases(project, H, S), 0.5))
    study = add_study(project, other, model=model, aid=Aid.ALONGSIDE, washout_days=0)

    def run(text, **options):
        (path := tmp_path / "reads.csv").write_text(text)
        return import_reads(
            study=study, path=path, source="on glass", new_raters=False, actor=None, **options
        )

    run.study = study
    return run


@pytest.mark.parametrize(
    ("sheet", "options", "asked"),
    [
        ("case,round,rater-b\nC000,2,severe", {}, "condition"),
        ("case,round,condition,rater-b\nC000,2,aided,severe\nC001,2,,severe", {}, "condition"),
        ("case,rater-b\nC000,severe", {"condition": "aided"}, "condition"),
        ("case,round,rater-b\nC000,2,severe", {"condition": "unaided"}, "despite_design"),
        ("case,round,condition,rater-b\nC000,2,unaided,severe", {}, "despite_design"),
        ("case,condition,rater-b\nC000,aided,severe", {}, "despite_design"),
    ],
)
def test_a_condition_that_is_open_or_contradicts_its_round_gets_a_question(aided, sheet, options, asked):
    with pytest.raises(Question) as question:
        aided(sheet, **options)
    assert (question.value.option, Read.objects.count(), aided.study.imports.count()) == (asked, 0, 0)


def test_the_answer_applies_to_the_aided_round_alone(aided):
    aided("case,round,rater-b\nC000,1,healthy\nC000,2,severe", condition="aided")
    assert list(Read.objects.order_by("pk").values_list("aided", "assignment__done")) == [
        (False, True),
        (True, True),
    ]


def test_a_read_under_another_condition_does_not_take_the_planned_ones_place(aided, other):
    finish_round(aided.study, other)
    done = aided("case,round,rater-b\nC000,2,severe", condition="unaided", despite_design=True)
    assert done.notes == ["Reads under another condition than their round plans: 1 (first in row 2)."]
    offered = next_assignment(aided.study, other)
    assert (offered.study_case.case.code, offered.is_aided_now, len(offered.alias)) == ("C000", True, 7)


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"read_from": date(2999, 1, 1)}, "future"),
        ({"read_from": date(2020, 2, 1), "read_until": date(2020, 1, 1)}, "before the first"),
        ({"read_from": date(2020, 1, 1), "read_until": date(2020, 1, 9), "washout_days": 14}, "do not fit"),
    ],
)
def test_facts_that_cannot_be_true_are_refused(aided, facts, message):
    with pytest.raises(Refusal, match=message):
        aided("case,round,rater-b\nC000,1,healthy\nC000,2,severe", condition="aided", **facts)
