"""Ratings sheets as other tools and people write them give the reads of the tidy sheet, or a question."""

import pytest
from django.core.management import call_command
from openpyxl import Workbook

from annotations.sheets.questions import OpenQuestion
from oralsite.refusal import Refusal
from raters.sheets.choices import Choices
from raters.sheets.lines import read_lines
from raters.sheets.table import ratings_in

NUMBERS = ["00101120", "01112021", "11201022"]
WORDS = [[("none", "mild", "severe")[int(mark)] for mark in marks] for marks in NUMBERS]
MAJORITY = ["none", "mild", "mild", "none", "mild", "none", "severe", "mild"]
CASES = [f"C{number}" for number in range(1, 9)]
NAMES = ["Dr A", "Dr B", "Dr C"]


@pytest.fixture
def read(tmp_path):
    def table(text, *columns, scale=(), models=(), **choices):
        if isinstance(text, Workbook):
            text.save(path := tmp_path / "ratings.xlsx")
        else:
            (path := tmp_path / "ratings.csv").write_text(text)
        reads = read_lines(path, Choices(columns, scale=scale, raters=models, **choices))
        return ratings_in(reads, scale, (), models)[0]

    return table


def answers(table):
    return [[row.rating for row in table.rows if row.rater == rater] for rater in table.raters]


def wide(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))]) + "\n"


def by_rater(header, *starts, cell="{}"):
    rows = (",".join([start, *map(cell.format, said)]) for start, said in zip(starts, WORDS, strict=True))
    return "\n".join([header, *rows]) + "\n"


def questions(wording):
    return ",".join(wording.format(number) for number in range(1, 9))


@pytest.mark.parametrize(
    "header",
    ["Consensus", "Majority vote", "Consenso", "Maioria", "Final diagnosis", "Adjudicated grade", "Moda"],
)
def test_a_consensus_is_no_rater_and_no_truth(read, header):
    table = read(wide(f"case,Dr A,Dr B,Dr C,{header}", CASES, *WORDS, MAJORITY))
    assert (list(table.raters), {unit.reference for unit in table.units}) == (NAMES, {None})


@pytest.mark.parametrize(
    "header", ["Gold", "Ref. dx", "Padrão-ouro", "Diagnóstico de referencia", "Histology", "GT", "Gabarito"]
)
def test_a_reference_under_another_header_is_the_truth(read, header):
    table = read(wide(f"case,{header},Dr A,Dr B,Dr C", CASES, MAJORITY, *WORDS))
    assert (list(table.raters), [unit.reference for unit in table.units]) == (NAMES, MAJORITY)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Panel", WORDS[0]),
        ("Mehrheit", MAJORITY),
        ("Reference pathologist", MAJORITY),
        ("Scanned", ["yes", "no"] * 4),
        ("Dr A", WORDS[1]),
    ],
)
def test_a_doubtful_column_is_asked_about_and_each_answer_is_taken(read, header, cells):
    text = wide(f"case,Dr A,Dr B,Dr C,{header}", CASES, *WORDS, cells)
    with pytest.raises(OpenQuestion) as asked:
        read(text)
    column = asked.value.question.column
    assert column.startswith(header)
    assert list(read(text, ("unused", column)).raters) == NAMES
    assert list(read(text, ("one_rater", column)).raters) == [*NAMES, column]


@pytest.mark.parametrize(
    "header",
    [
        "Histopathologist 1,Histopathologist 2,Expert",
        "Histopatologista A,Histopatólogo B,Residente",
        "Pathologist,Resident,AI",
        "Dr Gold,Suma,Max",
        "1,2,3",
        "Grade 1,Grade 2,Grade 3",
        "Obs1,Obs2,Obs3",
    ],
)
def test_raters_keep_their_place_whatever_they_are_called(read, header):
    table = read(wide(f"case,{header}", CASES, *NUMBERS))
    assert (list(table.raters), answers(table)) == (header.split(","), [list(one) for one in NUMBERS])


@pytest.mark.parametrize("header", ["Veredito", "Conclusão", "Comitê", "Senior review"])
def test_a_verdict_beside_first_names_is_asked_about(read, header):
    with pytest.raises(OpenQuestion, match=header):
        read(wide(f"case,Ana,Bruno,Carla,{header}", CASES, *WORDS, MAJORITY))


