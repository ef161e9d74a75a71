"""How a sheet of reads would be read, shown before anything is imported."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.core.files import File

from annotations.sheets.encodings import Preview, UnknownEncoding, previews
from annotations.sheets.questions import ColumnQuestion, OpenQuestion
from oralsite.files.uploads import on_disk
from oralsite.refusal import Refusal
from raters.models import Study
from raters.sheets.choices import Choices
from raters.sheets.layout import open_sheet
from raters.sheets.lines import reads_in


@dataclass
class SheetPreview:
    """`examples` and `roles` go by column. `encodings` is empty where there is nothing to choose."""

    examples: dict[str, list[str]] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    encoding: str = ""
    encodings: list[Preview] = field(default_factory=list)
    question: ColumnQuestion | None = None
    problem: str = ""
    raters: list[str] = field(default_factory=list)
    cases: int = 0
    notes: list[str] = field(default_factory=list)


def preview_sheet(
    *, study: Study, sheet: "File[bytes]", columns: Sequence[tuple[str, str]] = (), encoding: str = ""
) -> SheetPreview:
    found, has_choice = SheetPreview(), False
    with on_disk(sheet) as path:
        try:
            layout = open_sheet(path, choices_for(study, columns, encoding))
            found.examples = {column: layout.sheet.examples(column) for column in layout.sheet.columns}
            found.roles, found.encoding = layout.roles, layout.sheet.encoding
            reads = reads_in(layout)
            found.raters = list(dict.fromkeys(line.rater for line in reads.lines))
            found.cases = len({line.cells.get("unit") or line.cells["case"] for line in reads.lines})
            found.notes = reads.notes
        except OpenQuestion as asked:
            found.question = asked.question
        except Refusal as refusal:
            found.problem, has_choice = str(refusal), isinstance(refusal, UnknownEncoding)
        if has_choice or found.encoding:
            found.encodings = previews(path.read_bytes())
    return found


def choices_for(study: Study, columns: Sequence[tuple[str, str]], encoding: str) -> Choices:
    raters = list(study.raters.select_related("user"))
    names = [*map(str, raters), *(rater.user.username for rater in raters if rater.user)]
    return Choices(columns, encoding, study.scale, names, needs_names=True)
