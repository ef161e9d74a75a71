"""The reads that a study calls for. Missing reads are these, less those that were made, wherever they show.

A rater owes each case that they were given, in every round and under every condition that the design has for
it, whether or not that round was reached. Withdrawing cancels only what others took over in a split. A read
that nobody asked for, such as any by a rater who is not enrolled, is due by having been made. Practice and
excluded cases are never due.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db.models import Q

from raters.models import Aid, Assignment, Study, StudyRater
from raters.models.reads import steps_in
from raters.services.design.allocation import repeats_among

Showings = dict[tuple[int, int, int], set[bool]]  # by round, entry and repeat: the conditions that were read


class DueRead(NamedTuple):
    """`entry` is None for a hidden repeat of a round that is not assigned yet, whose case is not drawn."""

    rater: int
    round: int
    entry: int | None
    repeat: int
    aided: bool
    made: bool


def reads_due(study: Study, raters: Sequence[StudyRater]) -> list[DueRead]:
    scored = {pk: score is not None for pk, score in study.cases.scored().values_list("pk", "aid_score")}
    rounds = list(study.rounds.filter(number__gt=0).values_list("pk", "number", "aid"))
    number_of, aids = (
        {pk: number for pk, number, _aid in rounds},
        {number: aid for _pk, number, aid in rounds},
    )
    given: dict[int, Showings] = defaultdict(lambda: defaultdict(set))
    assigned = Assignment.objects.filter(rater__in=raters, round__in=number_of).order_by()
    for rater, pk, entry, repeat, aided in assigned.values_list(
        "rater", "round", "study_case", "repeat", "reads__aided"
    ):
        made = given[rater][number_of[pk], entry, repeat]
        if aided is not None:
            made.add(aided)
    taken_over = _taken_over(study) if any(one.withdrawn_at for one in raters) else set()
    found: list[DueRead] = []
    for one in raters:
        own = {entry for _number, entry, _repeat in given[one.pk] if entry in scored and one.user_id}
        owed = {entry: scored[entry] for entry in own if (one.pk, entry) not in taken_over}
        showings = {key: made for key, made in given[one.pk].items() if key[1] in scored}
        found += _of_cases(one.pk, showings, owed, aids)
        begun = {number for number, _entry, _repeat in given[one.pk]}
        found += [
            DueRead(one.pk, number, None, place + 1, aided=False, made=False)
            for number, aid in aids.items()
            if aid == Aid.NONE and number > 1 and number not in begun
            for place in range(repeats_among(len(owed), study.repeats))
        ]
    return found


def _of_cases(
    rater: int, showings: Showings, owed: dict[int, bool], aids: dict[int, str]
) -> Iterator[DueRead]:
    """`owed` says of each case whether the model has scored it."""
    ahead: Showings = {
        (number, entry, 0): set()
        for number, aid in aids.items()
        if number > 1
        for entry, is_scored in owed.items()
        if is_scored or aid != Aid.ALONGSIDE
    }
    for (number, entry, repeat), made in (ahead | showings).items():
        asked = steps_in(aids[number], scored=owed[entry]) if entry in owed else []
        for aided in (False, True):
            if aided in made or aided in asked:
                yield DueRead(rater, number, entry, repeat, aided, aided in made)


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