@pytest.mark.parametrize(("cells", "is_noted"), [(MAJORITY, True), (WORDS[0], False)])
def test_a_last_rater_who_never_leaves_the_majority_is_pointed_out(tmp_path, cells, is_noted):
    (path := tmp_path / "ratings.csv").write_text(wide("case,Ana,Bruno,Carla,MV", CASES, *WORDS, cells))
    assert any("“MV” always agrees" in note for note in read_lines(path, Choices()).notes) == is_noted


@pytest.mark.parametrize("header", ["Most common", "Mais frequente", "Difficulty"])
def test_other_columns_on_the_raters_scale_are_not_used(read, header):
    assert list(read(wide(f"case,A,B,C,{header}", CASES, *NUMBERS, "01201201")).raters) == ["A", "B", "C"]


def test_initials_that_spell_a_field_are_asked_about(read):
    text = wide("case,GS,DX,SD,AGE", CASES, *WORDS, range(50, 58))
    with pytest.raises(OpenQuestion, match="“DX” one more rater"):
        read(text)
    assert list(read(text, ("one_rater", "DX")).raters) == ["GS", "DX", "SD"]


def test_a_table_of_results_is_refused(read):
    with pytest.raises(Refusal, match="holds results"):
        read("rater,tp,fn,tn,fp,accuracy\nA,13,3,12,3,0.81\nB,13,3,14,1,0.87\nC,16,0,12,3,0.9\n")


def test_codes_of_centres_keep_their_patients_apart(read):
    table = read("case,patient,site,A,B\n1,P1,C01,0,1\n2,P1,C02,1,1\n")
    assert [unit.site for unit in table.units] == ["C01", "C02"]


def test_dates_remarks_and_sums_beside_the_raters_are_not_used(read):
    sums = [sum(map(int, marks)) for marks in zip(*NUMBERS, strict=True)]
    text = wide("case,Seen,A,B,C,Suma,Remarks by A", CASES, ["3/1/2025"] * 8, *NUMBERS, sums, "xy" * 4)
    assert list(read(text).raters) == ["A", "B", "C"]


@pytest.mark.parametrize(
    "foot",
    [
        "Total,5,8,9",
        "TOTAL (n=8),5,8,9\nMédia,0.63,1,1.13\nDP,0.74,0.76,0.83",
        "Total general,5,8,9",
        ",5,8,9",
        "Gesamt,5,8,9",
        "Nº de graves,1,2,3",
        "Number of severe,1,2,2",
        "Schwer,1,2,3",
        "Positives,4,6,6\n% positive,50%,75%,75%",
        "\nKappa,0.18,,",
    ],
)
def test_rows_that_sum_up_are_no_cases(read, foot):
    table = read(wide("case,A,B,C", CASES, *NUMBERS) + foot)
    assert ([unit.case for unit in table.units], list(table.scale)) == (CASES, ["0", "1", "2"])


def test_a_last_case_is_not_taken_for_a_total(read):
    assert len(read("case,A,B\n1,1,1\n2,1,1\n3,2,2\n").units) == 3
    assert len(read(wide("case,A,B,C", CASES, *NUMBERS) + "control,0,1,0").units) == 9
    assert len(read(wide("A,B,C", *NUMBERS) + "3,3,3").units) == 9


@pytest.mark.parametrize(
    "text",
    [
        wide("rater1,rater2,rater3", *NUMBERS),
        wide("V1,V2,V3", *NUMBERS) + "5,8,9",
        wide("A,B,C", *NUMBERS) + "5,8,10",
        wide('"","A","B","C"', range(1, 9), *NUMBERS),
        wide(",A,B,C", range(8), *NUMBERS),
        wide("A,B,C", range(1, 9), *NUMBERS),
        wide("Nº,Avaliador 1,Avaliador 2,Avaliador 3", range(1, 9), *NUMBERS),
        wide("Lab ref,A,B,C", CASES, *NUMBERS),
        wide("Seq,A,B,C", range(101, 109), *NUMBERS),
        wide('"",case,A,B,C', range(1, 9), CASES, *NUMBERS),
        wide("Lesion,A,B,C", ["Leukoplakia", "Ulcer"] * 4, *NUMBERS),
    ],
)
def test_a_sheet_without_a_case_column_has_a_case_to_a_row(read, text):
    assert answers(read(text)) == [list(one) for one in NUMBERS]


