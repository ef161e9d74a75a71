"""What a held row would do, as lines of the diff."""

from collections.abc import Iterator

from annotations.models.records import PATIENT_FIELDS
from annotations.services.importing.planning.diff import (
    RECORD,
    Line,
    name_lines,
    value_line,
)
from annotations.services.importing.planning.drafts import Draft
from annotations.services.importing.planning.rows import (
    Row,
)
from annotations.services.records.validation import EXTRA
from annotations.services.records.writing import BLANK


def added_lines(row: Row) -> list[Line]:
    if row.image:
        return list(name_lines(row.image, row.path, row.number))
    path = (*row.path, row.file) if row.is_new_image else row.path
    return [Line(path, None, RECORD, None, path[-1], row=row.number)]


def contradictions(row: Row, case: Draft) -> Iterator[Line]:
    of_case = {name: value for name, value in row.entry.case_values.items() if not name.startswith(EXTRA)}
    for draft, values in ((case.parent, row.entry.among(PATIENT_FIELDS)), (case, of_case)):
        for name, value in values.items():
            if draft.value(name) not in (*BLANK, value):
                yield value_line(draft, name, value, row.number)
