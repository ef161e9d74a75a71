"""The ratings table of a study, from its reads and from models' held-out predictions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from classifier.metrics import Folds
from classifier.models import Predictor
from classifier.plans.votes import is_positive
from classifier.services.predictors.origins import provider_of
from oralsite.projects.models import User
from raters.models import Ruling, Study, StudyCase, StudyRater
from raters.services.closing.visibility import visible_reads
from raters.services.design.comparison import count_models_tried, models_tried_when_named
from raters.stats import AIDED, UNAIDED, Call, Kind, Rating, RatingsTable, Unit

CALLS = (Call.NEGATIVE, Call.POSITIVE)


@dataclass(frozen=True)
class StudyRatings:
    """The table, and what it stands for. `entries` are in the order of its units."""

    table: RatingsTable
    entries: Sequence[StudyCase]
    raters: Mapping[str, StudyRater]
    models: Mapping[str, Predictor]
    thresholds: Mapping[str, float]


def threshold_in(study: Study, model: Predictor) -> float:
    frozen = study.threshold if model.pk == study.model_id else None
    return model.threshold if frozen is None else frozen


def study_ratings(
    study: Study,
    models: Sequence[Predictor] = (),
    *,
    viewer: User | None = None,
    among: Callable[[StudyCase], bool] | None = None,
    positive: Sequence[str] = (),
    miss_cost: float | None = None,
    without_exposed: bool = False,
    anonymous: bool = False,
) -> StudyRatings:
    """`positive` and `miss_cost` replace what was frozen. Practice and excluded cases are never in it."""
    reads = visible_reads(study, viewer)
    if without_exposed:
        reads = reads.filter(exposure="")
    entries = list(filter(among, study.cases.scored().select_related("image", "site", "case__patient")))
    keys = {entry.pk: str(entry.pk) for entry in entries}
    raters = list(study.raters.select_related("user"))
    if anonymous:
        # Enrolment is alphabetical, which would give the names away.
        raters.sort(
            key=lambda rater: str(rater.assignments.order_by("pk").values_list("pk", flat=True).first())
        )
    people = [
        _("Rater %(number)d") % {"number": n + 1} if anonymous else str(one) for n, one in enumerate(raters)
    ]
    names = _distinct(people + [model.name for model in models])
    name_of = {rater.pk: name for rater, name in zip(raters, names, strict=False)}
    model_named = dict(zip(names[len(raters) :], models, strict=True))
    thresholds = {
        name: provider_of(model).threshold_at(miss_cost) if miss_cost else threshold_in(study, model)
        for name, model in model_named.items()
    }

    number_of = dict(study.rounds.values_list("pk", "number"))
    columns = [f"assignment__{name}" for name in ("study_case", "rater", "round", "repeat")]
    answers = reads.order_by("pk").values_list(*columns, "aided", "grade", "seconds", "features")
    rows = [
        Rating(
            keys[entry],
            name_of[rater],
            grade or None,
            None,
            number_of[pk],
            AIDED if aided else UNAIDED,
            repeat,
            seconds,
            ticks,
        )
        for entry, rater, pk, repeat, aided, grade, seconds, ticks in answers
        if entry in keys
    ]
    unit_ids = [(keys[entry.pk], entry.unit_id) for entry in entries]
    folds = {}
    for name, model in model_named.items():
        scores, fits = provider_of(model).scores(study.unit), provider_of(model).folds(study.unit)
        folds[name] = Folds.of(fits.get(unit) for _key, unit in unit_ids)
        rows += [
            Rating(key, name, CALLS[is_positive(score, thresholds[name])], score)
            for key, unit in unit_ids
            if (score := scores.get(unit)) is not None
        ]
    kinds = dict.fromkeys(name_of.values(), Kind.HUMAN) | dict.fromkeys(model_named, Kind.MODEL)
    table = RatingsTable(
        _units(study, entries),
        kinds,
        rows,
        study.scale,
        positive or study.positive,
        study.checklist,
        folds=folds,
        tried=_tried(study, model_named),
    )
    return StudyRatings(table, entries, dict(zip(names, raters, strict=False)), model_named, thresholds)


def _tried(study: Study, models: Mapping[str, Predictor]) -> dict[str, int]:
    """The study's own model was chosen among those there were when it was named, and any other among all."""
    others = any(model.pk != study.model_id for model in models.values())
    now = count_models_tried(study) if others else 1
    return {
        name: models_tried_when_named(study) if one.pk == study.model_id else now
        for name, one in models.items()
    }


def _units(study: Study, entries: list[StudyCase]) -> list[Unit]:
    latest = study.consensuses.first()
    consensus = dict(latest.grades.values_list("study_case", "grade")) if latest else {}
    rulings = dict(Ruling.objects.filter(study_case__study=study).values_list("study_case", "grade"))
    references: dict[str, str | Call] = {
        grade: grade if study.references_are_grades else Call(grade in study.reference_positive)
        for grade in study.reference_scale
    }
    # Numbers, not codes: two sites may use the same pseudonym for different patients.
    return [
        Unit(
            key=str(entry.pk),
            case=str(entry.case_id),
            patient=str(entry.patient_number),
            site=entry.site.name,
            reference=references.get(entry.reference),
            reference_version=entry.reference_version or None,
            consensus=consensus.get(entry.pk),
            ruling=rulings.get(entry.pk) or None,
        )
        for entry in entries
    ]


def _distinct(names: Sequence[str]) -> list[str]:
    """The table knows raters by name, so namesakes are numbered."""
    distinct: list[str] = []
    for name in names:
        candidate, number = name, 1
        while candidate in distinct:
            number += 1
            candidate = f"{name} ({number})"
        distinct.append(candidate)
    return distinct
