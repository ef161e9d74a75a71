"""Sheets of records as other tools and people write them give the right entries, or a question."""

import re
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from openpyxl import Workbook

from annotations.models import Case, Patient
from annotations.services.importing.mapping import SheetMapping
from annotations.sheets.reader import read_sheet
from oralsite.refusal import Refusal
from tests.annotations.services.importing.test_upload import confirm, deliver
from tests.factories import run_jobs

REDCAP = "record_id,redcap_repeat_instrument,redcap_repeat_instance,age,note,lesion_id,diagnosis\n"
POLISH = "patient,centre\n1,Łódź\n".encode("cp1250")


@pytest.fixture
def mapped(project, tmp_path):
    def mapping(content, values=None, **columns):
        if isinstance(content, Workbook):
            content.save(path := tmp_path / "sheet.xlsx")
        else:
            (path := tmp_path / "sheet.csv").write_text(content)
        return SheetMapping(project, read_sheet(path), columns, values or {})

    return mapping


def entries(mapping):
    mapping.require_answers()
    return [mapping.read(row) for row in mapping.sheet.rows]


@pytest.mark.parametrize(
    ("header", "cells", "places"),
    [
        ("Site", "Rt buccal mucosa|Lt lat. border of tongue|Gingivobuccal sulcus", "buccal tongue buccal"),
        ("Site", "Borda lateral de língua E|Assoalho bucal|Rebordo alveolar", "tongue floor gingiva"),
        ("Sitio", "Mucosa yugal izq.|Suelo de boca|Encía vestibular", "buccal floor gingiva"),
        ("Site", "FOM|RMT|Buccal gingiva", "floor retromolar gingiva"),
        ("Site", "C02.1|C06.0|Base of tongue", "tongue buccal oropharynx"),
        ("Site", "Tongue and floor of mouth|Commissure|Lower lip", "- - lip"),
    ],
)
def test_places_in_the_mouth_are_no_centres(mapped, header, cells, places):
    cells = cells.split("|")
    found = entries(
        mapped(f"Patient,Case,{header}\n" + "\n".join(f"P1,C{n},{one}" for n, one in enumerate(cells)))
    )
    assert [one.values.get("oral_site", "-") for one in found] == places.split()
    assert {one.site for one in found} == {""}
    assert [one.extra for one in found if "oral_site" not in one.values] == [
        {header: cell} for cell, place in zip(cells, places.split(), strict=True) if place == "-"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "patient,centre\nP1,C01\nP1,C02\n",
        "patient,site,oral_site\nP1,C01,lip\nP1,C02,lip\n",
        "patient,site\nP1,C01\nP2,C02\nP3,C07\n",
        "patient,site\nP1,North\nP2,North\nP3,North\nP1,South\nP1,East\n",
        "patient,site\nP1,1\nP2,2\nP3,3\n",
    ],
)
def test_codes_and_shared_pseudonyms_of_centres_raise_no_question(mapped, text):
    assert [one.site for one in entries(mapped(text))] == [row.split(",")[1] for row in text.split()[1:]]


def test_a_code_without_a_point_is_read_by_its_header_and_the_known_centres(mapped, project):
    assert entries(mapped("patient,Topography\nP1,C02\n"))[0].values == {"oral_site": "tongue"}
    project.sites.create(name="C02")
    assert [one.site for one in entries(mapped("patient,site\nP1,C01\nP2,C02\n"))] == ["C01", "C02"]


def test_centres_stay_centres(mapped):
    text = "patient,age,site\nP1,50,Lip and Palate Centre\nP1,61,São Paulo\nP2,44,Total Care Clinic\n"
    assert [one.site for one in entries(mapped(text))] == [
        "Lip and Palate Centre",
        "São Paulo",
        "Total Care Clinic",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "patient,case,age,site\nP1,A,50,1\nP1,B,50,2\n",
        "patient,site\n1,Tongue\n2,LLB\n3,HP\n",
        "patient,location\n1,City Hospital\n",
        "patient,case,site\nP1,1,C01\nP1,2,C02\nP3,3,C03\n",
        "patient,site\nP1,C001\nP2,C002\n",
        "patient,case,Site\nP1,1,Zunge\nP1,2,Mundboden\nP2,3,Wange\n",
        "patient,case,Site\nP1,1,1\nP1,2,3\nP2,3,2\n",
    ],
)
def test_a_site_that_could_be_either_is_asked_about(mapped, text):
    [question] = mapped(text).questions
    assert "centre, or the place in the mouth" in question.text
    assert [mapped(text, **{field: column}).questions for field, column in question.answers] == [[]] * 3


