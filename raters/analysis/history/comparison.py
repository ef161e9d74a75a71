"""What the primary comparison was at each time, and what had been read by then."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count
from django.utils.timezone import localdate

from raters.models import Comparison, Read, Study
from raters.services.design.comparison import FixedComparison


@dataclass(frozen=True)
class Fixing:
    """The opening, or an amendment of the comparison. `fixed` is None where that was not recorded.

    Of the reads that were imported afterwards, the sheets of `imported_earlier` had been begun by that day,
    and those of `imported_undated` do not tell.
    """

    at: datetime
    fixed: FixedComparison | None
    reads_before: int
    imported_earlier: int
    imported_undated: int
    after_answers: bool = False
    change: str = ""

    @property
    def precedes_all_reading(self) -> bool:
        return not (self.reads_before or self.imported_earlier or self.imported_undated)


@dataclass(frozen=True)
class ComparisonHistory:
    """`fixings` start with the opening. The counts are of amendments of every kind.

    `doubtful_amendments` are the ids of those that undated answers, imported later, may have preceded.
    """

    fixings: list[Fixing]
    amendments: int
    late_amendments: int
    doubtful_amendments: list[int]
    interim_looks: int
    seen_before_opening: bool
    seen_at_unknown_time: bool

    @property
    def was_dropped(self) -> bool:
        *earlier, last = (one.fixed and one.fixed.comparison for one in self.fixings)
        return last == Comparison.NONE and any(one not in (None, Comparison.NONE) for one in earlier)

    @property
    def threshold_fixing(self) -> Fixing | None:
        """The one that gave the study's model its threshold of today, if that is recorded."""
        found, today = self.fixings[-1], self.fixings[-1].fixed
        for one in reversed(self.fixings[:-1]):
            if not (one.fixed and today):
                return None
            if (one.fixed.model_number, one.fixed.threshold) != (today.model_number, today.threshold):
                break
            found = one
        return found


def comparison_history(study: Study) -> ComparisonHistory:
    amendments, opened = list(study.amendments.all()), study.opened_at or study.created_at
    imports = list(study.imports.annotate(count=Count("reads")).filter(count__gt=0))
    reads = Read.objects.filter(assignment__round__study=study, assignment__round__number__gt=0)

    def fixing(at: datetime, stored: FixedComparison | None, late: bool = False, change: str = "") -> Fixing:
        begun = [(one.begun_by(localdate(at)), one.count) for one in imports if one.at > at]
        return Fixing(
            at,
            stored,
            reads_before=reads.filter(submitted_at__lte=at).count() if change else 0,
            imported_earlier=sum(count for had, count in begun if had),
            imported_undated=sum(count for had, count in begun if had is None),
            after_answers=late,
            change=change,
        )

    changes = [one for one in amendments if one.of_comparison]
    # Each state is known from the amendment that replaced it, and the last from the study itself.
    states = [FixedComparison(**one.before) if one.before else None for one in changes]
    states.append(
        FixedComparison(**changes[-1].after) if changes and changes[-1].after else FixedComparison.of(study)
    )
    seen = [one.begun_by(localdate(opened)) for one in imports if one.counts_as_seen]
    return ComparisonHistory(
        fixings=[
            fixing(opened, states[0]),
            *(
                fixing(one.at, state, one.after_answers, one.change)
                for one, state in zip(changes, states[1:], strict=True)
            ),
        ],
        amendments=len(amendments),
        late_amendments=sum(one.after_answers for one in amendments),
        doubtful_amendments=[
            one.pk
            for one in amendments
            if not one.after_answers
            and any(sheet.counts_as_seen and sheet.begun_by(localdate(one.at)) is None for sheet in imports)
        ],
        interim_looks=study.looks.count(),
        seen_before_opening=True in seen,
        seen_at_unknown_time=None in seen,
    )
