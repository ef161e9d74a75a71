"""From recorded follow-up to outcomes: the one rule for who is at risk, and for what."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from django.db import models
from django.utils.translation import gettext_lazy as _

from annotations.models import FollowUp
from annotations.sheets.follow_up.course import DAYS_PER_MONTH
from annotations.sheets.text import words
from oralsite.projects.models import Project

CARCINOMA = re.compile(r"\b(carcinomas?|cancer|o?scc|cec|cce|malignant|maligno|invasive)\b")
NOT_YET = re.compile(r"\b(in situ|no|non|not|nao|sem|without|pre|potentially|potencialmente)\b")


class Endpoint(models.TextChoices):
    TRANSFORMATION = "transformation", _("Transformation")
    RECURRENCE = "recurrence", _("Recurrence or transformation")


class NotAtRisk(models.TextChoices):
    NO_FOLLOW_UP = "no_follow_up", _("No follow-up")
    CARCINOMA = "carcinoma", _("Carcinoma at the start")
    EARLY = "early", _("Transformation within the window")


@dataclass(frozen=True)
class RiskRule:
    """A transformation within the window was most likely there at the start, and missed by the biopsy."""

    carcinoma: tuple[str, ...]
    window_months: float = 6
    endpoint: Endpoint = Endpoint.TRANSFORMATION


@dataclass(frozen=True)
class Outcome:
    """The days to the endpoint, or else to death, or else to the last contact."""

    days: float
    event: bool
    died: bool
    treatment: str


@dataclass(frozen=True)
class Outcomes:
    """Each by the case's id. A case is in one of the two."""

    at_risk: dict[int, Outcome]
    left_out: dict[int, NotAtRisk]


def carcinoma_among(scale: Iterable[str]) -> tuple[str, ...]:
    """The grades whose names say so. It is a proposal, which each form shows and lets the user change."""
    return tuple(one for one in scale if CARCINOMA.search(words(one)) and not NOT_YET.search(words(one)))


def outcomes_of(
    project: Project, references: Mapping[int, str], rule: RiskRule, *, at: datetime | None
) -> Outcomes:
    """For the cases whose references are given, from their follow-up as it stood `at` a time, or else now."""
    recorded = {one.case_id: one for one in FollowUp.objects.filter(case__project=project).as_of(at)}
    found = {case: outcome_of(recorded.get(case), reference, rule) for case, reference in references.items()}
    return Outcomes(
        {case: one for case, one in found.items() if isinstance(one, Outcome)},
        {case: one for case, one in found.items() if isinstance(one, NotAtRisk)},
    )


def outcome_of(follow_up: FollowUp | None, reference: str, rule: RiskRule) -> Outcome | NotAtRisk:
    if reference in rule.carcinoma or (follow_up and follow_up.transformation == 0):
        return NotAtRisk.CARCINOMA
    if follow_up is None or follow_up.days is None:
        return NotAtRisk.NO_FOLLOW_UP
    # Six calendar months are 181 to 184 days, so the window is compared to a tenth of a month.
    months = follow_up.transformation and round(follow_up.transformation / DAYS_PER_MONTH, 1)
    if months is not None and rule.window_months and months <= rule.window_months:
        return NotAtRisk.EARLY
    recurrence = follow_up.recurrence if rule.endpoint == Endpoint.RECURRENCE else None
    if events := [day for day in (follow_up.transformation, recurrence) if day is not None]:
        return Outcome(min(events), True, False, follow_up.treatment)
    died = follow_up.death is not None
    return Outcome(
        follow_up.days if follow_up.death is None else follow_up.death, False, died, follow_up.treatment
    )
