"""What the first release did not record about who knew, or made, a reference.

The migration and the upgrade of archive 1 both take their values from here. A row's links are ids.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from itertools import count

from oralsite.archiving import Row, Rows

# The source that that release gave an adopted reference.
SOURCE = "Consensus {version} of “{study}”"


class Showings:
    """The references that raters were shown after practice cases, and the models' calls that they saw."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    @cached_property
    def shown(self) -> dict[tuple[int, int], datetime]:
        """By user and case, the first time."""
        first: dict[tuple[int, int], datetime] = {}
        for read, user, entry in self._reads:
            if entry["practice"] and entry["reference"]:
                at = _time(read["submitted_at"])
                first[user, entry["case"]] = min(at, first.get((user, entry["case"]), at))
        return first

    def exposures(self) -> dict[int, str]:
        """The new flag of each read that came after such a showing, by its id."""
        patient_of = {row["id"]: row["patient"] for row in self._rows("annotations.case")}
        met, helped, flags = defaultdict(list), defaultdict(list), {}
        for read, user, entry in self._reads:
            if read["aided"]:
                helped[user, entry["case"]].append((entry["study"], _time(read["submitted_at"])))
        for (user, case), at in self.shown.items():
            met[user, patient_of[case]].append((case, at))
        for read, user, entry in self._reads:
            own = met[user, patient_of[entry["case"]]]
            earlier = {case for case, at in own if at < _time(read["submitted_at"])}
            if entry["case"] in earlier:
                flags[read["id"]] = "reference"
            elif earlier and not read["exposure"]:
                flags[read["id"]] = "patient"
            elif not read["exposure"] and any(
                study != entry["study"] and at < _time(read["submitted_at"])
                for study, at in helped[user, entry["case"]]
            ):
                flags[read["id"]] = "model"
        return flags

    @cached_property
    def _reads(self) -> list[tuple[Row, int, Row]]:
        """Those made here, each with its user and its study's case."""
        entries = {row["id"]: row for row in self._rows("raters.studycase")}
        users = {row["id"]: row["user"] for row in self._rows("raters.studyrater")}
        tasks = {str(row["id"]): (row["rater"], row["study_case"]) for row in self._rows("raters.assignment")}
        return [
            (read, users[rater], entries[entry])
            for read in self._rows("raters.read")
            for rater, entry in [tasks[str(read["assignment"])]]
            if users[rater] and not read.get("read_import")
        ]


def adoptions(rows: Rows) -> Iterator[tuple[int, int]]:
    """Each adopted consensus grade, with each version of a reference that it became."""
    adopted = {row["id"]: row for row in rows("raters.consensus") if row["adopted_at"]}
    if not adopted:
        return
    names = {row["id"]: row["name"] for row in rows("raters.study")}
    case_of = {row["id"]: row["case"] for row in rows("raters.studycase")}
    history = defaultdict(list)
    for revision in sorted(rows("annotations.referencerevision"), key=lambda one: one["version"]):
        history[revision["case"]].append(revision)
    for grade in rows("raters.consensusgrade"):
        if consensus := adopted.get(grade["consensus"]):
            source = SOURCE.format(version=consensus["version"], study=names[consensus["study"]])
            formed, last = _time(consensus["at"]), _time(consensus["adopted_at"])
            until = [one for one in history[case_of[grade["study_case"]]] if _time(one["at"]) <= last]
            # Only the latest adoption is dated. An earlier one shows by its source.
            earlier = [one for one in until[:-1] if one["source"] == source and _time(one["at"]) >= formed]
            yield from ((grade["id"], one["id"]) for one in earlier + until[-1:])


def upgrade_knowledge(old: Rows, label: str) -> Iterator[Row]:
    """The rows of archive 1, as version 2 writes them."""
    if label == "raters.adoption":
        for number, (grade, revision) in enumerate(adoptions(old), start=1):
            yield {"id": number, "grade": grade, "revision": revision}
    elif label == "raters.read":
        flags = Showings(old).exposures()
        yield from (row | {"exposure": flags.get(row["id"], row["exposure"])} for row in old(label))
    elif label == "annotations.sighting":
        stored = {(row["user"], row["case"]): row for row in old(label)}
        ids = count(max((row["id"] for row in stored.values()), default=0) + 1)
        for (user, case), at in Showings(old).shown.items():
            row = stored.setdefault((user, case), {"id": next(ids), "user": user, "case": case, "at": at})
            row["at"] = min(at, _time(row["at"]))
        yield from stored.values()
    else:
        yield from old(label)


def _time(value: datetime | str) -> datetime:
    return datetime.fromisoformat(str(value))
