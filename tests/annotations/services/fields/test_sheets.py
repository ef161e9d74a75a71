import pytest

from annotations.models import Case, Patient
from annotations.services.exporting.tables import case_table, patient_table
from annotations.services.fields.catalogue import proposed_facts
from annotations.services.fields.defining import change_field
from annotations.services.records.facts import Fact
from annotations.sheets.fields.answers import states_an_answer
from annotations.sheets.writer import write_csv
from oralsite.refusal import Refusal
from tests.annotations.services.fields.conftest import SHEET
from tests.annotations.services.importing.importing import command, differences, import_images

DAY_FIRST = ("--column", "day-first.biopsy date=biopsy date")


def test_the_same_sheet_changes_nothing_once_its_columns_are_fields(project, defined):
    again = import_images(project, SHEET, None, *DAY_FIRST)
    assert (again["changes"], again["held"], again["refused"]) == ([], [], [])


def test_a_column_finds_its_field_by_any_name_and_the_import_is_undone(project, defined):
    sheet = (
        'patient,case,site,KI-67 (%),Betel,type\nP1,C1,North,13 %,0,Papular\nP4,C5,North,"1,5",TRUE,plano\n'
    )
    done = import_images(project, sheet, None, "--value", "extra.type:plano=flat")
    assert sorted(differences(done["changes"])) == [
        ("extra.betel", "Sim", "no"),
        ("extra.ki67", "12,5", "13"),
        ("extra.type", "Flat", "Papular"),
    ]
    new = Case.objects.get(code="C5")
    assert (new.extra, new.patient.extra) == ({"ki67": "1.5", "type": "Flat"}, {"betel": "yes"})
    command("undo_import", project.name, done["import"])
    first = Case.objects.get(code="C1")
    assert (first.extra["ki67"], first.patient.extra, Case.objects.count()) == ("12,5", {"betel": "Sim"}, 4)


def test_each_sheet_of_ambiguous_dates_is_asked_its_own_order(project, defined):
    sheet = "patient,case,site,biopsy date\nP1,C1,North,03/04/2020\nP1,C2,North,25/04/2020\n"
    with pytest.raises(Refusal, match=r"month-first\.biopsy date=biopsy date"):
        import_images(project, sheet.replace("25/", "05/"))
    done = import_images(project, sheet, None, "--column", "month-first.biopsy date=biopsy date")
    assert differences(done["changes"]) == [("extra.biopsy date", "03/04/2020", "2020-03-04")]
    assert [one["row"] for one in done["refused"]] == [3]


def test_two_rows_must_agree_on_a_patients_field(project, defined):
    done = import_images(project, "patient,case,site,betel\nP1,C1,North,yes\nP1,C2,North,no\n")
    assert [one["reason"] for one in done["refused"]] == ["Row 2 gives this patient the betel “yes”."]


def test_a_patients_field_makes_no_case(project, defined):
    import_images(project, "record_id,redcap_repeat_instance,site,diagnosis,betel\nP8,,North,,yes\n")
    import_images(project, "patient,site,betel\nP9,North,no\n")
    without_case = Patient.objects.filter(cases=None).order_by("pseudonym")
    assert [one.extra for one in without_case] == [{"betel": "yes"}, {"betel": "no"}]


def test_a_column_that_is_mapped_elsewhere_leaves_the_field_of_its_name(project, defined):
    import_images(project, "patient,case,site,type\nP1,C1,North,white\n", None, "--column", "colour=type")
    case = Case.objects.get(code="C1")
    assert (case.colour, case.extra["type"]) == ("white", "Flat")


def test_an_export_is_typed_has_dates_only_on_request_and_imports_as_the_same(project, defined):
    import_images(project, "patient,case,site,born\nP1,C1,North,25/03/1960\n")
    change_field(field=defined["type"], values={"retired": True}, actor=None)
    cases = list(project.cases.order_by("code"))
    assert [row[-3:] for row in case_table(cases)] == [
        ["ki67", "betel", "type"],
        [12.5, "yes", "Flat"],
        [40, "yes", "Nodular"],
        ["high", "no", "Flat"],
        [3, "n/a", "Nodular"],
    ]
    assert [row[-1] for row in patient_table(project.patients.order_by("pk"))] == [
        "betel",
        "yes",
        "no",
        "n/a",
    ]
    dated = case_table(cases, dates=True)
    assert [row[-2:] for row in dated[:2]] == [["biopsy date", "born"], ["2020-04-03", "25/03/1960"]]
    again = import_images(project, write_csv(dated).decode("utf-8-sig"))
    assert (again["changes"], again["refused"]) == ([], [])


def test_no_date_leaves_in_an_export_however_rare_or_oddly_written(project):
    import_images(
        project,
        "patient,case,site,Data do óbito,Data cirurgia,seen,note,lab\n"
        "P1,C1,North,04/03/2022,43500,03/2021,excised on 25/03/2020,43500\n"
        "P2,C2,North,vivo,43509,11/2021,operado em 3 de março de 2020,43501\n"
        'P3,C3,North,vivo,43518,,"seen March 3, 2020",43502\n'
        "P4,C4,North,vivo,,,3 may be 1.2.10 mm,43503\n",
    )
    table = case_table(list(project.cases.order_by("code")))
    assert [row[-3:] for row in table] == [
        ["exclusion_reason", "lab", "note"],
        *(["", lab, None] for lab in ("43500", "43501", "43502")),
        ["", "43503", "3 may be 1.2.10 mm"],
    ]
    assert import_images(project, write_csv(table).decode("utf-8-sig"))["changes"] == []
    assert {fact.name: fact.kind for fact in proposed_facts(project)} == {
        "Data do óbito": "date",
        "Data cirurgia": "date",
        "seen": "text",
        "note": "text",
        "lab": "number",
    }


@pytest.mark.parametrize("cell", ["recidiva em 2021", "faleceu", "dead", "recurred twice", "CEC", "alive"])
def test_a_note_that_tells_the_outcome_is_an_answer(cell):
    assert states_an_answer("Obs", cell)
    assert not states_an_answer("Obs", "recurrent ulcers, vermelho vivo")


def test_a_separator_is_read_as_its_own_column_uses_it(project, defined):
    points = import_images(project, 'patient,case,site,ki67\nP1,C1,North,1.125\nP1,C2,North,"1,250"\n')
    assert "“1,250” could be 1.25 or 1250" in points["refused"][0]["reason"]
    assert Fact.of(defined["ki67"]).value_of(Case.objects.get(code="C1")) == 1.125
