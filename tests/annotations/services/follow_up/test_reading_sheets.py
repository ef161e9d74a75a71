from dataclasses import replace
from datetime import date

import pytest
from openpyxl import Workbook

from annotations.services.follow_up.importing import Unanswered, import_follow_up, notes_on
from annotations.services.follow_up.recording import Course
from annotations.sheets.dates import Order
from annotations.sheets.follow_up.durations import read_days
from annotations.sheets.follow_up.meanings import propose
from annotations.sheets.follow_up.reading import Choices
from annotations.sheets.questions import OpenQuestion
from oralsite.refusal import Refusal
from tests.annotations.services.follow_up.recorded import recorded

START = date(2019, 1, 25)
DATED = {
    "C1": Course(731, START),
    "C2": Course(365, START, transformation=365),
    "C3": Course(1096, START, death=1096),
}
TIMED = {
    "C1": Course(730.5),
    "C2": Course(547.875, transformation=547.875),
    "C3": Course(1095.75, death=1095.75),
}
WITH_DATES = [
    """case,start,last contact,outcome
    C1,2019-01-25,2021-01-25,nothing yet
    C2,2019-01-25,2020-01-25,Malignant transformation
    C3,2019-01-25,2022-01-25,died of other causes""",
    """Seguimento das lesões;;;;
    Paciente;Data da biópsia;Data da última consulta;Transformação maligna;Óbito
    p1;25/01/2019;25/01/2021;Não;Não
    p2;25/01/2019;25/01/2020;Sim;Não
    p3;25/01/2019;25/01/2022;Não;Sim""",
    """ID,Biopsy date,Last seen,Transformation,Date of transformation,Vital status,Date of death
    C1,1/25/19,1/25/21,0,,alive,
    C2,1/25/19,,1,1/25/20,alive,-
    C3,1/25/19,6/3/20,0,N/A,dead,1/25/22""",
    """caso,fecha de diagnóstico,última visita,transformación,fallecimiento
    C1,25 de enero de 2019,25-ene-2021,no,no
    C2,25 de enero de 2019,25-ene-2020,25-ene-2020,no
    C3,25 de enero de 2019,25-ene-2022,no,25-ene-2022""",
    """caso;início;última consulta;data da transformação;data do óbito
    C1;25/01/2019;25/01/2021;não;vivo
    C2;25/01/2019;25/01/2020;25/01/2020;Viva
    C3;25/01/2019;25/01/2022;não;25/01/2022""",
    """case,start,last contact,MT,death
    C1,43490,44221,,
    C2,43490,43855,x,
    C3,43490,44586,,x""",
]
WITH_DURATIONS = [
    "case,Follow-up (months),outcome\nC1,24,NED\nC2,18,OSCC\nC3,36,dead",
    "caso;Tempo de seguimento (anos);Desfecho\nC1;2;sem alterações\nC2;1,5;CEC\nC3;3,0;óbito",
    'case,follow-up,status\nC1,2 y,alive\nC2,1 year 6 months,cancer\nC3,36m,"stable, died"',
    'case,time_years,"Status (0=censored, 1=cancer, 2=death)"\nC1,2,0\nC2,1.5,1\nC3,3,2',
    "case,months to transformation,transformed,dead\nC1,24,no,no\nC2,18,yes,no\nC3,36,no,yes",
    "case,FU_months,event,death\nC1,24,0,0\nC2,18,1.0,0\nC3,36,0,1",
]


@pytest.mark.parametrize("sheet", WITH_DATES + WITH_DURATIONS)
def test_sheets_of_many_shapes_say_the_same_and_change_nothing_twice(project, cases, bring, sheet):
    assert bring(sheet).plan.left_out == []
    assert recorded(project) == (DATED if sheet in WITH_DATES else TIMED)
    assert bring(sheet).plan.unchanged == 3


def test_a_workbook_is_read_from_its_worksheet_of_follow_up(project, cases, tmp_path):
    book = Workbook()
    for row in (["case", "age", "sex"], ["C1", 60, "F"]):
        book.active.append(row)
    sheet = book.create_sheet("Later")
    for row in (["case", "start", "last contact", "outcome"], ["C1", START, date(2021, 1, 25), "well"]):
        sheet.append(row)
    book.save(path := tmp_path / "all.xlsx")
    import_follow_up(project=project, site=None, path=path, choices=Choices(), actor=None)
    assert recorded(project) == {"C1": DATED["C1"]}


def test_dates_that_could_be_either_way_are_asked(project, cases, bring):
    sheet = "case,start,last contact,outcome\nC1,1/2/2019,1/3/2019,none"
    with pytest.raises(Unanswered, match="day-first or month-first"):
        bring(sheet)
    assert recorded(project) == {}
    for order, days in ((Order.DAY_FIRST, 28), (Order.MONTH_FIRST, 1)):
        bring(sheet, order=order, accept=True)
        assert recorded(project)["C1"].days == days


def test_dates_in_two_orders_are_not_mixed(project, cases, bring):
    sheet = "case,start,last contact,outcome\nC1,25/2/2019,3/25/2020,none\nC2,1/2/2019,1/3/2020,none"
    with pytest.raises(Unanswered, match="Which order is right"):
        bring(sheet)
    with pytest.raises(Refusal, match="“last contact” has its dates in the other order"):
        bring(sheet, order=Order.DAY_FIRST)


