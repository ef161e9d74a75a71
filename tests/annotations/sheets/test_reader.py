import unicodedata
import zipfile

import pytest
from openpyxl import Workbook

from annotations.sheets import workbook
from annotations.sheets.reader import read_sheet
from annotations.sheets.writer import write_csv
from oralsite.refusal import Refusal

HEADER = "patient,centre,note\n"
CLEAN = HEADER + "007,São João,white patch\n008,Vitória,\n"
ROWS = [
    {"patient": "007", "centre": "São João", "note": "white patch"},
    {"patient": "008", "centre": "Vitória"},
]


@pytest.fixture
def read(tmp_path):
    def cells(content, name="sheet.csv"):
        if isinstance(content, Workbook):
            content.save(tmp_path / (name := "sheet.xlsx"))
        else:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [row.cells for row in read_sheet(tmp_path / name).rows]

    return cells


def book(*rows):
    made = Workbook()
    for row in rows:
        made.active.append(row)
    return made


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";"),
        "sep=;\r\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace(" ", "\xa0").replace(",", " , "),
        "\n,,\n" + CLEAN.replace("\n", "\n,,\n"),
        "Biopsies, all centres, by year, 2024\nPatient:;all\n\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("008", HEADER + "008"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("007", ",-,(text)\n007"),
    ],
)
def test_a_sheet_as_people_save_it_reads_like_the_clean_one(read, content):
    assert read(content) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("note", ["€", "± ½", "é", "Faë Tôfé"])
def test_a_few_unusual_letters_read_as_they_were_written(read, note, encoding):
    assert read(f"patient,note\n1,{note}\n".encode(encoding)) == [{"patient": "1", "note": note}]


def test_our_own_export_comes_back_unescaped(read):
    assert read(write_csv([["patient", "note"], ["-7", "=1+1"], ["'t Hart", "@home"]])) == [
        {"patient": "-7", "note": "=1+1"},
        {"patient": "'t Hart", "note": "@home"},
    ]


def test_a_workbook_reads_as_it_shows(read):
    made = book(["Title"], [], ["patient", "case", "size"], [7, 12, 2.5], [None, 123456789012, 3.0])
    made.active["A4"].number_format = "000"
    made.active["B4"].number_format = '"B-"0000'
    made.active.merge_cells("A4:A5")
    assert read(made) == [
        {"patient": "007", "case": "B-0012", "size": "2.5"},
        {"patient": "007", "case": "123456789012", "size": "3"},
    ]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "a.csv", "empty"),
        ('patient,note\n1,fine\n2,"open\n3,lost\n', "a.csv", "after row 2"),
        ("x," * 300 + "\n1\n", "a.csv", "more than 200 columns"),
        (b"\x89PNG\0\0\0\x81" * 9, "a.csv", "not text"),
        (CLEAN, "a.xlsx", "not a readable xlsx"),
        (CLEAN, "a.ods", "export it as xlsx or CSV"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, content, name, cause):
    with pytest.raises(Refusal, match=cause):
        read(content, name)


def test_a_worksheet_of_notes_is_passed_over(read):
    made = book(["Study:", "Tongue"], ["Site:", "North"], ["Exported in March"])
    made.create_sheet("Data").append(["patient"])
    made["Data"].append(["P1"])
    assert read(made) == [{"patient": "P1"}]


def test_too_many_rows_are_refused(read, monkeypatch):
    monkeypatch.setattr(read_sheet, "__defaults__", (2,))
    assert read(CLEAN) == ROWS
    with pytest.raises(Refusal, match="more than 2 rows"):
        read(CLEAN + "009\n")


def test_a_workbook_that_expands_too_far_is_not_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_EXPANDED_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2 * 10**6)
    with pytest.raises(Refusal, match="expands"):
        read_sheet(tmp_path / "a.xlsx")
