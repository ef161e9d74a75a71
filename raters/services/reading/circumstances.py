"""What whoever imports reads declares about how they were made."""

from dataclasses import asdict, dataclass
from datetime import date, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from oralsite.projects.models import User
from oralsite.refusal import Refusal
from raters.models import ReadImport, Study


@dataclass(frozen=True)
class Circumstances:
    """As in `ReadImport`. What is left out is reported as “not recorded”."""

    medium: str = ""
    blinded: bool | None = None
    independent: bool | None = None
    washout_days: int | None = None
    read_from: date | None = None
    read_until: date | None = None
    answers_seen: bool | None = None

    def require_possible(self, most_rounds: int) -> None:
        """`most_rounds` is in how many rounds of the sheet one rater read one case."""
        # Where the reading took place, it may be tomorrow already.
        tomorrow = timezone.localdate() + timedelta(days=1)
        if any(day and day > tomorrow for day in (self.read_from, self.read_until)):
            raise Refusal(_("The days of reading cannot be in the future."))
        if self.read_from and self.read_until and self.read_until < self.read_from:
            raise Refusal(_("The last day of reading is before the first."))
        if self.read_from and self.washout_days:
            span = ((self.read_until or tomorrow) - self.read_from).days
            if span < self.washout_days * (most_rounds - 1):
                raise Refusal(_("The sheet's rounds and that washout do not fit into the days of reading."))


def record_import(study: Study, source: str, circumstances: Circumstances, actor: User | None) -> ReadImport:
    record = study.imports.create(source=source, author=actor, at=timezone.now(), **asdict(circumstances))
    if record.counts_as_seen:
        # These answers existed when those amendments were made, which nobody could know until now.
        late = [one.pk for one in study.amendments.all() if record.begun_by(timezone.localdate(one.at))]
        study.amendments.filter(pk__in=late).update(after_answers=True)
    return record
