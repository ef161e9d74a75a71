"""One row's course. What the sheet does not speak of stays as it was recorded."""

from datetime import date

from annotations.sheets.follow_up.course import EVENTS, Course
from annotations.sheets.follow_up.layout import DATED, MOMENTS, TIMED
from annotations.sheets.follow_up.meanings import NO, NOTHING, UNKNOWN, YES
from annotations.sheets.follow_up.reading import Reading
from annotations.sheets.table import Row
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

OTHER = "other"  # the row's outcome is another event, which does not rule this one out


def is_blank(reading: Reading, row: Row) -> bool:
    """As in a template, for a case that nobody has looked up yet."""
    said = {reading.meaning(row, role) for role in ("outcome", *EVENTS)}
    return said <= {NO, NOTHING, UNKNOWN} and not any(reading.has_time(row, one) for one in (*DATED, *TIMED))


class RowCourse:
    """`placed` says that a transformation or a recurrence had no time, and was put at the end."""

    def __init__(self, reading: Reading, row: Row, stored: Course | None) -> None:
        if row.overflows:
            raise Refusal(
                _("It has more cells than the header. Look for a stray separator or a decimal comma.")
            )
        self._reading, self._row, self._stored = reading, row, stored
        self._start: date | None = stored.start if stored else None
        if reading.has_time(row, "start"):
            self._start = reading.date(row, "start")
        self.placed = False
        self.course = self._read().checked()

    def _read(self) -> Course:
        times = {moment: self._time(moment) for moment in MOMENTS}
        if (end := times["end"]) is not None:
            Course(end, self._start).checked()
        said = {event: self._said(event) for event in EVENTS}
        self._require_outcome(said, times)
        events = {
            event: day
            for event in EVENTS
            if (day := times[event]) is not None and self._happened(event, said[event], day, end)
        }
        # A death is often learnt of after the last visit. Beside “no”, a time runs to the last contact.
        known = [day for day in times.values() if day is not None]
        if not known:
            raise Refusal(_("It has no last contact, and no length of follow-up."))
        days = max(known)
        for event in reversed(EVENTS):
            if event in events:
                continue
            latest = min(events.get("death", days), days)
            if said[event] == YES:
                self._require_undenied(event)
                events[event] = self._without_time(event, times, latest)
            elif (earlier := self._earlier(event)) is not None and self._stays(event, said[event], days):
                events[event] = earlier
        treatment = self._reading.meaning(self._row, "treatment")
        if treatment == UNKNOWN:
            treatment = self._stored.treatment if self._stored else ""
        return Course(max([days, *events.values()]), self._start, treatment=treatment, **events)

    def _time(self, moment: str) -> float | None:
        """Dates are the finer, where a sheet has both."""
        reading, row, (dated, timed) = self._reading, self._row, MOMENTS[moment]
        if reading.has_time(row, dated) and self._start:
            return (reading.date(row, dated) - self._start).days
        if reading.has_time(row, timed):
            return reading.days(row, timed)
        if reading.has_time(row, dated):
            raise Refusal(
                _("It has a date in “%(column)s”, but no start.") % {"column": reading.columns[dated]}
            )
        return None

    def _said(self, event: str) -> str:
        own, outcome = (self._reading.meaning(self._row, role) for role in (event, "outcome"))
        if event in outcome.split("+"):
            if own == NO:
                raise self._disagreement("outcome", event)
            return YES
        if own == UNKNOWN and outcome != UNKNOWN:
            return NO if outcome == NOTHING and self._outcome_tells(event) else OTHER
        return own

    def _outcome_tells(self, event: str) -> bool:
        """A column of 0 and 1 for transformation says nothing of deaths."""
        return event == EVENTS[0] or event in self._reading.outcome_events

    def _require_outcome(self, said: dict[str, str], times: dict[str, float | None]) -> None:
        """Unknown is not the same as free of cancer."""
        event, columns = EVENTS[0], self._reading.columns
        unknown = (columns[role] for role in MOMENTS[event] if self._reading.is_unknown(self._row, role))
        column = columns.get(event) or columns.get("outcome") or next(unknown, "")
        if column and said[event] == UNKNOWN and times[event] is None:
            raise Refusal(_("“%(column)s” does not say what happened.") % {"column": column})

    def _require_undenied(self, event: str) -> None:
        for role in MOMENTS[event]:
            if self._reading.denies(self._row, role):
                flag = event if self._reading.meaning(self._row, event) == YES else "outcome"
                raise self._disagreement(flag, role)

    def _happened(self, event: str, said: str, day: float, end: float | None) -> bool:
        """Whether the event's own time is that of the event."""
        dated, timed = MOMENTS[event]
        is_date = bool(self._start) and self._reading.has_time(self._row, dated)
        if said == YES or (is_date and said != NO):
            return True
        if said == UNKNOWN and day == 0:
            text = _("0 in “%(column)s” could mean at the start, or never. Leave it empty for never.")
            raise Refusal(text % {"column": self._reading.columns[timed]})
        if said == UNKNOWN or (said == OTHER and not self._outcome_tells(event) and day):
            return True
        if said == OTHER:
            return end is not None and 0 < day < end
        if end is not None and day != end and (is_date or day):
            flag = event if self._reading.meaning(self._row, event) == NO else "outcome"
            raise self._disagreement(flag, dated if is_date else timed)
        return False

    def _without_time(self, event: str, times: dict[str, float | None], latest: float) -> float:
        is_outcome = (
            event in self._reading.meaning(self._row, "outcome") or "outcome" not in self._reading.columns
        )
        if is_outcome and (day := times["outcome"]) is not None:
            return day
        earlier, stored = self._earlier(event), self._stored
        if earlier is not None and earlier <= latest and stored and getattr(stored, event) < stored.days:
            return earlier
        if event == "death":
            return latest
        own = [self._reading.columns[role] for role in MOMENTS[event] if role in self._reading.columns]
        if own:
            raise Refusal(_("It has an event, but “%(column)s” does not say when.") % {"column": own[0]})
        self.placed = True
        return latest

    def _earlier(self, event: str) -> float | None:
        """The recorded time, from this row's start."""
        stored = self._stored
        if stored is None or (day := getattr(stored, event)) is None:
            return None
        return day + ((stored.start - self._start).days if stored.start and self._start else 0)

    def _stays(self, event: str, said: str, days: float) -> bool:
        """A recorded event stays where the sheet has no place for it, unless the dead are seen again."""
        reading, stored = self._reading, self._stored
        is_told = said == NO or any(role in reading.columns for role in MOMENTS[event])
        is_seen_again = event == "death" and stored and days > stored.days + 1
        return not (is_told or is_seen_again)

    def _disagreement(self, *roles: str) -> Refusal:
        first, second = (self._reading.columns[role] for role in roles)
        return Refusal(_("“%(first)s” and “%(second)s” disagree.") % {"first": first, "second": second})
