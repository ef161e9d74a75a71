"""The one log of looks at a project's locked patients: every way of getting new figures on them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db import models, transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from classifier.models import (
    CombinedCase,
    CombinedCohort,
    Evaluation,
    ImportedModel,
    ImportedPrediction,
    OperatingPoint,
    Prediction,
    Predictor,
    Search,
    ThresholdLook,
    Validation,
    ValidationScore,
)
from classifier.plans.search.design import Candidate
from classifier.plans.search.stages import Stage
from oralsite.projects import audit
from oralsite.projects.models import Project, User

# A threshold that was typed and one that follows from a cost may differ by rounding alone.
DECIMALS = 9


class Kind(models.TextChoices):
    TEST = "test", gettext_lazy("Test")
    THRESHOLD = "threshold", gettext_lazy("Another threshold")
    FILES = "files", gettext_lazy("Run on their image files")
    SELECTION = "selection", gettext_lazy("Choice among realisations")
    VALIDATION = "validation", gettext_lazy("Validation")
    IMPORT = "import", gettext_lazy("Imported predictions")


@dataclass(frozen=True)
class Look:
    kind: Kind
    predictor: Predictor
    threshold: float
    at: datetime
    by: User | None
    count: int = 1  # 0 for a test that was stopped before it scored anyone
    test: Evaluation | None = None


@dataclass(frozen=True)
class Looks:
    log: list[Look]  # newest first

    @property
    def count(self) -> int:
        return sum(one.count for one in self.log)

    @property
    def is_complete(self) -> bool:
        """The first release did not log the costs that were tried after a test."""
        return all(one.test.logs_thresholds for one in self.log if one.test and one.count)

    def of(self, predictor: Predictor) -> "Looks":
        return Looks([one for one in self.log if one.predictor.pk == predictor.pk])

    def in_words(self, predictor: Predictor | None = None) -> str:
        """The project's count, in the same words on every page, card and report."""
        counts = {"count": self.count, "own": self.of(predictor).count if predictor else 0}
        if predictor and self.count:
            said = ngettext(
                "%(count)d look at locked patients in this project, %(own)d with this model.",
                "%(count)d looks at locked patients in this project, %(own)d with this model.",
                self.count,
            )
        else:
            said = ngettext(
                "%(count)d look at locked patients in this project.",
                "%(count)d looks at locked patients in this project.",
                self.count,
            )
        gap = _("Other thresholds that were tried with an earlier version of oralsite were not recorded.")
        return said % counts if self.is_complete else f"{said % counts} {gap}"


def looks_at_locked(project: Project) -> Looks:
    log = [*_outside_tests(project), *_tests(project), *_cohorts(project), *selections_on_locked(project)]
    return Looks(sorted(log, key=lambda one: one.at, reverse=True))


def point_on_locked(predictor: Predictor) -> OperatingPoint:
    """The one in force at the test that scored the locked patients. A later one does not move that."""
    tests = Evaluation.objects.filter(experiment=predictor.pk)
    test = tests.exclude(results=None).last() or tests.first()
    return predictor.operating_point(test.created_at if test else None)


def record_threshold_look(
    predictor: Predictor, threshold: float, patients: Collection[int] | None, actor: User | None
) -> None:
    """Call this before showing figures of `patients`, or with None of all its patients, at `threshold`.

    It is a look only if the model has scored some of them as locked patients, and the threshold is new.
    """
    scored = _scored_as_locked(predictor)
    new = set().union(*scored.values()) - scored.get(round(threshold, DECIMALS), set())
    if new if patients is None else new.intersection(patients):
        _record(predictor, threshold, actor)


def record_files_look(predictor: Predictor, patients: Collection[int], actor: User | None) -> None:
    """The model scored files that show these locked patients. That is a look, unless a test scored them."""
    threshold = predictor.operating_point().threshold
    if set(patients).difference(*_scored_as_locked(predictor).values()):
        _record(predictor, threshold, actor)
    else:
        record_threshold_look(predictor, threshold, patients, actor)


def _record(predictor: Predictor, threshold: float, actor: User | None) -> None:
    row = {"predictor_id": predictor.pk, "threshold": round(threshold, DECIMALS)}
    # A page that is only shown again must not wait for the right to write.
    if ThresholdLook.objects.filter(**row).exists():
        return
    with transaction.atomic():
        # The constraint lets one of two simultaneous requests create it.
        look, is_new = ThresholdLook.objects.get_or_create(**row, defaults={"created_by": actor})
        if is_new:
            facts = {"kind": _kind_of(look).value, "threshold": look.threshold}
            audit.record(
                "locked.looked_at", project=predictor.project, actor=actor, target=predictor, **facts
            )


