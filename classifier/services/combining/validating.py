"""Test a finished combination on cases that it never saw, running its parts on those first."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.models import FollowUpVersion
from classifier.engine.stacking.nesting import Stacks
from classifier.models import Combination, CombinedCohort, Learnt, Part, Predictor, WhyUncombined
from classifier.services.combining.cases import Cases, rule_of
from classifier.services.combining.fitting import save_scores
from classifier.services.combining.parts import (
    ModelScores,
    declared_of,
    fact_of,
    field_value,
    terms_of,
    usable_facts,
)
from classifier.services.datasets.declarations import Declared
from classifier.services.evaluation.looks import Kind
from classifier.services.predictors.combined_cohort import learnt_by
from classifier.services.predictors.origins import provider_of
from classifier.services.validation.choosing import SiteCases, Wanted, needs_declaration
from classifier.services.validation.starting import free_cohort_name, start_validation
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue_whole, resume, start_when_ready
from oralsite.progress import Progress
from oralsite.projects import audit
from oralsite.projects.models import Site, User
from oralsite.refusal import Refusal


def runnable_parts(combination: Combination) -> list[Predictor]:
    models = (part.model for part in combination.parts.all() if part.model)
    return [one for one in models if provider_of(one).final_fit()]


def unseen_by_site(combination: Combination) -> dict[Site, SiteCases]:
    project, learnt = combination.project, learnt_by(combination)
    cases = Cases.of(project, project.cases.all(), with_locked=True)
    if rule := rule_of(combination):
        cases.follow(project, rule, None)
    unseen = Counter((row.site_id, row.locked) for row in cases.rows if row.case.patient_id not in learnt)
    totals = Counter(project.cases.values_list("patient__site", flat=True))
    sites = (site for site in project.sites.all() if totals[site.pk])
    return {site: SiteCases(unseen[site.pk, False], unseen[site.pk, True], totals[site.pk]) for site in sites}


@transaction.atomic
def validate_combination(
    *,
    combination: Combination,
    wanted: Wanted,
    version: FollowUpVersion | None = None,
    name: str = "",
    actor: User | None,
) -> CombinedCohort:
    """The same request on the same data gives the validation that there is, and so no second look."""
    if not combination.is_finished:
        raise Refusal(_("“%(name)s” has not finished training.") % {"name": combination})
    # Two requests at once take turns, so that the second finds the first one's.
    Predictor.objects.select_for_update().get(pk=combination.pk)
    cases, threshold = _cases(combination, wanted, version), combination.operating_point().threshold
    digest = _digest(combination, cases, threshold)
    if same := combination.cohorts.filter(sha256=digest, erased_patients=0).first():
        if not (same.finished_at or (same.job and same.job.is_active)):
            resume_cohort(cohort=same, actor=actor)
        return same
    sites = ", ".join(sorted({row.site.name for row in cases.rows}))
    name = " ".join(name.split()) or (sites if wanted.cases is None else _("Chosen cases"))
    job = enqueue_whole("validate-combination", project=combination.project, actor=actor)
    _run_parts(combination, cases, wanted, name, job)
    cohort = cases.save(
        combination,
        is_validation=True,
        name=free_cohort_name(combination.cohorts.values_list("name", flat=True), name),
        sha256=digest,
        threshold=threshold,
        follow_up_version=version.name if version else "",
        maybe_seen=any(
            one.model and declared_of(one.model) == Learnt.UNKNOWN for one in combination.parts.all()
        ),
        job=job,
        created_by=actor,
    )
    start_when_ready(job)
    by = {"project": combination.project, "actor": actor, "target": combination}
    audit.record("combination.validated", **by, cases=len(cases.rows))  # type: ignore[arg-type]
    if cohort.locked_patients:
        audit.record("locked.looked_at", **by, kind=Kind.VALIDATION.value, threshold=threshold)  # type: ignore[arg-type]
    return cohort


@transaction.atomic
def resume_cohort(*, cohort: CombinedCohort, actor: User | None) -> None:
    if cohort.job is None:
        raise Refusal(_("Only work that failed or was cancelled can be resumed."))
    resume(cohort.job)
    combination = cohort.combination
    audit.record("experiment.resumed", project=combination.project, actor=actor, target=combination)


def score_cohort(job: Job, progress: Progress) -> None:
    """It runs once the parts' own validations are done."""
    cohort = CombinedCohort.objects.get(job=job)
    if cohort.finished_at:
        return
    combination, parts = cohort.combination, list(cohort.combination.parts.all())
    cases = Cases(list(cohort.rows.select_related("case")))
    cases.left_out.update(cohort.left_out)
    for place, part in enumerate(parts):
        if part.model:
            _require_idle(part)
            scores = ModelScores.of(part.model)
            for row in cases.rows:
                row.values[place] = scores.fixed.get(row.case_id)
                row.unfamiliar |= row.case_id in scores.withheld
    cases.leave(WhyUncombined.NO_PART, lambda row: set(row.values) == {None})
    cohort.left_out, terms = dict(cases.left_out), terms_of(parts)
    scored = Stacks.from_json(combination.stored_stacks or {}).scored(
        terms, terms.columns([row.values for row in cases.rows])
    )
    with transaction.atomic():
        save_scores(job, cohort, cases.rows, scored)
        cohort.rows.filter(scored__isnull=True).delete()


