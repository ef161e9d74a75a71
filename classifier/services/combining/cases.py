"""Which cases a combination is fitted or tested on, frozen with their answers."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.models import Case, FollowUpVersion
from annotations.services.follow_up.at_risk import Endpoint, NotAtRisk, RiskRule, outcomes_of
from classifier.engine.stacking.stack import Diagnosis, Risk, Target
from classifier.metrics.survival.times import Times
from classifier.models import Combination, CombinedCase, CombinedCohort, WhyUncombined
from classifier.services.datasets.locks import link_numbers, locked_patients
from oralsite.projects.models import Project


@dataclass
class Cases:
    """Nothing of it is saved yet. Each case that leaves is counted under the first reason that it meets."""

    rows: list[CombinedCase]
    left_out: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, project: Project, cases: QuerySet[Case], *, with_locked: bool = False) -> "Cases":
        links, locked = link_numbers(project), locked_patients(project)
        found = cls(
            [
                CombinedCase(
                    case=case,
                    site=case.patient.site,
                    link=links.get(case.patient_id),
                    locked=case.patient_id in locked,
                    age=case.patient.age,
                    sex=case.patient.sex,
                    reference=case.reference,
                    reference_version=case.reference_version,
                )
                for case in cases.select_related("patient__site").order_by("pk")
            ]
        )
        found.leave(WhyUncombined.EXCLUDED, lambda row: bool(row.case.exclusion_reason))
        found.leave(WhyUncombined.LOCKED, lambda row: row.locked and not with_locked)
        return found

    @property
    def ids(self) -> set[int]:
        return {row.case_id for row in self.rows}

    def leave(self, why: str, applies: Callable[[CombinedCase], bool]) -> None:
        kept = [row for row in self.rows if not applies(row)]
        self.left_out += Counter({str(why): len(self.rows) - len(kept)})
        self.rows = kept

    def follow(self, project: Project, rule: RiskRule, version: FollowUpVersion | None) -> None:
        """Those not at risk leave. Those without follow-up stay, and have no `days`."""
        references = {row.case_id: row.reference for row in self.rows}
        found = outcomes_of(project, references, rule, at=version.at if version else None)
        for why in (NotAtRisk.CARCINOMA, NotAtRisk.EARLY):
            self.leave(why, lambda row, why=why: found.left_out.get(row.case_id) == why)  # type: ignore[misc]
        for row in self.rows:
            if one := found.at_risk.get(row.case_id):
                row.days, row.event, row.died, row.treatment = one.days, one.event, one.died, one.treatment

    def in_words(self) -> list[str]:
        return left_out_in_words(CombinedCohort(left_out=self.left_out))

    def save(self, combination: Combination, **facts: Any) -> CombinedCohort:
        locked = {row.case.patient_id for row in self.rows if row.locked}
        cohort = combination.cohorts.create(
            left_out=dict(self.left_out), locked_patients=len(locked), **facts
        )
        for row in self.rows:
            row.cohort = cohort
        CombinedCase.objects.bulk_create(self.rows, batch_size=500)
        return cohort


def left_out_in_words(cohort: CombinedCohort) -> list[str]:
    reasons = "; ".join(f"{why} ({count})" for why, count in cohort.omissions)
    return [_("Cases left out: %(reasons)s.") % {"reasons": reasons}] if reasons else []


def rule_as_json(rule: RiskRule) -> dict[str, Any]:
    return asdict(rule) | {"carcinoma": list(rule.carcinoma), "endpoint": str(rule.endpoint)}


def rule_of(combination: Combination) -> RiskRule | None:
    if not (stored := combination.risk_rule):
        return None
    return RiskRule(tuple(stored["carcinoma"]), stored["window_months"], Endpoint(stored["endpoint"]))


def target_of(combination: Combination, rows: Sequence[CombinedCase]) -> Target:
    """Each row has an answer."""
    if horizon := combination.horizon_days:
        return Risk(
            Times.of(*([getattr(row, one) for row in rows] for one in ("days", "event", "died"))), horizon
        )
    return Diagnosis(np.array([row.reference in combination.positive for row in rows], dtype=bool))
