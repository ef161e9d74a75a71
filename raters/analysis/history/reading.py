"""Under what conditions each read was made."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from raters.analysis.study import Analysis
from raters.models import ReadImport
from raters.models.panel import PRACTICE_ROUND
from raters.services.closing.visibility import visible_reads


class MadeRead(NamedTuple):
    rater: int
    round: int
    entry: int
    repeat: int
    aided: bool
    grade: str
    exposure: str
    threshold: float | None
    read_import: int | None


@dataclass(frozen=True)
class ReadsHere:
    """Each is `blind`, or `by_unblinded` raters, or else of a case that its rater `knew`.

    `after_access` counts those made once their rater could see other raters' answers.
    """

    reads: int
    raters: int
    blind: int
    by_unblinded: int
    knew: int
    after_access: int
    repeats: int
    aided_by_threshold: list[tuple[float | None, int]]


@dataclass(frozen=True)
class ImportedReads:
    """The sheets that were described alike. None, or an empty text, is “not recorded”."""

    source: str
    medium: str
    blinded: bool | None
    independent: bool | None
    washout_days: int | None
    read_from: date | None
    read_until: date | None
    answers_seen: bool | None
    imported_at: list[datetime]
    reads: int
    raters: int
    by_unblinded: int
    repeats: int
    aided: int


@dataclass(frozen=True)
class Practice:
    """Of the raters who gave a read, how many read all their practice cases, and how many only some."""

    cases: int
    finished: int
    begun: int


@dataclass(frozen=True)
class Reading:
    """`raters` gave a read, and `idle` ones none. `exposed` counts the flagged reads, whoever made them."""

    reads: int
    raters: int
    idle: int
    joined_late: int
    withdrew: int
    here: ReadsHere
    imported: list[ImportedReads]
    exposed: int
    cannot_assess: int
    unaided_rounds: int
    fewest_raters: int
    most_raters: int
    practice: Practice


DESCRIPTION = (
    *("source", "medium", "blinded", "independent"),
    *("washout_days", "read_from", "read_until", "answers_seen"),
)


def reads_made(analysis: Analysis) -> list[MadeRead]:
    shown = {entry.pk for entry in analysis.ratings.entries}
    keys = [f"assignment__{name}" for name in ("rater", "round__number", "study_case", "repeat")]
    rows = visible_reads(analysis.study, analysis.viewer).values_list(
        *keys, "aided", "grade", "exposure", "aid_threshold", "read_import"
    )
    return [MadeRead._make(row) for row in rows if row[2] in shown]


def reading_of(analysis: Analysis, made: Sequence[MadeRead]) -> Reading:
    study, raters = analysis.study, analysis.ratings.raters.values()
    active, unblinded = {one.rater for one in made}, {one.pk for one in raters if one.unblinded}
    by_import = defaultdict(list)
    for one in made:
        by_import[one.read_import].append(one)
    imports = list(study.imports.all())
    readers = Counter(entry for _rater, entry in {(one.rater, one.entry) for one in made})
    each = [readers[entry.pk] for entry in analysis.ratings.entries]
    return Reading(
        reads=len(made),
        raters=len(active),
        idle=len(raters) - len(active),
        joined_late=sum(bool(one.joined_at) for one in raters),
        withdrew=sum(bool(one.withdrawn_at) for one in raters),
        here=_here(analysis, by_import[None], unblinded, imports),
        imported=_imported([one for one in imports if by_import[one.pk]], by_import, unblinded),
        exposed=sum(bool(one.exposure) for one in made),
        cannot_assess=sum(not one.grade for one in made),
        unaided_rounds=len(
            {one.round for one in made if not one.aided and one.round <= study.unaided_rounds}
        ),
        fewest_raters=min(each, default=0),
        most_raters=max(each, default=0),
        practice=_practice(analysis, active),
    )


def _here(
    analysis: Analysis, made: list[MadeRead], unblinded: set[int], imports: list[ReadImport]
) -> ReadsHere:
    of_blinded = [one for one in made if one.rater not in unblinded]
    knew = sum(bool(one.exposure) for one in of_blinded)
    aided = Counter(one.threshold for one in made if one.aided)
    return ReadsHere(
        reads=len(made),
        raters=len({one.rater for one in made}),
        blind=len(of_blinded) - knew,
        by_unblinded=len(made) - len(of_blinded),
        knew=knew,
        after_access=_after_access(analysis, imports),
        repeats=sum(one.repeat > 0 for one in made),
        aided_by_threshold=sorted(aided.items(), key=lambda pair: pair[0] or 0),
    )


def _after_access(analysis: Analysis, imports: list[ReadImport]) -> int:
    """Through an interim look of their own, or a sheet that they imported."""
    study, shown = analysis.study, {entry.pk for entry in analysis.ratings.entries}
    access = [
        *study.looks.values_list("at", "user"),
        *((one.at, one.author_id) for one in imports if one.counts_as_seen),
    ]
    first = {user: at for at, user in sorted(access, key=lambda one: one[0], reverse=True) if user}
    here = visible_reads(study, analysis.viewer).filter(read_import=None)
    return sum(
        entry in shown
        for user, at in first.items()
        for entry in here.filter(assignment__rater__user=user, submitted_at__gt=at).values_list(
            "assignment__study_case", flat=True
        )
    )


def _imported(
    imports: list[ReadImport], by_import: dict[int | None, list[MadeRead]], unblinded: set[int]
) -> list[ImportedReads]:
    alike = defaultdict(list)
    for one in imports:
        alike[tuple(getattr(one, name) for name in DESCRIPTION)].append(one)
    return [
        ImportedReads(
            **dict(zip(DESCRIPTION, description, strict=True)),
            imported_at=[sheet.at for sheet in sheets],
            reads=len(made),
            raters=len({one.rater for one in made}),
            by_unblinded=sum(one.rater in unblinded for one in made),
            repeats=sum(one.repeat > 0 for one in made),
            aided=sum(one.aided for one in made),
        )
        for description, sheets in alike.items()
        for made in [[one for sheet in sheets for one in by_import[sheet.pk]]]
    ]


def _practice(analysis: Analysis, active: set[int]) -> Practice:
    cases = analysis.study.cases.filter(practice=True).count()
    if not cases:
        return Practice(0, 0, 0)
    reads = visible_reads(analysis.study, analysis.viewer).filter(assignment__round__number=PRACTICE_ROUND)
    given = Counter(
        analysis.study.rounds.get(number=PRACTICE_ROUND).assignments.values_list("rater", flat=True)
    )
    read = Counter(rater for rater in reads.values_list("assignment__rater", flat=True) if rater in active)
    finished = sum(count == given[rater] for rater, count in read.items())
    return Practice(cases, finished, len(read) - finished)
