"""Refuse a field that is the answer in disguise: by its name, or by what it holds."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
import scipy
from django.utils.translation import gettext as _

from annotations.models import FieldKind
from annotations.services.fields import catalogue
from annotations.services.records.facts import Fact
from classifier.engine.stacking.stack import Diagnosis, Target
from classifier.engine.stacking.terms import Value
from classifier.services.combining.parts import AT_THE_START
from oralsite.refusal import Refusal

GIVES_AWAY = 0.9  # the share of a guess's errors that knowing the value removes
CASES_FOR_EACH_VALUE = 5  # with fewer, values line up with the answers by chance
SAME_ORDER = 0.98  # Spearman's correlation


def is_answer_by_name(fact: Fact, *, for_risk: bool) -> bool:
    if for_risk:
        return catalogue.gives_outcome_away(fact)
    return catalogue.gives_answer_away(fact) or (fact.built_in and fact.name in AT_THE_START)


def require_honest_name(fact: Fact, *, for_risk: bool) -> None:
    if is_answer_by_name(fact, for_risk=for_risk):
        said = (
            _(
                "“%(name)s” tells what became of the case, which is what the model is to predict. Leave it "
                "out."
            )
            if for_risk
            else _("“%(name)s” tells the diagnosis, or follows from it. Leave it out.")
        )
        raise Refusal(said % {"name": fact.label})


def require_honest_values(fact: Fact, values: Sequence[Value], target: Target) -> None:
    """What a built-in number or choice means is known, so only its blanks can give the answer away."""
    named, answers = {"name": fact.label}, _answers(target)
    if any(_settles([one is None for one in values], each) for each in answers):
        raise Refusal(
            _(
                "Whether “%(name)s” is filled in gives the answer away. Fill it in for all cases, or leave "
                "it out."
            )
            % named
        )
    if fact.built_in and fact.kind != FieldKind.TEXT:
        return
    if any(_settles(values, each) for each in answers):
        raise Refusal(
            _(
                "“%(name)s” gives the answer in nearly every case, so it is the answer in disguise. Leave it "
                "out."
            )
            % named
        )
    if fact.kind == FieldKind.NUMBER and not isinstance(target, Diagnosis):
        numbers = np.array(values, dtype=float)
        known = ~np.isnan(numbers)
        ranks = [scipy.stats.rankdata(one[known]) for one in (numbers, target.times.time)]
        if (
            known.sum() > CASES_FOR_EACH_VALUE
            and np.ptp(ranks[1])
            and abs(np.corrcoef(ranks)[0, 1]) >= SAME_ORDER
        ):
            raise Refusal(_("“%(name)s” is the length of follow-up in disguise. Leave it out.") % named)


def _answers(target: Target) -> list[Sequence[Hashable]]:
    if isinstance(target, Diagnosis):
        return [target.positive.tolist()]
    times = target.times
    flags = (times.event, times.event & (times.time <= target.horizon), times.event | times.competing)
    return [one.tolist() for one in flags]


def _settles(values: Sequence[Hashable], answers: Sequence[Hashable]) -> bool:
    """By Goodman and Kruskal's lambda."""
    by_value = defaultdict[Hashable, Counter[Hashable]](Counter)
    for value, answer in zip(values, answers, strict=True):
        by_value[value][answer] += 1
    guessing = len(answers) - max(Counter(answers).values())
    knowing = len(answers) - sum(max(one.values()) for one in by_value.values())
    is_coarse = len(by_value) * CASES_FOR_EACH_VALUE <= len(answers)
    return is_coarse and guessing > 0 and knowing <= (1 - GIVES_AWAY) * guessing + 1e-9