def test_dates_that_a_spreadsheet_half_converted_are_refused(cases, bring):
    rows = [f"C1,2019-0{month}-04,2022-01-20,none" for month in (1, 2, 3, 5)]
    with pytest.raises(Refusal, match="may have swapped"):
        bring("\n".join(["case,start,last contact,outcome", *rows, "C2,25/04/2019,2022-01-20,none"]))


def test_a_unit_and_codes_are_asked(project, cases, bring):
    sheet = "case,time,status\nC1,24,0\nC2,18,1\nC3,36,2"
    with pytest.raises(Unanswered, match="“status”: 0, 1, 2"):
        bring(sheet)
    codes = {("outcome", "0"): "none", ("outcome", "1"): "transformation", ("outcome", "2"): "death"}
    with pytest.raises(Unanswered, match="days, months or years"):
        bring(sheet, values=codes)
    done = bring(sheet, values=codes, unit="months")
    assert recorded(project) == TIMED
    assert "placed at the end of follow-up: 1" in notes_on(done.plan)[0]


def test_a_sheet_that_does_not_say_what_happened_is_not_taken_as_all_well(project, cases, bring):
    with pytest.raises(OpenQuestion) as asked:
        bring("case,months,flag,death\nC1,24,0,no\nC2,18,1,no")
    assert asked.value.question.answers == (("outcome", "flag"),)
    bring("case,months,flag\nC1,24,0\nC2,18,1", columns=[("transformation", "flag")])
    assert recorded(project)["C2"] == TIMED["C2"]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("2020-01-01,2019-01-01,no,,", "The last contact is before the start."),
        ("2020-01-01,2019-01-01,yes,2021-01-01,", "The last contact is before the start."),
        ("2020-01-01,2021-01-01,yes,2019-01-01,", "The transformation is before the start."),
        ("2020-01-01,2090-01-01,no,,", "The follow-up ends in the future."),
        ("2020-01-01,2021-01-01,yes,2021-01-01,2020-06-01", "The transformation is after the death."),
        ("2020-01-01,2021-01-01,no,2020-06-01,", "“cancer” and “cancer date” disagree."),
        ("2020-01-01,2021-01-01,yes,no,", "“cancer” and “cancer date” disagree."),
        ("2020-01-01,2021-01-01,yes,,", "It has an event, but “cancer date” does not say when."),
        ("2020-01-01,2021-01-01,unknown,,", "“cancer” does not say what happened."),
        ("2020-01-01,2021-01-01,,,", "“cancer” does not say what happened."),
        (",2021-01-01,no,,", "It has a date in “last contact”, but no start."),
        ("2020-01-01,,no,,", "It has no last contact, and no length of follow-up."),
        ("2020-01-01,05/2021,no,,", "“05/2021” is not a date with a day, a month and a year."),
    ],
)
def test_an_impossible_row_is_refused_with_its_number(project, cases, bring, row, reason):
    done = bring(
        f"case,start,last contact,cancer,cancer date,death date\nC1,2019-01-25,2021-01-25,no,,\nC2,{row}"
    )
    assert [(one.row, one.reason) for one in done.plan.left_out] == [(3, reason)]
    assert recorded(project) == {"C1": DATED["C1"]}


@pytest.mark.parametrize(
    "header", ["Duration", "Tempo de evolução (meses)", "Lesion duration", "Year", "Censored"]
)
def test_a_column_of_something_else_is_not_taken_for_a_time(project, cases, bring, header):
    cell = 1 if header == "Censored" else 12
    done = bring(f"case,{header},start,last contact,outcome\nC2,{cell},2019-01-25,2020-01-25,cancer")
    assert (done.plan.roles[header], recorded(project)) == ("unused", {"C2": DATED["C2"]})


def test_an_empty_column_or_an_unknown_date_does_not_mean_free_of_cancer(project, cases, bring):
    with pytest.raises(Refusal, match="which column tells what happened"):
        bring("case,months,outcome\nC1,24,")
    bring("case,months,months to cancer\nC1,24,n/a\nC2,24,unknown\nC3,24,?")
    assert recorded(project) == {"C1": TIMED["C1"]}


def test_events_keep_their_own_times_and_treatment_its_words(project, cases, bring):
    bring(
        "case,follow-up (months),outcome,time to transformation (months),Tratamento\n"
        "C1,24,no recurrence,,Laser de CO2\nC2,36,dead,18,Excisão cirúrgica\nC3,36,dead,0,Acompanhamento"
    )
    assert recorded(project) == {
        "C1": replace(TIMED["C1"], treatment="laser"),
        "C2": replace(TIMED["C3"], transformation=547.875, treatment="excision"),
        "C3": replace(TIMED["C3"], treatment="observation"),
    }


@pytest.mark.parametrize("word", ["died of cancer", "dod", "progression", "transformation?", "1", "yes"])
def test_a_word_that_could_mean_two_things_gets_no_proposal(word):
    assert propose("outcome", "status", word, ["0", word]) is None


def test_a_thousand_days_are_not_read_as_one():
    with pytest.raises(Refusal, match="could be"):
        read_days("1,096", "weeks")
    assert [read_days(cell, "days") for cell in ("1,096", "1.096", "1.096E+03")] == [1096] * 3
    assert [read_days("1 096", "days"), read_days("1,096", "days", ",")] == [1096, 1.096]
    for cell in ("12-18", ">60", "3 y 2 y", "5 cm"):
        with pytest.raises(Refusal, match="not a length of time"):
            read_days(cell, "months")
