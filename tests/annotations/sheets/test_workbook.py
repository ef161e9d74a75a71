import tracemalloc
import zipfile
from datetime import date

import pytest
from openpyxl import Workbook
from openpyxl.utils.datetime import WINDOWS_EPOCH

from annotations.sheets import table, workbook
from annotations.sheets.cell_formats import CellFormat
from annotations.sheets.reader import read_sheet
from oralsite.refusal import Refusal

SHEET, TEXTS = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
ROWS = [{"patient": "P1", "age": "54"}, {"patient": "P2", "age": "61"}]


@pytest.fixture
def rewritten(tmp_path):
    """A small workbook, with text replaced in its parts."""

    def read(*changes):
        book = Workbook()
        for row in (["patient", "age"], ["P1", 54], ["P2", 61]):
            book.active.append(row)
        book.save(tmp_path / "plain.xlsx")
        with zipfile.ZipFile(tmp_path / "plain.xlsx") as plain:
            parts = {name: plain.read(name).decode() for name in plain.namelist()}
        parts.setdefault(TEXTS, "<sst></sst>")
        relation = (
            '<Relationship Id="texts" Type="x/sharedStrings" Target="sharedStrings.xml"/></Relationships>'
        )
        for part, old, new in (("xl/_rels/workbook.xml.rels", "</Relationships>", relation), *changes):
            assert old in parts[part]
            parts[part] = parts[part].replace(old, new)
        with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in parts.items():
                archive.writestr(name, text)
        tracemalloc.start()
        try:
            return [row.cells for row in read_sheet(tmp_path / "a.xlsx").rows]
        finally:
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            assert peak < 10_000_000

    return read


def below(xml):
    return SHEET, "</sheetData>", f"{xml}</sheetData>"


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (90112, r"00\-0000", "09-0112"),
        (90112, "00-0000", "09-0112"),
        (4523, '0000"/"00', "0045/23"),
        (1234567890, r"000\.000\.000\-00", "012.345.678-90"),
        (7, '"P"General', "P7"),
        (7, '[Blue]"B-"000"A";[Red]-0', "B-007A"),
        (123456, '"P"000', "P123456"),
        (5551234, r"[<=9999999]###\-####;\(###\)\ ###\-####", "555-1234"),
        (23.004, "00.0000", "23.0040"),
        (12.1, "0.00", "12.10"),
        (7, "0.00", "7"),
        (2.54, "0.0", "2.54"),
        (2.5, '0.0 "cm"', "2.5 cm"),
        (12345, "#,##0", "12345"),
        (0, r'_(* #,##0_);_(* \(#,##0\);_(* "-"_);_(@_)', "0"),
        (123456789012, "0.00E+00", "123456789012"),
        (0.355, "0%", "35.5%"),
        (45717, "dd/mm/yy", "2025-03-01"),
    ],
)
def test_a_number_reads_as_its_format_shows_it_but_is_never_rounded(value, code, shown):
    assert CellFormat(code, WINDOWS_EPOCH).number(value) == shown


@pytest.mark.parametrize(
    "change",
    [
        below('<row r="140000"><c r="ZZ140000" t="inlineStr"><is><t> </t></is></c></row>'),
        below("<row>" + "<c/>" * 100_000 + "</row>"),
        (SHEET, 'ref="A1:B3"', 'ref="A1:XFD1048576"'),
        (SHEET, 'ref="A1:B3"', 'ref="A1"'),
        (SHEET, "</sheetData>", '</sheetData><mergeCells><mergeCell ref="B3:XFD1048576"/></mergeCells>'),
        (SHEET, "</sheetData>", '</sheetData><mergeCells><mergeCell ref="D9:XFD1048576"/></mergeCells>'),
    ],
    ids=["far space", "long row", "huge size", "false size", "huge merge", "empty merge"],
)
def test_empty_reaches_cost_nothing(rewritten, change):
    assert rewritten(change) == ROWS


def test_one_long_text_in_many_cells_is_refused_before_it_is_copied(rewritten, monkeypatch):
    monkeypatch.setattr(table, "MAX_CHARACTERS", 1_000_000)
    text = TEXTS, "</sst>", f"<si><t>{'x' * 30_000}</t></si></sst>"
    with pytest.raises(Refusal, match="more text"):
        rewritten(text, below('<row><c t="s"><v>0</v></c></row>' * 1000))


def test_shared_texts_are_read_across_chunks(rewritten):
    texts = "".join(f"<si><t>Q{number}</t></si>" for number in range(5000))
    rows = "".join(f'<row><c t="s"><v>{number}</v></c><c><v>1</v></c></row>' for number in range(5000))
    found = rewritten((TEXTS, "</sst>", f"{texts}</sst>"), below(rows))
    assert found[2:] == [{"patient": f"Q{number}", "age": "1"} for number in range(5000)]


def test_one_endless_cell_is_refused(rewritten):
    with pytest.raises(Refusal, match="more text"):
        rewritten(below(f'<row><c t="str"><v>{"x" * 20_000_000}</v></c></row>'))


def test_too_many_shared_texts_are_refused(rewritten, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_SHARED_TEXTS", 100)
    with pytest.raises(Refusal, match="more text"):
        rewritten((TEXTS, "</sst>", "<si><t>ab</t></si>" * 101 + "</sst>"))


def test_entities_are_not_expanded(rewritten):
    with pytest.raises(Refusal, match="not a readable"):
        rewritten((SHEET, "<worksheet", '<!DOCTYPE a [<!ENTITY b "c">]><worksheet'))


def test_rich_text_dates_truth_values_and_formulas(rewritten, tmp_path):
    rich = "<is><r><t>P</t></r><r><t>3_x000D_</t></r><rPh><t>pi</t></rPh></is>"
    cells = f'<row><x:c xmlns:x="urn:x" t="inlineStr">{rich}</x:c><c><f>1+1</f><v>2</v></c></row>'
    assert rewritten(below(cells))[2] == {"patient": "P3", "age": "2"}
    book = Workbook()
    book.active.append(["patient", "seen", "done", "sum"])
    book.active.append(["P1", date(2025, 3, 1), True, "=1+1"])
    book.save(tmp_path / "b.xlsx")
    [row] = read_sheet(tmp_path / "b.xlsx").rows
    assert list(row.cells.values()) == ["P1", "2025-03-01", "True", "#NOT CALCULATED"]
