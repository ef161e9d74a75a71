"""What a consensus rests on: the reads and rulings that there were when it was formed.

The adjudication page, the report and the makers of an adopted reference are all counted from here.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from raters.models import Blinding, Consensus, Read, Ruling, Study, StudyCase


def latest_rulings(study: Study, until: datetime | None = None) -> dict[int, Ruling]:
    """By the id of the study's case. Those on excluded cases count nowhere."""
    rulings = Ruling.objects.filter(study_case__in=study.cases.scored()).select_related("author")
    return {one.study_case_id: one for one in (rulings.filter(at__lte=until) if until else rulings)}


def votes_in(consensus: Consensus) -> dict[int, dict[int, str]]:
    """By the study's case and then by rater, the grade of their first unaided read."""
    reads = Read.objects.filter(
        assignment__rater__study=consensus.study_id,
        assignment__study_case__practice=False,
        assignment__repeat=0,
        submitted_at__lte=consensus.at,
    )
    # As in the ratings table, aided reads stand in where a study has no others.
    first = reads.filter(aided=not reads.filter(aided=False).exists()).order_by("-assignment__round__number")
    said: dict[int, dict[int, str]] = defaultdict(dict)
    for entry, rater, grade in first.values_list("assignment__study_case", "assignment__rater", "grade"):
        said[entry][rater] = grade
    return {entry: {rater: grade for rater, grade in own.items() if grade} for entry, own in said.items()}


@dataclass(frozen=True)
class RulingCounts:
    """Of cases, each by its latest ruling."""

    total: int
    cannot_assess: int
    by_blinding: Counter[Blinding]


def count_rulings(rulings: Iterable[Ruling]) -> RulingCounts:
    listed = list(rulings)
    by_blinding = Counter(Blinding(one.blinding) for one in listed)
    return RulingCounts(len(listed), sum(not one.grade for one in listed), by_blinding)


@dataclass(frozen=True)
class ConsensusCounts:
    """Each case is `graded`, ruled "cannot assess", `left_tied` or `never_graded`."""

    cases: int
    graded: int
    rulings: RulingCounts
    ruled_since: int
    ties: int
    ties_ruled: int
    left_tied: int
    never_graded: int


def count_consensus(consensus: Consensus, entries: Iterable[StudyCase]) -> ConsensusCounts:
    study, among, votes = consensus.study, {entry.pk for entry in entries}, votes_in(consensus)
    graded = among.intersection(consensus.grades.values_list("study_case", flat=True))
    rulings = {pk: one for pk, one in latest_rulings(study, consensus.at).items() if pk in among}
    voted = {pk: Counter(votes[pk].values()) for pk in among if votes.get(pk)}
    ties = {pk for pk, counts in voted.items() if 2 * max(counts.values()) <= counts.total()}
    ungraded = among - graded - rulings.keys()
    return ConsensusCounts(
        cases=len(among),
        graded=len(graded),
        rulings=count_rulings(rulings.values()),
        ruled_since=sum(pk in among and one.at > consensus.at for pk, one in latest_rulings(study).items()),
        ties=len(ties),
        ties_ruled=len(ties & rulings.keys()),
        left_tied=len(ungraded & voted.keys()),
        never_graded=len(ungraded - voted.keys()),
    )
