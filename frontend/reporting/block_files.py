"""One table or one chart as a file."""

from collections.abc import Callable, Iterable

from django.utils import translation

from annotations.sheets.writer import write_csv, write_xlsx
from frontend.reporting.blocks import Block, Chart, Table
from frontend.reporting.charts.files import chart_file


def block_file(blocks: Callable[[], Iterable[Block]], key: str, ending: str) -> bytes | None:
    """None where no block of that key has such a file."""

    def find() -> Block | None:
        return next((one for one in blocks() if one.key == key), None)

    if ending in Chart.endings and isinstance(chart := find(), Chart):
        return chart_file(chart.spec, ending)
    # Scripts read a sheet by its column names, so it is the same in every language.
    with translation.override(None):
        found = find() if ending in Table.endings else None
    if isinstance(found, Table):
        return write_csv(found.sheet()) if ending == "csv" else write_xlsx({key: found.sheet()})
    return None