def selections_on_locked(project: Project) -> Iterator[Look]:
    """A search in the paper's way scores each realisation of a finalist on the locked patients."""
    for search in Search.objects.filter(project=project).select_related("created_by"):
        if not search.design.select_on_test:
            continue
        tried = search.trials.filter(stage=Stage.FINAL).values_list("candidate", flat=True)
        plans = [search.design.plan_of(Candidate.from_key(key)) for key in tried]
        for one in search.finalists.all():
            if count := plans.count(one.plan):
                yield Look(Kind.SELECTION, one, one.threshold, one.created_at, search.created_by, count)


def _outside_tests(project: Project) -> Iterator[Look]:
    for one in ThresholdLook.objects.filter(predictor__project=project).select_related(
        "predictor", "created_by"
    ):
        yield Look(_kind_of(one), one.predictor, one.threshold, one.created_at, one.created_by)


def _kind_of(look: ThresholdLook) -> Kind:
    predictor = look.predictor
    earlier = [one for one in _cohorts(predictor.project) if one.at < look.created_at]
    own = [one.threshold for one in earlier if one.predictor.pk == predictor.pk]
    if Evaluation.objects.filter(experiment=predictor.pk, created_at__lt=look.created_at).exists():
        own.append(point_on_locked(predictor).threshold)
    return (
        Kind.THRESHOLD if own and look.threshold not in {round(one, DECIMALS) for one in own} else Kind.FILES
    )


def _cohorts(project: Project) -> Iterator[Look]:
    """Validations and sheets that took in locked patients."""
    validations = Validation.objects.filter(predictor__project=project, locked_patients__gt=0)
    for one in validations.select_related("predictor", "created_by"):
        yield Look(Kind.VALIDATION, one.predictor, one.threshold, one.created_at, one.created_by)
    combined = CombinedCohort.objects.filter(combination__project=project, locked_patients__gt=0)
    for own in combined.select_related("combination", "created_by"):
        yield Look(Kind.VALIDATION, own.combination, own.threshold, own.created_at, own.created_by)
    sheets = ImportedModel.objects.filter(project=project, locked_patients__gt=0)
    for model in sheets.select_related("created_by"):
        yield Look(Kind.IMPORT, model, model.threshold, model.created_at, model.created_by)


def _scored_as_locked(predictor: Predictor) -> dict[float, set[int]]:
    """The patients of its tests, validations and sheet, by the threshold that each look was logged at."""
    found: dict[float, set[int]] = defaultdict(set)
    if tested := set(_locked_scores(predictor).values_list("sample__case__patient", flat=True)):
        found[round(point_on_locked(predictor).threshold, DECIMALS)] |= tested
    validated = ValidationScore.objects.filter(validation__predictor=predictor.pk, sample__locked=True)
    imported = ImportedPrediction.objects.filter(model=predictor.pk, locked=True)
    combined = CombinedCase.objects.filter(cohort__combination=predictor.pk, locked=True)
    for threshold, patient in (
        *combined.values_list("cohort__threshold", "case__patient"),
        *validated.values_list("validation__threshold", "sample__case__patient").distinct(),
        *imported.values_list("model__threshold", "case__patient"),
    ):
        found[round(threshold, DECIMALS)].add(patient)
    return found


def _tests(project: Project) -> Iterator[Look]:
    tests = Evaluation.objects.filter(experiment__project=project).order_by("pk")
    listed = list(tests.select_related("experiment", "job", "created_by"))
    counted = {one.pk for one in listed if one.results or (one.job and one.job.is_active)}
    for one in listed:
        model = one.experiment
        alone = not any(other.pk in counted for other in listed if other.experiment_id == model.pk)
        # It may have been stopped between storing its scores, which studies use, and its figures.
        if alone and _locked_scores(model).exists():
            counted.add(one.pk)
        threshold = point_on_locked(model).threshold
        yield Look(Kind.TEST, model, threshold, one.created_at, one.created_by, int(one.pk in counted), one)


def _locked_scores(predictor: Predictor) -> models.QuerySet[Prediction]:
    return Prediction.objects.filter(fit__experiment=predictor.pk, fit__fold=None, sample__locked=True)
