"""Freeze what a combination learns from, and queue its fitting. A refusal leaves nothing behind."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.services.follow_up.at_risk import Endpoint, RiskRule, carcinoma_among
from annotations.services.records.facts import Fact
from classifier.engine.stacking.stack import Diagnosis, Target
from classifier.metrics.clusters import Clusters
from classifier.metrics.survival.usefulness import risk_among
from classifier.models import Combination, Learnt, Origin, Part, Predictor, Unit, WhyUncombined
from classifier.plans.domain import Domain
from classifier.plans.splitting.protocols import KFold
from classifier.plans.splitting.splits import Cohort, LabelledSample
from classifier.services.combining.cases import Cases, rule_as_json, target_of
from classifier.services.combining.disguise import require_honest_name, require_honest_values
from classifier.services.combining.parts import ModelScores, facts_named, field_part, field_value, model_part
from classifier.services.combining.requests import Request
from classifier.services.predictors.origins import provider_of
from classifier.services.training.names import free_name
from oralsite.jobs.services import enqueue
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal

FOLDS = 5
SEED = 0
MOST_PARTS = 20
LONGEST_HORIZON = 50  # years


def start_combination(*, project: Project, request: Request, actor: User | None) -> Combination:
    models, facts = _parts_asked(project, request)
    combination = _unsaved(project, request, models)
    with transaction.atomic():
        # First, since it locks the project: no case is then merged between the reading and the write.
        wanted = request.name.strip() or " + ".join([*map(str, models), *(one.label for one in facts)])
        combination.name = free_name(project, wanted)
        cases = _answered_cases(combination, request)
        parts = _give_values(combination, cases, models, facts)
        combination.threshold = _prevalence(target_of(combination, cases.rows), cases)
        combination.created_by = actor
        combination.save()
        for part in parts:
            part.combination = combination
        Part.objects.bulk_create(parts)
        cases.save(
            combination,
            is_validation=False,
            threshold=combination.threshold,
            follow_up_version=request.version.name if request.version else "",
            maybe_seen=any(part.learnt_from == Learnt.UNKNOWN for part in parts),
            job=enqueue("combine", project=project, actor=actor),
            created_by=actor,
        )
        learnt = {one for model in models if (seen := provider_of(model).seen()) for one in seen.patients}
        combination.other_patients.set(learnt - {row.case.patient_id for row in cases.rows})
        audit.record("combination.started", project=project, actor=actor, target=combination)
    return combination


def _parts_asked(project: Project, request: Request) -> tuple[list[Predictor], list[Fact]]:
    """A combination stands for its own parts, since its scores could not be nested."""
    models, names = dict[int, Predictor](), list(request.fields)
    for one in request.models:
        if not one.is_finished:
            raise Refusal(_("“%(name)s” has not finished training.") % {"name": one})
        parts = list(one.combination.parts.all()) if one.origin == Origin.COMBINED else [Part(model=one)]
        models |= {part.model.pk: part.model for part in parts if part.model}
        names += [part.field for part in parts if part.field]
    facts = facts_named(project, names)
    if not 0 < len(models) + len(facts) <= MOST_PARTS:
        raise Refusal(_("Choose from 1 to %(most)d models and fields to combine.") % {"most": MOST_PARTS})
    for fact in facts:
        require_honest_name(fact, for_risk=request.horizon_years is not None)
    return list(models.values()), facts


def _unsaved(project: Project, request: Request, models: Sequence[Predictor]) -> Combination:
    kinds = sorted({kind for one in models for kind in one.domain["kinds"]})
    combination = Combination(
        project=project,
        origin=Origin.COMBINED,
        unit=Unit.CASE,
        scale=project.scale,
        positive=project.positive,
        domain=asdict(Domain(kinds, [], [])),
    )
    if (years := request.horizon_years) is None:
        return combination
    if not 0 < years <= LONGEST_HORIZON:
        raise Refusal(_("Give a horizon above 0 and up to %(most)d years.") % {"most": LONGEST_HORIZON})
    rule = _rule(project, request)
    combination.horizon_years, combination.risk_rule = years, rule_as_json(rule)
    combination.scale = [one % {"years": years} for one in _outcomes(rule.endpoint, 1 if years == 1 else 2)]
    combination.positive = combination.scale[1:]
    return combination


def _rule(project: Project, request: Request) -> RiskRule:
    rule = request.rule or RiskRule(carcinoma_among(project.scale))
    if unknown := [one for one in rule.carcinoma if one not in project.scale]:
        raise Refusal(
            _("“%(grade)s” is not on the scale (%(scale)s).")
            % {"grade": unknown[0], "scale": ", ".join(project.scale)}
        )
    if not 0 <= rule.window_months < 12 * (request.horizon_years or 0):
        raise Refusal(_("The window must be from 0 months, and end before the horizon."))
    return rule


def _outcomes(endpoint: Endpoint, count: int) -> Iterator[str]:
    if endpoint == Endpoint.RECURRENCE:
        yield ngettext("no recurrence within %(years)g year", "no recurrence within %(years)g years", count)
        yield ngettext("recurrence within %(years)g year", "recurrence within %(years)g years", count)
    else:
        yield ngettext(
            "no transformation within %(years)g year", "no transformation within %(years)g years", count
        )
        yield ngettext("transformation within %(years)g year", "transformation within %(years)g years", count)


def _answered_cases(combination: Combination, request: Request) -> Cases:
    project = combination.project
    chosen = project.cases.filter(patient__site__in=request.sites) if request.sites else project.cases.all()
    cases = Cases.of(project, chosen)
    if combination.horizon_years:
        cases.follow(project, _rule(project, request), request.version)
        cases.leave(WhyUncombined.NO_FOLLOW_UP, lambda row: row.days is None)
    else:
        cases.leave(WhyUncombined.NO_REFERENCE, lambda row: not row.reference)
    _require_enough(combination, cases)
    return cases


def _give_values(
    combination: Combination, cases: Cases, models: Sequence[Predictor], facts: Sequence[Fact]
) -> list[Part]:
    """Each row gets its values and its fold. Those of a part that is refitted are left to the job."""
    scores = [ModelScores.of(model, cases.ids) for model in models]
    for model, own in zip(models, scores, strict=True):
        if not any(map(own.covers, cases.ids)):
            raise Refusal(
                _(
                    "“%(name)s” has no score for any of these cases, and cannot be refitted on them. "
                    "Validate it on them, or train a copy."
                )
                % {"name": model}
            )
        cases.leave(WhyUncombined.LEARNT, lambda row, own=own: row.case.patient_id in own.learnt)  # type: ignore[misc]
    _require_enough(combination, cases)
    for row in cases.rows:
        row.values = [own.fixed.get(row.case_id) for own in scores] + [field_value(one, row) for one in facts]
        row.unfamiliar = any(row.case_id in own.withheld for own in scores)
    parts, target = list(map(model_part, models, scores)), target_of(combination, cases.rows)
    for place, fact in enumerate(facts, start=len(models)):
        values = [row.values[place] for row in cases.rows]
        parts.append(field_part(fact, values))
        require_honest_values(fact, values, [row.case.reference_source for row in cases.rows], target)
    refitted = set[int]().union(*(own.refitted for own in scores))
    cases.leave(WhyUncombined.NO_PART, lambda row: row.case_id not in refitted and set(row.values) == {None})
    _require_enough(combination, cases)
    _deal_folds(cases, target_of(combination, cases.rows))
    return parts


def _sides(target: Target) -> tuple[np.ndarray, np.ndarray]:
    """Who is known to be positive, and who negative."""
    if isinstance(target, Diagnosis):
        return target.positive, ~target.positive
    early = target.times.event & (target.times.time <= target.horizon)
    return early, ~early & (target.times.time >= target.horizon)


def _require_enough(combination: Combination, cases: Cases) -> None:
    persons = np.array([row.person for row in cases.rows])
    positive, negative = (len(set(persons[side])) for side in _sides(target_of(combination, cases.rows)))
    if min(positive, negative) >= FOLDS:
        return
    said = (
        _(
            "A model of risk needs %(least)d patients with the event by the horizon, and %(least)d who were "
            "followed that long without it. There are %(positive)d and %(negative)d. Add follow-up, or "
            "choose "
            "another horizon."
        )
        if combination.horizon_years
        else _(
            "A combination needs %(least)d positive and %(least)d negative patients. There are %(positive)d "
            "and %(negative)d."
        )
    ) % {"least": FOLDS, "positive": positive, "negative": negative}
    raise Refusal(" ".join([said, *cases.in_words()]))


def _deal_folds(cases: Cases, target: Target) -> None:
    """Evenly by site and by answer. For a risk, later events and early ends are spread too."""
    positive, negative = _sides(target)
    strata = np.where(positive, "positive", np.where(negative, "negative", "unknown"))
    if not isinstance(target, Diagnosis):
        strata = np.where(target.times.event & ~positive, "later", strata)
    cohort = Cohort(
        (
            LabelledSample(row.case.patient_id, bool(side), row.site.name, str(stratum), row.link)
            for row, side, stratum in zip(cases.rows, positive, strata, strict=True)
        ),
        sides_suffice=True,
    )
    folds = {patient: fold.number for fold in cohort.split(KFold(FOLDS), SEED) for patient in fold.test}
    for row in cases.rows:
        row.fold = folds[row.case.patient_id]


def _prevalence(target: Target, cases: Cases) -> float:
    if isinstance(target, Diagnosis):
        return float(target.positive.mean())
    clusters = Clusters.of([row.person for row in cases.rows])
    return risk_among(np.ones(len(cases.rows), dtype=bool), target.times, clusters, target.horizon).numbers[0]