@pytest.mark.parametrize(
    "text",
    [
        "No,Lesion,Diagnosis\n1,Leukoplakia,severe\n2,Leukoplakia,severe\n",
        "No,Paciente,Lesão\n1,P1,Leucoplasia\n2,P1,Líquen plano\n",
        "No,Patient,Specimen\n1,P1,Punch\n2,P1,Punch\n",
        "No,Lesion\n1,1\n2,1\n",
    ],
)
def test_types_of_lesion_name_no_case(mapped, text):
    with pytest.raises(Refusal, match="which column names the case"):
        entries(mapped(text))
    assert [one.case for one in entries(mapped(text, case="No"))] == ["1", "2"]


@pytest.mark.parametrize(
    ("text", "cases"),
    [
        ("Patient,Lesion\nP1,Leukoplakia\nP2,Leukoplakia\n", ["", ""]),
        ("File,Lesion\na.jpg,OLP\nb.jpg,OLP\n", ["", ""]),
        ("File,Lesion\na.jpg,tipo A\nb.jpg,tipo A\nc.jpg,tipo B\n", ["", "", ""]),
        ("Patient,Case,Accession\nP1,Case,S-1\nP2,Case,S-2\n", ["S-1", "S-2"]),
        ("Patient,Case\nP1,oscc_1\nP1,oscc_1\nP2,ulcer\n", ["oscc_1", "oscc_1", "ulcer"]),
        ("Patient,Lesion\nP1,1\nP1,2\nP2,1\n", ["1", "2", "1"]),
        ("Patient,Lesion\nP1,A\nP1,B\n", ["A", "B"]),
    ],
)
def test_nothing_is_asked_where_the_cases_are_plain(mapped, text, cases):
    assert [one.case for one in entries(mapped(text))] == cases


@pytest.mark.parametrize(
    ("header", "is_reference"),
    [
        ("Final histology", True),
        ("Grau de displasia", True),
        ("AI diagnosis", False),
        ("Previous biopsy", False),
    ],
)
def test_only_a_plain_header_makes_grades_the_reference(mapped, header, is_reference):
    assert ("diagnosis" in mapped(f"patient,{header}\nP1,severe\n").columns) == is_reference


def test_no_answer_is_offered_that_would_merge_lesions(project, tmp_path):
    (path := tmp_path / "sheet.csv").write_text("Lesão,diagnosis\nLeucoplasia,severe\nLeucoplasia,healthy\n")
    with pytest.raises(Refusal, match=r"names the case, or add one\.$"):
        call_command("import_images", project.name, "--sheet", path)


def test_visits_that_agree_are_one_lesion(mapped):
    text = "patient,diagnosis,visit\nP1,severe,1\nP1,{},2\n"
    assert [one.extra for one in entries(mapped(text.format("severe")))] == [{"visit": "1; 2"}] * 2
    with pytest.raises(Refusal, match="another lesion"):
        entries(mapped(text.format("healthy")))


def test_two_lesions_of_one_patient_never_become_one(mapped):
    mapping = mapped("patient,diagnosis,biopsied\nP1,severe,2023\nP1,severe,2024\n")
    with pytest.raises(Refusal, match="Row 2 describes another lesion"):
        mapping.read(mapping.sheet.rows[1])


@pytest.mark.parametrize(
    ("header", "cells", "sexes"),
    [
        ("Sexo", "H M", ["male", "female"]),
        ("Sex", "h m", ["male", "female"]),
        ("Sexo", "V M", ["male", "female"]),
        ("Sexo", "Homem M", ["male", "female"]),
        ("Género", "Hombre Mujer", ["male", "female"]),
        ("Género", "H M", ["male", "female"]),
        ("Sexo (H/M)", "M", ["female"]),
        ("Sexo", "F M", ["female", "male"]),
        ("Sex", "M", ["male"]),
        ("Sexo", "M", [None]),
        ("Sexo", "H M F", ["male", None, "female"]),
        ("Sexo", "V H", ["male", None]),
    ],
)
def test_m_is_read_beside_the_other_letters(mapped, header, cells, sexes):
    rows = "\n".join(f"P{number},{cell}" for number, cell in enumerate(cells.split()))
    assert [term.target for term in mapped(f"Paciente,{header}\n{rows}").terms["sex"].values()] == sexes


