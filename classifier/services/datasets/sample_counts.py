"""What some samples amount to, before or after they are frozen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from classifier.models import Sample


@dataclass(frozen=True)
class Count:
    samples: int
    images: int
    cases: int
    patients: int
    tiles: int = 0  # of whole slides

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> Self:
        keys = [(one.image_id, one.case_id, one.case.patient_id) for one in samples]
        images, cases, patients = (len({key[place] for key in keys}) for place in range(3))
        return cls(len(samples), images, cases, patients, sum(one.tiles or 0 for one in samples))


@dataclass(frozen=True)
class SampleCounts:
    """`total`, `grades` and `sites` leave the locked patients out."""

    total: Count
    grades: dict[str, Count]
    sites: dict[str, Count]
    locked: Count
    assumed_patients: int  # named after their case, as an import does when no patient is given
    linked_patients: int  # who share a picture with another, locked or not


def count_samples(samples: Sequence[Sample], scale: Sequence[str]) -> SampleCounts:
    free = [one for one in samples if not one.locked]
    grades = {grade: [one for one in free if one.label == grade] for grade in scale}
    sites = sorted({one.site.name for one in free})
    return SampleCounts(
        Count.of(free),
        {grade: Count.of(some) for grade, some in grades.items() if some},
        {site: Count.of([one for one in free if one.site.name == site]) for site in sites},
        Count.of([one for one in samples if one.locked]),
        len({one.case.patient_id for one in samples if one.case.code == one.case.patient.pseudonym}),
        len({one.case.patient_id for one in samples if one.link is not None}),
    )
