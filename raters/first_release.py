"""What the first release did not record about a study, as far as its rows still tell.

The migration and the upgrade of archive 1 both take their values from here. A row's links are ids.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.utils import timezone

from oralsite.archiving import Row, Rows

# The words in which that release logged an amendment.
SETTINGS = {
    "comparison": "Primary comparison",
    "model": "Model",
    "threshold": "Threshold",
    "measure": "Measure",
    "margin": "Margin",
    "positive": "Positive grades",
}
CHOICES = {
    "None: describe the raters and their agreement": "none",
    "The model against the raters": "model",
    "The raters with the model's help against without": "aid",
    "Accuracy": "accuracy",
    "Balanced accuracy": "balanced_accuracy",
    "Sensitivity": "sensitivity",
    "Specificity": "specificity",
    "AUC": "auc",
}
CHANGE = re.compile(
    "".join(rf"(?:{label}: (?P<{name}>.+?) → .+?\.(?: |$))?" for name, label in SETTINGS.items()), re.DOTALL
)
ADDITION = re.compile(r"Cases added: (\d+)\.")
# The reads of one sheet were stamped one after another, far faster than anyone uploads the next.
ONE_IMPORT = timedelta(seconds=1)


class Recovered:
    """Each method that is named in TABLES gives a stored row's new values."""

    TABLES = {
        "raters.study": "study",
        "raters.studycase": "entry",
        "raters.studyview": "view",
        "raters.amendment": "amendment",
        "raters.read": "read",
    }

    def __init__(self, rows: Rows) -> None:
        self._rows, self._now = rows, timezone.now()
        self._tables: dict[str, dict[Any, Row]] = {}
        self._patient_numbers: dict[int, dict[int, int]] = defaultdict(dict)

    def values(self, label: str, row: Row) -> Row:
        return getattr(self, self.TABLES[label])(row)

    def study(self, row: Row) -> Row:
        chosen = row["selection"]
        names: Row = {}
        sites = [self._own("projects.site", pk, row) for pk in chosen.get("sites", ())]
        if sites and all(sites):
            names["eligible_sites"] = sorted(sites)
        if model := self._own("classifier.predictor", chosen.get("locked_by"), row):
            names["locked_by"] = model
        return {"flow": row["flow"] | names, "traits_frozen_at": self._now if row["opened_at"] else None}

    def entry(self, row: Row) -> Row:
        case = self._table("annotations.case")[row["case"]]
        patient, numbers = (
            self._table("annotations.patient")[case["patient"]],
            self._patient_numbers[row["study"]],
        )
        traits = {name: patient[name] for name in ("age", "sex", "tobacco", "alcohol")}
        traits["oral_site"] = case["oral_site"]
        return {
            "site": patient["site"],
            "patient_number": numbers.setdefault(patient["id"], len(numbers) + 1),
            "traits": {name: value for name, value in traits.items() if value not in (None, "")},
            "added_at": self._added.get(row["id"]),
        }

    def view(self, row: Row) -> Row:
        return {"device": self._table("annotations.image")[row["image"]]["device"]}

    def amendment(self, row: Row) -> Row:
        before, after = self._comparisons.get(row["id"], (None, None))
        known = [one["at"] for one in self.imports if one["study"] == row["study"]]
        known += self._first_own_reads.get((row["study"], row["author"]), [])
        seen = any(at <= _time(row["at"]) for at in known)
        return {"before": before, "after": after, "after_answers": row["after_answers"] or seen}

    def read(self, row: Row) -> Row:
        if row["imported_from"]:
            return {"read_import": self._imports_of_reads[row["id"]]["id"]}
        if not row["aided"]:
            return {}
        # An amendment did not reach the calls, which were worked out when the case entered the study.
        entry = self._entry_of(row)
        study = self._table("raters.study")[entry["study"]]
        entered, threshold = self._added.get(entry["id"]) or _time(study["opened_at"]), study["threshold"]
        for one in self._amendments[study["id"]]:
            if one["of_comparison"] and _time(one["at"]) > entered:
                threshold = self._comparisons.get(one["id"], [{}])[0].get("threshold")
        return {"aid_positive": entry["aid_positive"], "aid_threshold": threshold}

    @cached_property
    def imports(self) -> list[Row]:
        return list({one["id"]: one for one in self._imports_of_reads.values()}.values())

    @cached_property
    def _imports_of_reads(self) -> dict[int, Row]:
        imported = (one for one in self._rows("raters.read") if one["imported_from"])
        found: dict[int, Row] = {}
        latest: dict[tuple[int, str], tuple[Row, datetime]] = {}
        count = 0
        for read in sorted(imported, key=lambda one: _time(one["submitted_at"])):
            at, key = _time(read["submitted_at"]), (self._entry_of(read)["study"], read["imported_from"])
            if key in latest and at - latest[key][1] < ONE_IMPORT:
                sheet = latest[key][0]
            else:
                sheet = {"id": (count := count + 1), "study": key[0], "source": key[1], "at": at}
            found[read["id"]], latest[key] = sheet, (sheet, at)
        return found

    @cached_property
    def _first_own_reads(self) -> dict[tuple[int, int], list[datetime]]:
        """Of those who both amended a study and read in it."""
        authors = {(one["study"], one["author"]) for one in self._rows("raters.amendment") if one["author"]}
        found = defaultdict(list)
        for read in self._rows("raters.read") if authors else ():
            task = self._table("raters.assignment")[str(read["assignment"])]
            rater = self._table("raters.studyrater")[task["rater"]]
            if (key := (rater["study"], rater["user"])) in authors and not self._entry_of(read)["practice"]:
                found[key].append(_time(read["submitted_at"]))
        return found

    @cached_property
    def _amendments(self) -> dict[int, list[Row]]:
        """By study, the latest first."""
        found = defaultdict(list)
        for one in sorted(self._rows("raters.amendment"), key=lambda one: -one["id"]):
            found[one["study"]].append(one)
        return found

    @cached_property
    def _added(self) -> dict[int, datetime]:
        """Cases that an amendment added are their study's last rows."""
        entries = defaultdict(list)
        found: dict[int, datetime] = {}
        for pk, one in sorted(self._table("raters.studycase").items()):
            if not one["practice"]:
                entries[one["study"]].append(pk)
        for study, amendments in self._amendments.items():
            for one in amendments:
                count = int(added[1]) if (added := ADDITION.fullmatch(one["change"])) else 0
                found |= {entries[study].pop(): _time(one["at"]) for _ in entries[study][:count]}
        return found

    @cached_property
    def _comparisons(self) -> dict[int, tuple[Row, Row]]:
        """Before and after each amendment: from today's comparison backwards, as far as the log reads."""
        found = {}
        for pk, amendments in self._amendments.items():
            study = self._table("raters.study")[pk]
            model = self._table("classifier.predictor").get(study["model"])
            after = {name: study[name] for name in SETTINGS}
            after |= {"model": model and model["name"], "model_number": study["model"], "calls_only": False}
            for one in (one for one in amendments if one["of_comparison"]):
                try:
                    before = after | dict(_earlier_settings(one["change"]))
                except (KeyError, ValueError):
                    break
                found[one["id"]], after = (before, after), before
        return found

    def _entry_of(self, read: Row) -> Row:
        task = self._table("raters.assignment")[str(read["assignment"])]
        return self._table("raters.studycase")[task["study_case"]]

    def _own(self, label: str, pk: int | None, study: Row) -> str:
        """A selection that came in an archive holds the ids of another installation."""
        row = self._table(label).get(pk)
        return row["name"] if row and row.get("project") == study.get("project") else ""

    def _table(self, label: str) -> dict[Any, Row]:
        if label not in self._tables:
            key = str if label == "raters.assignment" else int
            self._tables[label] = {key(row["id"]): row for row in self._rows(label)}
        return self._tables[label]


def upgrade_studies(old: Rows, label: str) -> Iterator[Row]:
    """The rows of archive 1, as version 2 writes them."""
    recovered = Recovered(old)
    if label == "raters.readimport":
        yield from recovered.imports
    elif label in Recovered.TABLES:
        gone = {"raters.studycase": "aid_positive", "raters.read": "imported_from"}.get(label)
        for row in old(label):
            kept = {name: row[name] for name in row if name != gone} | recovered.values(label, row)
            yield kept | ({"keeps_model_sides": True} if label == "raters.study" else {})
    else:
        yield from old(label)


def _earlier_settings(change: str) -> Iterator[tuple[str, Any]]:
    if not (match := CHANGE.fullmatch(change)):
        raise ValueError(change)
    for name, text in match.groupdict().items():
        if text is None:
            continue
        if name == "positive":
            yield name, text.split(", ")
        elif name in ("comparison", "measure"):
            yield name, CHOICES[text]
        elif name == "model":
            title, _, number = text.removesuffix(")").rpartition(" (")
            yield from (("model", title or None), ("model_number", int(number) if title else None))
        else:
            yield name, None if text == "none" else float(text)


def _time(value: datetime | str) -> datetime:
    return datetime.fromisoformat(str(value))