def _cases(combination: Combination, wanted: Wanted, version: FollowUpVersion | None) -> Cases:
    project, parts = combination.project, list(combination.parts.all())
    chosen = project.cases.all() if wanted.cases is None else project.cases.filter(pk__in=wanted.cases)
    chosen = chosen.filter(patient__site__in=wanted.sites) if wanted.sites else chosen
    cases = Cases.of(project, chosen, with_locked=wanted.include_locked)
    learnt = learnt_by(combination).union(
        wanted.declared.patient_ids(project),
        *(ModelScores.of(one.model).learnt for one in parts if one.model),
    )
    cases.leave(WhyUncombined.LEARNT, lambda row: row.case.patient_id in learnt)
    if rule := rule_of(combination):
        cases.follow(project, rule, version)
    current = usable_facts(project)
    facts = [None if one.model else fact_of(one, current) for one in parts]
    for row in cases.rows:
        values = (fact and field_value(fact, row) for fact in facts)
        row.values = [
            value if _knows(part, value) else None for part, value in zip(parts, values, strict=True)
        ]
    if not any(one.model for one in parts):
        cases.leave(WhyUncombined.NO_PART, lambda row: set(row.values) == {None})
    if not cases.rows:
        raise Refusal(" ".join([_("None of these cases can validate this model."), *cases.in_words()]))
    return cases


def _knows(part: Part, value: object) -> bool:
    return not part.levels or value in dict(part.levels)


def _digest(combination: Combination, cases: Cases, threshold: float) -> str:
    """With the images and regions that the parts would be run on."""
    images = combination.project.images.filter(case__in=cases.ids).order_by("pk", "regions")
    pictures: Iterable[object] = images.values_list("sha256", "regions", "regions__version")
    rows = [(row.case_id, row.reference, row.days, row.event, row.died, row.values) for row in cases.rows]
    return hashlib.sha256(json.dumps([threshold, rows, list(pictures)], default=str).encode()).hexdigest()


def _run_parts(combination: Combination, cases: Cases, wanted: Wanted, name: str, job: Job) -> None:
    models = runnable_parts(combination)
    for model in models:
        if unscored := cases.ids - provider_of(model).scores("case").keys():
            declared = wanted.declared if needs_declaration(model) else Declared()
            own = replace(wanted, sites=(), cases=unscored, declared=declared)
            # One that can be run on none of them is lacking in them, and the results count that.
            with suppress(Refusal):
                start_validation(
                    predictor=model,
                    wanted=own,
                    name=name,
                    actor=job.created_by,
                    parent=job,
                    share=1 / len(models),
                )


def _require_idle(part: Part) -> None:
    if part.model and part.model.validations.filter(job__status__in=Job.ACTIVE).exists():
        raise Refusal(
            _("“%(name)s” is still being validated. Resume this when that has ended.") % {"name": part}
        )
