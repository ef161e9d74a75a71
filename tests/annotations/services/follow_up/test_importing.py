import json
from datetime import date
from io import StringIO

import pytest
from django.core.management import call_command

from annotations.services.follow_up.recording import Course, record_follow_up
from annotations.services.records.editing import add_case
from annotations.sheets.questions import OpenQuestion
from oralsite.refusal import Refusal
from tests.annotations.services.follow_up.recorded import record, recorded
from tests.factories import add_empty_case

HEADER = "case,days,transformation,transformation days,treatment\n"


def left_out(done):
    return [(one.row, one.why) for one in done.plan.left_out]


def test_unknown_cases_and_duplicated_rows_are_listed(project, cases, bring):
    done = bring("case,days,event\nC1,400,0\nC9,400,0\nC2,400,0\nC2,500,1\nc1,400,0\nC3,,")
    assert left_out(done) == [(3, "unknown"), (4, "duplicated"), (5, "duplicated"), (6, "duplicated")]
    assert (recorded(project), done.plan.blank) == ({"C1": Course(400)}, 1)


def test_a_patients_row_goes_to_several_cases_only_on_request(project, cases, bring):
    add_case(patient=cases[0].patient, values={"code": "C4"}, actor=None)
    sheet = "patient,days,event\nP1,400,1\nP2,500,0"
    assert left_out(bring(sheet)) == [(2, "several_cases")]
    bring(sheet, every_case=True)
    assert sorted(recorded(project)) == ["C1", "C2", "C4"]


def test_a_code_that_two_sites_use_needs_the_site(project, cases, north, south, bring):
    theirs, padded = add_empty_case(south, "P1", "C1"), add_empty_case(south, "P7", "007")
    assert left_out(bring("case,days,event\nC1,400,0\n7,300,0")) == [(2, "refused")]
    sheet = "case,site,days,event\nC1,South,400,0\nC2,North,500,0"
    assert left_out(bring(sheet, site=north)) == [(2, "unknown")]
    assert not cases[0].follow_ups.exists()
    assert not theirs.follow_ups.exists()
    bring(sheet)
    assert [one.follow_ups.get().days for one in (theirs, padded)] == [400, 300]
    with pytest.raises(OpenQuestion, match="names nothing in this project"):
        bring("case,centre,days,event\nC3,Lisbon,400,0")


def test_more_time_and_events_within_it_need_no_acceptance(project, cases, bring):
    record(cases[0], 400)
    done = bring(HEADER + "C1,900,yes,800,laser")
    assert [(one["field"], one["old"], one["new"]) for one in done.as_json()["changes"]] == [
        *(("days", 400, 900), ("transformation", None, 800), ("treatment", "", "laser"))
    ]
    assert recorded(project)["C1"] == Course(900, transformation=800, treatment="laser")


@pytest.mark.parametrize(
    ("row", "doubt"),
    [
        ("C1,900,no,,", "disappear"),
        ("C1,500,yes,400,", "shorter"),
        ("C1,900,yes,900,", "move"),
        ("C1,900,yes,400,excision", "treatment"),
        ("C2,900,yes,300,", "free of it"),
        ("C3,900,no,,", "withdrawn"),
    ],
)
def test_a_doubtful_change_is_held_back_until_accepted(project, cases, bring, row, doubt):
    record(cases[0], 600, transformation=400, treatment="laser")
    for case in cases[1:]:
        record(case, 600)
    record_follow_up(case=cases[2], course=None, actor=None)
    before = recorded(project)
    [held] = bring(HEADER + row).held
    assert doubt in held.doubt
    assert recorded(project) == before
    bring(HEADER + row, accept={held.key})
    assert recorded(project) == before | {held.case.code: held.new} != before


def test_accepting_does_not_cover_a_correction_made_since_the_preview(project, cases, bring):
    record(cases[0], 600)
    [held] = bring(HEADER + "C1,500,no,,").held
    record(cases[0], 700)
    assert bring(HEADER + "C1,500,no,,", accept={held.key}).changed == []


def test_a_later_sheet_keeps_what_it_does_not_speak_of(project, cases, bring):
    start = date(2019, 1, 1)
    record(cases[0], 600, start, transformation=400, recurrence=200, treatment="laser")
    record(cases[1], 600, start, death=600)
    done = bring("case,last contact,transformation\nC1,2022-01-01,yes\nC2,2022-01-01,no")
    assert recorded(project)["C1"] == Course(1096, start, 400, 200, treatment="laser")
    assert [one.case.code for one in done.held] == ["C2"]


def test_the_command_names_the_flags_that_answer_its_questions(project, cases, tmp_path):
    (path := tmp_path / "sheet.csv").write_text("case,start,last contact,status\nC1,1/2/2019,1/3/2019,2")

    def run(*flags):
        call_command("import_follow_up", project.name, path, *flags, stdout=(out := StringIO()))
        return out.getvalue()

    with pytest.raises(Refusal, match="--value outcome:WORD=none"):
        run()
    with pytest.raises(Refusal, match=r"--dates day-first\|month-first"):
        run("--value", "outcome:2=death")
    flags = ("--value", "outcome:2=death", "--dates")
    assert "Cases new: 1." in run(*flags, "day-first", "--dry-run")
    assert recorded(project) == {}
    assert json.loads(run(*flags, "day-first", "--json"))["events"]["death"] == 1
    held = run(*flags, "month-first", "--json")
    assert [one["field"] for one in json.loads(held)["held"]] == ["start", "days", "death"]
    assert "2019" not in held
    assert "Changed: 1." in run(*flags, "month-first", "--accept")