def test_m_alone_is_asked_about_beside_a_stored_woman(mapped, project):
    project.sites.create(name="North").patients.create(project=project, pseudonym="P2", sex="female")

    def read_as(rows, values=None):
        return mapped(f"patient,sex,centre\n{rows}", values).terms["sex"]["m"].target

    assert [read_as("p2,M,\nP3,M,"), read_as("P2,M,North")] == [None, None]
    assert [read_as("P3,M,"), read_as("P2,M,South"), read_as("P2,M,\nP3,F,")] == ["male"] * 3
    assert read_as("P2,M,", {"sex": {"M": "female"}}) == "female"


def test_a_case_number_that_excel_took_for_a_month_reads_as_shown(mapped):
    book = Workbook()
    book.active.append(["case", "seen"])
    book.active.append([date(2023, 3, 1), date(2023, 3, 17)])
    for cell in book.active[2]:
        cell.number_format = r"mm\-yy"
    assert [(one.case, one.extra) for one in entries(mapped(book))] == [("03-23", {"seen": "2023-03-17"})]


def test_m_follows_what_the_user_says_of_h(mapped):
    mapping = mapped("patient,sexo\n1,H\n2,M\n", {"sex": {"H": "female"}})
    assert [one.values["sex"] for one in entries(mapping)] == ["female", "male"]


@pytest.mark.parametrize(
    "text",
    [
        REDCAP
        + "1,,,54,a,,\n1,lesion,1,,,1-1,severe\n1,visit,1,,b,,\n1,lesion,2,,,1-2,healthy\n2,,,61,c,,\n",
        "Record ID,Repeat Instrument,Repeat Instance,Age,note,Diagnosis\n"
        "1,Lesion,1,,,severe\n1,Lesion,2,,,healthy\n1,,,54,a,\n1,Visit,1,,b,\n2,,,61,c,\n",
        "study_id,redcap_event_name,age,note,lesion_id,diagnosis\n"
        "1,base_arm_1,54,a,,\n1,m6_arm_1,,,1-1,severe\n1,m9_arm_1,,b,,\n1,m12_arm_1,,,1-2,healthy\n2,base_arm_1,61,c,,\n",
    ],
)
def test_redcaps_patient_row_goes_to_each_lesion_and_makes_no_case(mapped, text):
    found = entries(mapped(text))
    assert [(one.patient, one.case, one.diagnosis, one.values, one.extra.get("note")) for one in found] == [
        ("1", "1-1", "severe", {"age": 54}, "a; b"),
        ("1", "1-2", "healthy", {"age": 54}, "a; b"),
        ("2", "", "", {"age": 61}, None),
    ]


def test_a_patients_own_row_gives_their_lesions_its_site(mapped):
    found = entries(mapped("patient,centre,note,case\nP1,South,a,\nP1,,,L1\nP1,,,L2\n"))
    assert [(one.case, one.site, one.extra) for one in found] == [
        (f"L{n}", "South", {"note": "a"}) for n in (1, 2)
    ]


def test_a_diagnosis_of_the_record_is_not_dealt_to_several_lesions(mapped):
    mapping = mapped(REDCAP + "1,,,54,,,severe\n1,lesion,1,,,L1,\n1,lesion,2,,,L2,\n")
    first, *lesions = mapping.sheet.rows
    assert [(one.diagnosis, one.values) for one in map(mapping.read, lesions)] == [("", {"age": 54})] * 2
    with pytest.raises(Refusal, match="several cases"):
        mapping.read(first)


def test_twin_headers_are_both_kept_and_asked_about_only_for_a_field(mapped):
    [entry] = entries(mapped("patient,Complete?,age,Complete?,Age\n1,Complete,54,Incomplete,54\n"))
    assert (entry.values, entry.extra["Complete?"], entry.extra["Complete? (2)"]) == (
        {"age": 54},
        "Complete",
        "Incomplete",
    )
    with pytest.raises(Refusal, match="two columns"):
        entries(mapped("patient,Patient\n1,2\n"))
    assert entries(mapped("patient,Patient\n1,2\n", patient="Patient (2)"))[0].patient == "2"