def test_reads_for_a_study_must_name_their_cases_and_raters(read):
    with pytest.raises(Refusal, match="names the case"):
        read(wide("A,B,C", *NUMBERS), needs_names=True)
    with pytest.raises(Refusal, match="column named “case”"):
        read(wide(",A,B,C", range(1, 9), *NUMBERS), needs_names=True)
    with pytest.raises(Refusal, match="names none"):
        read(by_rater("Timestamp," + questions("Case {}"), *["1/3/2025"] * 3), needs_names=True)


def test_ratings_without_a_header_lose_no_row(read):
    with pytest.raises(Refusal, match="first row holds ratings"):
        read(wide("0,0,1", *NUMBERS))


@pytest.mark.parametrize(
    "text",
    [
        by_rater(
            "Timestamp,Your name," + questions("Case {}: your grade?"),
            *(f"3/1/2025 10:00,{n}" for n in NAMES),
        ),
        by_rater(
            "Carimbo de data/hora,Pontuação,Nome completo,Anos de experiência,"
            + questions("Grau [Lâmina {}]"),
            *(f"01/03/2025 10:00:00,3 / 8,{name},12" for name in NAMES),
        ),
        by_rater(
            "Id,Hora de inicio,Hora de finalización,Correo electrónico,Nombre,Nombre2,"
            + questions("Pregunta{}"),
            *(f"{n},3/1/25 10:00,3/1/25 10:20,anonymous,,{name}" for n, name in enumerate(NAMES)),
        ),
        by_rater(
            "Timestamp,Name," + ",".join(["Diagnosis"] * 8), *(f"3/1/2025 10:00,{name}" for name in NAMES)
        ),
        by_rater(
            "ID,Start time,Name,Total points," + questions("Photo {0},Points - Photo {0},How confident? {0}"),
            *(f"{n},3/1/25 10:00,{name},5" for n, name in enumerate(NAMES)),
            cell="{},1,very",
        ),
        by_rater(
            f"StartDate,Status,Finished,Initials,{questions('Q{}')}\n"
            f"Start Date,Response Type,Finished,Initials,{questions('Grade picture {}')}\n"
            + ",".join(['"{""ImportId"":""x""}"'] * 12),
            *(f"2025-03-01 10:00:00,0,1,{name}" for name in NAMES),
        ),
        by_rater("Rater," + ",".join(CASES), *NAMES) + ",".join(["Majority", *MAJORITY]),
        by_rater(
            f"Respondent ID,Start Date,End Date,Name,{questions('Case {}')}\n"
            f",,,Open-Ended,{questions('Response')}",
            *(f"11,1/3/25,1/3/25,{name}" for name in NAMES),
        ),
        by_rater("," + questions("{}"), *NAMES),
    ],
)
def test_a_form_has_a_row_for_each_rater(read, text):
    table = read(text)
    assert (list(table.raters), answers(table)) == (NAMES, WORDS)


def test_a_form_with_two_questions_on_each_case_asks_which_is_the_rating(read):
    text = by_rater(
        "Timestamp," + questions("Case {0} grade,Case {0} quality"), *["1/3/25"] * 3, cell="{},good"
    )
    with pytest.raises(OpenQuestion, match="several questions"):
        read(text)
    assert answers(read(text, ("one_case", "Case 1 grade"))) == WORDS
    assert answers(read(text, scale=["none", "mild", "severe"])) == WORDS


def test_a_form_that_is_sent_once_for_each_read_is_long(read):
    rows = (
        f"1/3/25,{n},{c},{one}"
        for n, said in zip(NAMES, WORDS, strict=True)
        for c, one in zip(CASES, said, strict=True)
    )
    assert answers(read("\n".join(["Timestamp,Name,Case,Grade", *rows]))) == WORDS


def test_a_flat_table_without_clues_is_asked_about(read):
    text = by_rater("ID," + ",".join("stuvwxyz"), "1", "2", "3")
    with pytest.raises(OpenQuestion, match="row for each rater"):
        read(text)
    assert answers(read(text, ("one_case", "z"))) == WORDS
    assert len(read(text, ("one_rater", "z")).raters) == 8


