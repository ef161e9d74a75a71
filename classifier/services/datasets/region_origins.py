"""Who placed a dataset's regions, in the same words on every page, card and report."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from django.utils.translation import gettext as _

from annotations.models.regions import RegionOrigin
from classifier.models import Dataset, Outliner
from classifier.services.datasets.outliners import origins_of
from classifier.services.datasets.sampling import Selection


@dataclass(frozen=True)
class RegionOrigins:
    counts: Mapping[str, int]  # of regions, by origin. Empty for tiles, and for a dataset of an old release.
    outliners: Mapping[Outliner, bool]  # whether its labels carry the diagnosis
    never_tested: int  # patients, also those who gave no sample
    training_only: int  # those of them who gave samples
    placed_cases: int = 0  # of a validation: sampled where the paired outliner proposed

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        links = dataset.outliner_links.select_related("outliner")
        training = dataset.samples.filter(trains_only=True).values("case__patient").distinct()
        placed = dataset.samples.exclude(proposed_region=None).values("case").distinct()
        return cls(
            dataset.region_origins,
            {one.outliner: one.carries_diagnosis for one in links},
            dataset.outliner_patients,
            training.count() if dataset.outliner_patients else 0,
            placed.count() if links else 0,
        )

    @classmethod
    def before_freezing(cls, selection: Selection) -> Self:
        return cls(
            origins_of(selection.samples),
            {one: one.carries_diagnosis for one in selection.outliners},
            len(selection.never_tested),
            len({one.case.patient_id for one in selection.samples if one.trains_only}),
        )

    @property
    def any_proposed(self) -> bool:
        return bool(self.outliners) or any(origin != RegionOrigin.DRAWN for origin in self.counts)

    @property
    def sentences(self) -> list[str]:
        return [*origins_in_words(self.counts), *self._about_outliners()]

    def as_json(self) -> dict[str, Any]:
        outliners = [
            {"id": one.pk, "name": str(one), "carries_diagnosis": carries}
            for one, carries in self.outliners.items()
        ]
        return {
            "region_origins": dict(self.counts),
            "outliners": outliners,
            "never_tested_patients": self.never_tested,
            "training_only_patients": self.training_only,
        }

    def _about_outliners(self) -> Iterator[str]:
        if self.placed_cases:
            yield _(
                "Cases without regions were sampled where the model's outliner proposed, and nobody checked "
                "that (n = %(placed_cases)d)."
            ) % vars(self)
        if self.any_proposed and not self.outliners:
            yield _("Which outliner proposed them, and which patients it learnt from, is not recorded.")
        for outliner, carries in self.outliners.items():
            values = {"name": outliner, "labels": ", ".join(label.name for label in outliner.labels)}
            said = (
                _(
                    "Regions were proposed by the outliner “%(name)s”, whose labels carry the diagnosis "
                    "(%(labels)s)."
                )
                if carries
                else _(
                    "Regions were proposed by the outliner “%(name)s”, whose labels say nothing of the "
                    "diagnosis (%(labels)s)."
                )
            )
            yield said % values
            if carries and outliner.loaded and not outliner.patients_seen():
                yield _("It came in a model file, so it is not known whether it learnt from these patients.")
        yield from self._about_patients()

    def _about_patients(self) -> Iterator[str]:
        if not self.never_tested:
            return
        if self.training_only == self.never_tested:
            yield _(
                "Patients whose diagnosis an outliner had learnt, or who share a picture with one, are used "
                "for training only, and are not tested (n = %(never_tested)d)."
            ) % vars(self)
            return
        yield _(
            "Patients whose diagnosis an outliner had learnt, or who share a picture with one, are not "
            "tested (n = %(never_tested)d)."
        ) % vars(self)
        if self.training_only:
            yield _(
                "Those of them who gave samples are used for training only (n = %(training_only)d)."
            ) % vars(self)


def origins_in_words(counts: Mapping[str, int]) -> list[str]:
    values = {origin.value: counts.get(origin, 0) for origin in RegionOrigin} | {
        "total": sum(counts.values())
    }
    if not counts:
        return []
    if values["drawn"] == values["total"]:
        return [_("The regions were drawn or imported, and not proposed (n = %(total)d).") % values]
    said = _(
        "Regions (n = %(total)d): %(drawn)d drawn, %(corrected)d proposed and corrected, %(accepted)d "
        "proposed and accepted after a look, and %(unseen)d proposed and accepted unseen."
    )
    return [said % values]
