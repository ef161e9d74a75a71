"""Count what a plan would add and update."""

from collections import Counter
from dataclasses import dataclass

from annotations.models.images import IMAGE_FIELDS
from annotations.services.importing.planning.drafts import CASE, IMAGE, PATIENT, SITE, Level
from annotations.services.importing.planning.plan import ImportPlan


@dataclass(frozen=True)
class Counts:
    added: int
    updated: int
    unchanged: int


@dataclass(frozen=True)
class Forecast:
    """`unkept_image_rows` describe an image, by its kind or scale, that the project does not hold.

    `beside_waiting` pictures get a case of their own, while their patient has one without a picture.
    """

    patients: Counts
    cases: Counts
    images: Counts
    moved: int
    assumed_patients: int
    files_without_row: int
    rows_without_image: int
    unkept_image_rows: int
    beside_waiting: int
    new_sites: list[str]


def forecast(plan: ImportPlan) -> Forecast:
    drafts = dict.fromkeys([*plan.named, *plan.drafts.written()])
    states = Counter((one.level, bool(one.pk), bool(one.before)) for one in drafts if not one.removed)

    def counts(level: Level) -> Counts:
        return Counts(states[level, False, False], states[level, True, True], states[level, True, False])

    imageless = [row for row in plan.rows if not row.image]
    return Forecast(
        patients=counts(PATIENT),
        cases=counts(CASE),
        images=counts(IMAGE),
        moved=sum(
            "case_id" in one.before or "patient_id" in one.parent.before
            for one in drafts
            if one.level is IMAGE and one.pk
        ),
        assumed_patients=len(
            {row.path[:2] for row in plan.rows if not row.entry.patient and row.path[1] == row.path[2]}
        ),
        files_without_row=sum(row.number is None and not (row.image and row.image.pk) for row in plan.rows),
        rows_without_image=len(imageless),
        unkept_image_rows=sum(bool(row.entry.among(IMAGE_FIELDS)) for row in imageless),
        beside_waiting=sum(
            any(case.pk and not case.children for case in row.image.parent.parent.children)
            for row in plan.rows
            if row.made_up and row.image and not row.image.parent.pk
        ),
        new_sites=sorted(one.name for one in drafts if one.level is SITE and not one.pk),
    )
