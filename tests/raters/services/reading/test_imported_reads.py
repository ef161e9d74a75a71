import pytest

from oralsite.projects.roles import Role
from oralsite.refusal import Refusal
from raters.models import Aid, Read
from raters.services.closing.close import close_study
from raters.services.closing.ratings import study_ratings
from raters.services.design.amendments import exclude_case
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