@pytest.mark.parametrize("is_workbook", [True, False])
@pytest.mark.parametrize(
    ("header", "merges"),
    [
        ("Patient,Age,Diagnosis,\n,,Clinical,Histological", "A1:A2 B1:B2 C1:D1"),
        ("Paciente,,Diagnóstico,\nID,Idade,Clínico,Histopatológico", "A1:B1 C1:D1"),
        ("Biopsies of 2024\nWho,,What,\nPatient,Age,Seen as,Diagnosis", "A1:D1 A2:B2 C2:D2"),
        ("Patient,Age,Diagnosis,Diagnosis\nPatient,Age,Clinical,Final", ""),
        ("Patient,Age,Seen as,Diagnosis\n,(years),,", ""),
    ],
)
def test_a_header_of_two_rows_is_one_header(mapped, header, merges, is_workbook):
    content = header + "\nP1,54,leukoplakia,severe\nP2,61,ulcer,healthy\n"
    if is_workbook:
        lines, content = content.splitlines(), Workbook()
        for line in lines:
            content.active.append(line.split(","))
        for cells in merges.split():
            content.active.merge_cells(cells)
    assert [
        (one.patient, one.values, one.diagnosis, *one.extra.values()) for one in entries(mapped(content))
    ] == [
        ("P1", {"age": 54}, "severe", "leukoplakia"),
        ("P2", {"age": 61}, "healthy", "ulcer"),
    ]


def test_the_command_shows_the_letters_and_takes_an_encoding(project, tmp_path, capsys):
    (path := tmp_path / "sheet.csv").write_bytes(POLISH)
    call_command("import_images", project.name, "--sheet", path, "--dry-run")
    assert "cp1250 (Łódź)" in capsys.readouterr().out
    call_command("import_images", project.name, "--sheet", path, "--encoding", "windows-1250")
    assert Patient.objects.get().site.name == "Łódź"
    with pytest.raises(Refusal, match="cannot be read as “cp0”"):
        call_command("import_images", project.name, "--sheet", path, "--encoding", "cp0")


@pytest.mark.parametrize(("centre", "encoding"), [("Łódź", "cp1250"), ("東京、本院", "cp932")])
def test_the_page_offers_encodings_with_a_preview(project, lead, as_user, centre, encoding):
    client = as_user(lead)
    url = deliver(client, project, {"sheet.csv": f"patient,centre\n1,{centre}\n".encode(encoding)})
    assert re.search(rf'value="{encoding}"\s*>\s*{centre}', client.get(url).text)
    client.post(f"{url}sheet/", {"encoding": encoding})
    run_jobs()
    confirm(client, url)
    assert Patient.objects.get().site.name == centre


def test_a_corrected_sheet_does_not_inherit_the_encoding(project, lead, as_user):
    client = as_user(lead)
    url = deliver(client, project, {"sheet.csv": POLISH})
    for sent in (
        {"encoding": "cp1250"},
        {"sheet": SimpleUploadedFile("a.csv", "patient,centre\n1,Plzeň".encode())},
    ):
        client.post(f"{url}sheet/", sent)
        run_jobs()
    confirm(client, url)
    assert Patient.objects.get().site.name == "Plzeň"


@pytest.mark.parametrize("lesion", ["Ulcer", "1"])
def test_an_open_question_holds_the_import_until_the_form_answers_it(project, lead, as_user, lesion):
    client = as_user(lead)
    url = deliver(
        client, project, {"sheet.csv": f"No,Patient,Lesion\n1,P1,{lesion}\n2,P1,{lesion}\n".encode()}
    )
    assert "which column names the case" in confirm(client, url)
    assert not Case.objects.exists()
    client.post(url, {client.get(url).context["form"].column_rows()[0].field.name: "case"})
    confirm(client, url)
    assert dict(Case.objects.values_list("code", "extra")) == {
        "1": {"Lesion": lesion},
        "2": {"Lesion": lesion},
    }


def test_the_api_previews_encodings_and_takes_one(project, lead, as_user):
    client = as_user(lead)
    url = deliver(client, project, {"sheet.csv": POLISH}).replace("/imports/", "/api/batches/")

    def shown():
        found = client.post(f"{url}preview/", {}, content_type="application/json").json()["encodings"]
        return [one["sample"] for one in found if one["chosen"]]

    assert shown() == ["£ódŸ"]
    client.put(f"{url}sheet/", encode_multipart(BOUNDARY, {"encoding": "cp1250"}), MULTIPART_CONTENT)
    run_jobs()
    assert shown() == ["Łódź"]
