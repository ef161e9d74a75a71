"""Files whose header is missing or short by design: iMRMC's, and those of R's write.table."""

from annotations.sheets.table import Grid
from annotations.sheets.text import letters
from raters.sheets.grades import number_in
from raters.sheets.headers import field_named

IMRMC_HEADER = ["reader", "case", "modality", "score"]
TRUTH_READERS = ("truth", "-1")
MOST_DESCRIBING_LINES = 200


def complete_header(grid: Grid) -> None:
    keys = [letters("".join(cells)) for _number, cells in grid.lines[:MOST_DESCRIBING_LINES]]
    if "begindata" in keys:
        _head_imrmc(grid, keys.index("begindata") + 1)
    elif grid.lines and _is_read(grid.lines[0][1]) and any(_is_truth(cells) for _number, cells in grid.lines):
        _head_imrmc(grid, 0)
    elif len(grid.lines) > 2 and not grid.is_workbook:
        header, *rows = (cells for _number, cells in grid.lines)
        is_short = all(len(cells) == len(header) + 1 and cells[-1] for cells in rows)
        is_counted = all(cells[0] == str(place) for place, cells in enumerate(rows, start=1))
        is_named = field_named(header[0]) is None and len({cells[0] for cells in rows}) == len(rows)
        if is_short and (is_named or (is_counted and field_named(header[0]) != "case")):
            header.insert(0, "")


def _head_imrmc(grid: Grid, start: int) -> None:
    """After a description come reader, case, modality and score. Early versions call the truth modality 0."""
    lines = [(number, cells[0].split() if len(cells) == 1 else cells) for number, cells in grid.lines[start:]]
    reads = [cells for _number, cells in lines if _is_read(cells)]
    if not any(map(_is_truth, reads)):
        for cells in reads:
            cells[2] = "truth" if cells[2] == "0" else cells[2]
    is_headed = lines and not _is_read(lines[0][1])
    grid.lines = lines if is_headed else [(0, list(IMRMC_HEADER)), *lines]


def _is_read(cells: list[str]) -> bool:
    return len(cells) >= 4 and not any(cells[4:]) and number_in(cells[3]) is not None


def _is_truth(cells: list[str]) -> bool:
    return _is_read(cells) and cells[0].lower() in TRUTH_READERS and cells[2].lower() in (*TRUTH_READERS, "0")
