"""Refuse a field that is the answer in disguise: by its name, or by what it holds."""

from collections.abc import Hashable, Sequence

import numpy as np
import scipy
from django.utils.translation import gettext as _

from annotations.models import FieldKind
from annotations.services.fields import catalogue
from annotations.services.records.facts import Fact
from classifier.engine.stacking.stack import Diagnosis, Target
from classifier.engine.stacking.terms import Value
from classifier.metrics.arrays import Flags, Floats, Indices
from classifier.services.combining.parts import AT_THE_START
from oralsite.refusal import Refusal

GIVES_AWAY, SUSPECT = 0.95, 0.88  # balanced accuracies
GIVES_TIME_AWAY, SUSPECT_TIME = 0.9, 0.75  # correlations
# With fewer, values line up with the answers by chance.
CASES_FOR_EACH_VALUE = 5
FEWEST_FOR_A_CUT = 15  # on each side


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


def require_honest_values(
    fact: Fact, values: Sequence[Value], sources: Sequence[str], target: Target
) -> None:
    """What a built-in number or choice means is known, so only its blanks can give the answer away."""
    why, is_known = "", fact.built_in and fact.kind != FieldKind.TEXT
    if answer_told([str(one is None) for one in values], target) >= GIVES_AWAY:
        why = _(
            "Whether “%(name)s” is filled in gives the answer away. Fill it in for all cases, or leave it "
            "out."
        )
    elif is_known:
        return
    elif answer_told(values, target) >= GIVES_AWAY:
        why = _(
            "“%(name)s” gives the answer in nearly every case, so it is the answer in disguise. Leave it out."
        )
    elif time_told(values, target) >= GIVES_TIME_AWAY:
        why = _("“%(name)s” is the length of follow-up in disguise. Leave it out.")
    elif _are_alike(values, sources):
        why = _(
            "“%(name)s” repeats the source of the reference, which follows from the diagnosis. Leave it out."
        )
    if why:
        raise Refusal(why % {"name": fact.label})


def is_suspect(values: Sequence[Value], target: Target) -> bool:
    """Short of a refusal, and better than what is known beforehand usually is."""
    return answer_told(values, target) >= SUSPECT or time_told(values, target) >= SUSPECT_TIME


def answer_told(values: Sequence[Value], target: Target) -> float:
    """The balanced accuracy of the best rule on the values alone: by level, or by a cut of a number."""
    if isinstance(target, Diagnosis):
        answers = [target.positive]
    else:
        times = target.times
        answers = [times.event, times.event & (times.time <= target.horizon), times.event | times.competing]
    numbers, (levels, level) = _numbers(values), np.unique(list(map(str, values)), return_inverse=True)
    known, found = ~np.isnan(numbers), [0.5]
    for answer in answers:
        if CASES_FOR_EACH_VALUE * len(levels) <= len(values) and answer.any() and not answer.all():
            found.append(0.5 + np.abs(_surplus(level, answer)).sum() / 4)
        if fewest := min(answer[known].sum(), (~answer[known]).sum()):
            place = np.unique(numbers[known], return_inverse=True)[1]
            best = round(0.5 + np.abs(np.cumsum(_surplus(place, answer[known]))).max() / 2, 9)
            # The best of many cuts flatters an honest marker, so in few cases it is only suspect.
            is_sure = fewest >= FEWEST_FOR_A_CUT and best >= min(GIVES_AWAY + 1 / fewest, 1)
            found.append(best if is_sure else min(best, SUSPECT))
    return float(max(found))


def time_told(values: Sequence[Value], target: Target) -> float:
    """Spearman's correlation with the length of follow-up, without its sign."""
    numbers = _numbers(values)
    known = ~np.isnan(numbers)
    if isinstance(target, Diagnosis) or known.sum() < 2 * FEWEST_FOR_A_CUT:
        return 0
    ranks = [scipy.stats.rankdata(one[known]) for one in (numbers, target.times.time)]
    return abs(float(np.corrcoef(ranks)[0, 1])) if all(map(np.ptp, ranks)) else 0


def _numbers(values: Sequence[Value]) -> Floats:
    return np.array([None if isinstance(one, str) else one for one in values], dtype=float)


def _surplus(place: Indices, answer: Flags) -> Floats:
    """For each place, its share of the positives less its share of the negatives."""
    return np.bincount(place, np.where(answer, 1 / answer.sum(), -1 / (~answer).sum())).astype(float)


def _are_alike(first: Sequence[Hashable], second: Sequence[Hashable]) -> bool:
    """Whether each removes nearly all the errors in guessing the other: Goodman and Kruskal's lambda."""
    counts = scipy.stats.contingency.crosstab(list(map(str, first)), list(map(str, second))).count
    if min(counts.shape) < 2 or CASES_FOR_EACH_VALUE * max(counts.shape) > len(first):
        return False
    errors = (
        (len(first) - one.max(axis=1).sum(), len(first) - one.sum(axis=0).max()) for one in (counts, counts.T)
    )
    return all(knowing <= guessing / 10 for knowing, guessing in errors)
