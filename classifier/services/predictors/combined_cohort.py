"""A combination's calls on the cases of its folds, or on those of one validation."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from django.db.models import Min
from django.utils.translation import gettext as _

from annotations.models import Image
from annotations.services.records.shared_pictures import linked_patients
from classifier.engine.stacking.nesting import Scored
from classifier.metrics import FoldFit
from classifier.models import Combination, CombinedCase, CombinedCohort, Learner, Unit
from classifier.plans.results import Results
from classifier.plans.votes import is_positive
from classifier.services.evaluation.calls import Calls, Followed, UnitCall, grouped, side_by_side
from classifier.services.evaluation.cohorts import ScoredCohort
from oralsite.linking import with_linked


def learnt_by(combination: Combination) -> frozenset[int]:
    """The patients who had a say in it or in a part, as far as that is known."""
    own = combination.development.rows.values_list("case__patient", flat=True)
    others = combination.other_patients.values_list("pk", flat=True)
    return with_linked([*own, *others], linked_patients(combination.project))


class CombinedCalls(ScoredCohort):
    """A patient whom the fit turns out to have seen, by a merge or a shared picture, has no call in it."""

    kind = "combined"

    def __init__(self, combination: Combination, stored: CombinedCohort) -> None:
        point = combination.operating_point(stored.created_at)
        super().__init__(combination, point if stored.is_validation else combination.planned_point)
        self.combination, self.stored = combination, stored
        self.is_locked, self.maybe_seen = stored.locked_patients > 0, stored.maybe_seen

    @property
    def key(self) -> str:
        return self.stored.key

    @property
    def title(self) -> str:
        return self.stored.name or _("Held-out patients")

    @property
    def units(self) -> list[str]:
        return [Unit.CASE.value]

    @cached_property
    def frozen(self) -> list[CombinedCase]:
        return list(self.stored.rows.select_related("case__patient").prefetch_related("site"))

    @cached_property
    def withdrawn(self) -> frozenset[int]:
        """Those patients' ids."""
        present = {row.case.patient_id for row in self.frozen}
        if self.stored.is_validation:
            return learnt_by(self.combination) & present
        folds = defaultdict[int, set[int | None]](set)
        for row in self.frozen:
            folds[row.case.patient_id].add(row.fold)
        for patient in self.combination.other_patients.values_list("pk", flat=True):
            folds[patient].add(None)
        groups = [*linked_patients(self.combination.project), *(frozenset([one]) for one in folds)]
        parted = (one for one in groups if len({fold for each in one for fold in folds[each]}) > 1)
        return frozenset[int]().union(*parted) & present

    @cached_property
    def rows(self) -> list[CombinedCase]:
        return [row for row in self.frozen if row.scored and row.case.patient_id not in self.withdrawn]

    @cached_property
    def scored(self) -> list[Scored]:
        """Of each of `rows`."""
        return [Scored(**row.scored) for row in self.rows if row.scored]

    def calls(self, unit: str, threshold: float) -> Calls:
        scores = [one.score for one in self.scored]
        return {Learner.MODEL: self.calls_by(scores, threshold) if unit == Unit.CASE else []}

    def calls_by(self, scores: Sequence[float], threshold: float) -> list[UnitCall]:
        """With a score for each of `rows`, such as that of one part alone."""
        pairs = zip(self._uncalled, scores, strict=True)
        return [replace(one, score=score, called=is_positive(score, threshold)) for one, score in pairs]

    def results(self, threshold: float) -> Results:
        if self.combination.predicts_risk:
            # A fold has too few events for figures of its own.
            return super().results(threshold)
        folds = grouped(self.calls(Unit.CASE, threshold), lambda call: call.fold or 0)
        by_fold = [side_by_side(folds[number]) for number in sorted(folds) if number]
        return replace(super().results(threshold), folds=by_fold)

    @cached_property
    def _uncalled(self) -> list[UnitCall]:
        persons = defaultdict[int | None, set[int]](set)
        for row in self.frozen:
            persons[row.fold].add(row.person)
        total = sum(map(len, persons.values()))
        # Pooled, the cases of one level of a choice would be ranked by their fits, which lean against them.
        fits = {
            fold: FoldFit(fold, max(total - len(own), 1), comparable=False)
            for fold, own in persons.items()
            if fold
        }
        images = Image.objects.filter(project=self.combination.project_id).order_by()
        first = dict(images.values_list("case").annotate(first=Min("pk")))
        return [self._call(row, fits.get(row.fold or 0), first.get(row.case_id)) for row in self.rows]

    def _call(self, row: CombinedCase, fit: FoldFit | None, image: int | None) -> UnitCall:
        model, followed, reference = self.combination, None, row.reference
        if horizon := model.horizon_days:
            followed = None if row.days is None else Followed(row.days, row.event, row.died, horizon)
            state = followed.by_horizon if followed else None
            reference = "" if state is None else model.side(state)
        return UnitCall(
            key=row.case_id,
            case=row.case,
            person=row.person,
            site=row.site.name,
            score=0,
            called=False,
            reference=reference,
            truth=reference in model.positive if reference in model.scale else None,
            reference_version=row.reference_version,
            image_id=image,
            fit=fit,
            followed=followed,
        )
