"""Reads due, made and missing: in all, by round and by rater."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from raters.analysis.history.reading import Alike, of_analysed_cases
from raters.analysis.study import Analysis
from raters.models import Read
from raters.services.reading.due import count_reads, missing_reads


@dataclass(frozen=True)
class ReadCount:
    """`imported` are among those `made`."""

    due: int
    made: int
    imported: int
    missing: int


@dataclass(frozen=True)
class ReadCounts:
    """`by_rater` goes by the names that the results use."""

    total: ReadCount
    of_withdrawn: ReadCount
    by_round: dict[int, ReadCount]
    by_rater: dict[str, ReadCount]


def read_counts(analysis: Analysis, made: Sequence[Alike]) -> ReadCounts:
    study, raters = analysis.study, analysis.ratings.raters
    shown: set[int | None] = {entry.pk for entry in analysis.ratings.entries}
    if len(shown) == study.cases.scored().count():
        shown.add(None)  # hidden repeats that were never drawn belong to no subgroup
    read: Counter[tuple[int, int]] = Counter()
    imported: Counter[tuple[int, int]] = Counter()
    for one in made:
        read[one.rater, one.round] += one.reads
        imported[one.rater, one.round] += one.reads * bool(one.read_import)
    due = Counter(one[:2] for one in missing_reads(study, list(raters.values())) if one.entry in shown)
    # In an interim look, what was read since is due too, and still missing.
    due += (
        count_reads(Read.objects.filter(of_analysed_cases(analysis), assignment__round__study=study))
        if study.is_open
        else read
    )

    def count(wanted: Callable[[tuple[int, int]], bool]) -> ReadCount:
        owed, given, taken = (
            sum(n for key, n in one.items() if wanted(key)) for one in (due, read, imported)
        )
        return ReadCount(owed, given, taken, owed - given)

    def where(place: int, *values: int) -> ReadCount:
        return count(lambda key: key[place] in values)

    numbers = study.rounds.filter(number__gt=0).values_list("number", flat=True)
    return ReadCounts(
        total=count(lambda _key: True),
        of_withdrawn=where(0, *(one.pk for one in raters.values() if one.withdrawn_at)),
        by_round={number: where(1, number) for number in numbers},
        by_rater={name: where(0, one.pk) for name, one in raters.items()},
    )
