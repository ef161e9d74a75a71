"""The reads that a study calls for, and lacks. Every count of missing reads comes from here.

A rater owes each case that they were given, in every round and under every condition that the design has for
it, whether or not that round was reached. Withdrawing cancels only what others took over in a split. A read
that nobody asked for, such as any by a rater who is not enrolled, is due by having been made. Practice and
excluded cases are never due. So the reads due are those made and those missing.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from raters.models import Aid, Assignment, Read, Round, Study, StudyRater
from raters.models.reads import steps_in
from raters.services.design.allocation import repeats_among


class MissingRead(NamedTuple):
    """`entry` is None for a hidden repeat of a round that is not assigned yet, whose case is not drawn.

    It is no longer `offered` if the answer that follows it was imported.
    """

    rater: int
    round: int
    entry: int | None
    repeat: int
    aided: bool
    offered: bool = True


def count_reads(reads: QuerySet[Read]) -> Counter[tuple[int, int]]:
    """By rater and round."""
    rows = reads.values_list("assignment__rater", "assignment__round__number").annotate(count=Count("pk"))
    return Counter({(rater, number): count for rater, number, count in rows})


def missing_reads(study: Study, raters: Sequence[StudyRater]) -> list[MissingRead]:
    enrolled = [one for one in raters if one.user_id]
    given = Assignment.objects.filter(
        rater__in=enrolled, study_case__practice=False, study_case__exclusion_reason=""
    ).order_by()
    taken_over = _taken_over(study) if any(one.withdrawn_at for one in enrolled) else set()
    found = []
    for one in study.rounds.filter(number__gt=0):
        ahead = [read for read in _not_assigned(given, one) if (read.rater, read.entry) not in taken_over]
        found += [read for read in _unread(given, one) if (read.rater, read.entry) not in taken_over]
        found += [*ahead, *_repeats_ahead(study, one, ahead)]
    return found


def _unread(given: QuerySet[Assignment], planned: Round) -> Iterator[MissingRead]:
    for scored, aided in _steps(planned):
        made = Read.objects.filter(assignment=OuterRef("pk"), aided=aided)
        unread = given.filter(~Exists(made), scored, round=planned)
        for rater, entry, repeat, done in unread.values_list("rater", "study_case", "repeat", "done"):
            yield MissingRead(rater, planned.number, entry, repeat, aided, not done)


def _not_assigned(given: QuerySet[Assignment], planned: Round) -> Iterator[MissingRead]:
    """Later rounds are assigned only when a rater reaches them."""
    if planned.number == 1:
        return
    there = planned.assignments.filter(rater=OuterRef("rater"), study_case=OuterRef("study_case"), repeat=0)
    for scored, aided in _steps(planned):
        if aided or planned.aid != Aid.ALONGSIDE:
            ahead = given.filter(~Exists(there), scored).values_list("rater", "study_case").distinct()
            yield from (MissingRead(rater, planned.number, entry, 0, aided) for rater, entry in ahead)


def _repeats_ahead(study: Study, planned: Round, ahead: list[MissingRead]) -> Iterator[MissingRead]:
    """They are drawn with a rater's first list of an unaided round."""
    if study.repeats and ahead and planned.aid == Aid.NONE:
        begun = set(planned.assignments.order_by().values_list("rater", flat=True).distinct())
        for rater, cases in Counter(one.rater for one in ahead if one.rater not in begun).items():
            for place in range(repeats_among(cases, study.repeats)):
                yield MissingRead(rater, planned.number, None, place + 1, aided=False)


def _steps(planned: Round) -> Iterator[tuple[Q, bool]]:
    """Each condition that the round asks for, after the cases that it asks it of."""
    for aided in (False, True):
        with_score, without = (aided in steps_in(planned.aid, scored=one) for one in (True, False))
        if with_score or without:
            yield Q() if with_score and without else Q(study_case__aid_score__isnull=without), aided


def _taken_over(study: Study) -> set[tuple[int, int]]:
    """Each withdrawn rater and unread case that has its raters without them. The last to leave stay owing."""
    if not study.raters_per_case:
        return set()
    first = Assignment.objects.filter(round__study=study, round__number=1, repeat=0)
    held = first.filter(Q(rater__withdrawn_at=None) | Q(reads__isnull=False)).order_by()
    holders = Counter(entry for _rater, entry in held.values_list("rater", "study_case").distinct())
    left = first.exclude(rater__withdrawn_at=None).filter(reads=None).order_by("-rater__withdrawn_at")
    found = set()
    for rater, entry in left.values_list("rater", "study_case"):
        holders[entry] += 1
        if holders[entry] > study.raters_per_case:
            found.add((rater, entry))
    return found
