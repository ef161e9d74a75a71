"""An imported model's calls beside the references that its cases had at the import."""

from functools import cached_property

from django.db.models import Min
from django.utils.translation import gettext as _

from annotations.models import Image
from classifier.models import ImportedModel, Learner, Learnt, Unit
from classifier.plans.outputs import Output
from classifier.plans.votes import is_positive
from classifier.services.datasets.declarations import declaration_in_words
from classifier.services.evaluation.calls import Calls, UnitCall, UnitId
from classifier.services.evaluation.cohorts import ScoredCohort
from classifier.services.predictors.imported_scores import ImportedScore, imported_scores, learnt_from

COARSEST_FIRST = [Unit.CASE.value, Unit.IMAGE.value, Unit.REGION.value]


class ImportedCohort(ScoredCohort):
    """Locked patients stand apart, so that costs can be tried without a look at them."""

    kind = "imported"

    def __init__(self, model: ImportedModel, *, locked: bool) -> None:
        super().__init__(model, model.planned_point)
        self.model, self.is_locked, self.maybe_seen = model, locked, model.learnt_from == Learnt.UNKNOWN
        self._scores: dict[str, dict[UnitId, ImportedScore]] = {}

    @property
    def key(self) -> str:
        return "locked" if self.is_locked else self.kind

    @property
    def title(self) -> str:
        return _("Locked patients") if self.is_locked else _("Patients of the sheet")

    @property
    def declaration(self) -> str:
        return declaration_in_words(self.model)

    @cached_property
    def withdrawn(self) -> int:
        """How many of its patients turned out to be among those that the model learnt from."""
        rows = self.model.rows.filter(locked=self.is_locked, case__patient__in=learnt_from(self.model))
        return len(set(rows.values_list("case__patient", flat=True)))

    @property
    def units(self) -> list[str]:
        return COARSEST_FIRST[: COARSEST_FIRST.index(self.unit) + 1]

    def calls(self, unit: str, threshold: float) -> Calls:
        if unit not in self._scores:
            self._scores[unit] = imported_scores(self.model, unit, locked=self.is_locked)
        return {Learner.MODEL: [self._call(unit, *pair, threshold) for pair in self._scores[unit].items()]}

    @cached_property
    def _first_images(self) -> dict[int, int]:
        images = Image.objects.filter(project=self.model.project_id, kind__in=self.model.domain["kinds"])
        return dict(images.order_by().values_list("case").annotate(first=Min("pk")))

    def _call(self, unit: str, key: UnitId, found: ImportedScore, threshold: float) -> UnitCall:
        row, called = found.first_row, is_positive(found.score, threshold)
        reference = (unit == Unit.REGION and row.label) or row.reference
        return UnitCall(
            key=key,
            case=row.case,
            person=row.case.patient_id if row.link is None else -row.link,
            site=row.site.name,
            score=found.score,
            called=called,
            reference=reference,
            truth=reference in self.model.positive if reference else None,
            reference_version=row.reference_version,
            image_id=row.image_id or self._first_images.get(row.case_id),
            grade=self.model.grade(called, found.probabilities),
            ranked=self.model.output != Output.CALL,
        )


def imported_cohorts(model: ImportedModel) -> list[ImportedCohort]:
    present = sorted(model.rows.order_by().values_list("locked", flat=True).distinct())
    return [ImportedCohort(model, locked=one) for one in present]
