"""Follow-up as a table, which imports again as the same, and the empty sheet to fill in."""

from django.db.models import QuerySet

from annotations.models import Case, FollowUp
from annotations.sheets.follow_up.course import EVENTS, TIMES
from annotations.sheets.numbers import THOUSANDS
from annotations.sheets.writer import Cell, Rows

NAMES = ("patient", "case", "site")
TO_FILL = (
    *("start date", "last contact date", "follow-up (months)"),
    *("transformation date", "recurrence date", "death date", "treatment"),
)


def follow_up_table(follow_ups: QuerySet[FollowUp], *, dates: bool = False) -> Rows:
    header = [
        *NAMES,
        "follow_up_days",
        *(name + end for name in EVENTS for end in ("", "_days")),
        "treatment",
    ]
    if dates:
        header += ["start_date", "last_contact_date", *(f"{event}_date" for event in EVENTS)]
    rows: list[list[Cell]] = []
    for one in follow_ups.select_related("case__patient__site").order_by("case"):
        if course := one.course:
            cells = [*_names(one.case), _days(course.days)]
            for day in (getattr(course, event) for event in EVENTS):
                cells += ["no", None] if day is None else ["yes", _days(day)]
            days = (course.start, *map(course.date_of, TIMES)) if dates else ()
            rows.append([*cells, course.treatment, *(str(day) if day else None for day in days)])
    return [header, *rows]


def template_table(cases: QuerySet[Case]) -> Rows:
    ordered = cases.select_related("patient__site").order_by("patient__site", "patient__pseudonym", "code")
    return [[*NAMES, *TO_FILL], *map(_names, ordered)]


def _names(case: Case) -> list[Cell]:
    return [case.patient.pseudonym, case.code, case.patient.site.name]


def _days(days: float) -> Cell:
    """21.915 could be read as thousands."""
    return int(days) if days.is_integer() else f"{days}0" if THOUSANDS.fullmatch(str(days)) else days