@pytest.mark.parametrize(
    ("head", "truth"),
    [
        ("readerID,caseID,modalityID,score\n", "truth,{},truth,{}"),
        ("readerID,caseID,modalityID,score\n", "-1,{},0,{}"),
        ("A study, described\nN0: 4\nN1: 4\nNR: 3\nNM: 2\nBEGIN DATA:\n", "-1,{},truth,{}"),
        ("N0: 4\nBEGIN DATA\n", "1,{},0,{}"),
        ("", "truth,{},truth,{}"),
        ("Lector,Caso,Modalidad,Puntuación\n", "Referencia,{},,{}"),
    ],
)
def test_rows_of_the_truth_are_no_rater(read, head, truth):
    rows = [truth.format(case, place % 2) for place, case in enumerate(CASES)]
    rows += [
        f"{rater},{case},{modality},{mark}"
        for modality in "12"
        for rater, marks in enumerate(NUMBERS, start=1)
        for case, mark in zip(CASES, marks, strict=True)
    ]
    table = read(head + "\n".join(rows))
    assert (list(table.raters), len(table.sittings)) == (["1", "2", "3"], 2)
    assert table.panel().truth().tolist() == [0, 1] * 4


@pytest.mark.parametrize("word", ["scanner", "photo", "slide", "reference", "pathologist"])
@pytest.mark.parametrize("header", ["ID,Reader,Rating,Modality", "Nr,Who,What,How"])
def test_a_row_is_not_taken_for_the_header(read, word, header):
    rows = [
        f"{case},{name},{one},{word if case == 'C2' else 'glass'}"
        for name, said in zip(NAMES, WORDS, strict=True)
        for case, one in zip(CASES, said, strict=True)
    ]
    columns = zip(("case", "rater", "rating"), header.split(","), strict=False)
    assert answers(read("\n".join([header, *rows]), *columns)) == WORDS


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("score", ["10%", "35.5%", "100%"]),
        ("Probabilidade", ['"10,0 %"', '"35,5 %"', "100 %"]),
        ("Score (%)", [10, 35.5, 100]),
    ],
)
def test_a_score_in_percent_is_a_probability(read, header, cells):
    table = read(wide(f"case,rater,rating,{header}", CASES[:3], "MMM", "001", cells))
    assert [row.score for row in table.rows] == [0.1, 0.355, 1]


def test_a_column_of_scanners_is_the_condition_or_else_not_used(read):
    once = wide("case,A,B,Seen on", CASES, *WORDS[:2], ["scanner", "microscope"] * 4)
    twice = wide("case,A,B,Seen on", CASES[:4] * 2, *WORDS[:2], ["scanner"] * 4 + ["microscope"] * 4)
    assert [(list(one.raters), len(one.sittings)) for one in map(read, (once, twice))] == [
        (["A", "B"], 1),
        (["A", "B"], 2),
    ]


def test_a_plain_score_among_percentages_is_refused(read):
    with pytest.raises(Refusal, match="Row 3: the score “40” has no percent sign"):
        read("case,rater,rating,score\n1,M,0,10%\n2,M,1,40\n")


def test_a_header_of_two_rows_gives_raters_and_rounds(read):
    book = Workbook()
    book.active.append(["Case", "Round 1", None, "Round 2"])
    book.active.append([None, "Dr A", "Dr B", "Dr A", "Dr B"])
    for row in zip(CASES, *WORDS, MAJORITY, strict=True):
        book.active.append(row)
    for cells in ("A1:A2", "B1:C1", "D1:E1"):
        book.active.merge_cells(cells)
    table = read(book)
    assert (list(table.raters), [one.round for one in table.sittings]) == (NAMES[:2], [1, 2])


def test_a_grade_and_a_confidence_under_each_rater(read):
    header = "Case,Dr A,,Dr B,\n,Grade,Confidence,Grade,Confidence"
    table = read(wide(header, CASES, WORDS[0], "12312312", WORDS[1], "32132132"))
    assert (list(table.raters), answers(table)) == (NAMES[:2], WORDS[:2])


def test_places_in_the_mouth_do_not_split_a_patient(read):
    table = read("case,patient,site,A,B\n1,P1,Rt buccal mucosa,0,1\n2,P1,Tongue,1,1\n")
    assert len({unit.patient for unit in table.units}) == 1


def test_the_command_names_the_flags_that_answer_it(tmp_path, capsys):
    path = tmp_path / "ratings.csv"
    path.write_bytes("case,who,what\n1,Łódź,0\n1,Plzeň,1\n2,Łódź,1\n2,Plzeň,1\n".encode("cp1250"))
    with pytest.raises(Refusal, match="--column rater=who"):
        call_command("stats", path, "--encoding=cp1250")
    call_command("stats", path, "--column=rater=who", "--column=rating=what", "--encoding=cp1250")
    assert "read as Central European (Windows-1250): Łódź · Plzeň" in capsys.readouterr().out
