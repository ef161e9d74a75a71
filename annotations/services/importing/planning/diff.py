"""An import's plan as a list of changes, old beside new, and of those that wait to be accepted."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from annotations.services.importing.planning.drafts import IMAGE, LEVELS, Draft, Level, Path
from annotations.services.records.history import Setter

EVERYTHING = "all"
# The field of a line that says that its record is added, or removed.
RECORD = "record"


class Reason(TextChoices):
    HAND = "hand", _("Not last set by a sheet")
    SITE = "site", _("At another site")
    NAMESAKE = "namesake", _("Perhaps another picture of the same name")
    RENAME = "rename", _("Perhaps a case that is already here")
    LESION = "lesion", _("Perhaps the patient's next lesion")
    TWIN = "twin", _("Perhaps a patient who is already here")
    EXPORTED = "exported", _("Perhaps an exported copy")
    FORMER = "former", _("A name that was corrected")
    REMOVED = "removed", _("A picture that was removed")
    FOLLOWED = "followed", _("A case with follow-up")
    ERASED = "erased", _("An erased patient")


@dataclass(frozen=True, slots=True)
class Line:
    """`field` is named as in a sheet. `draft` is None for a record that is not stored."""

    path: Path
    draft: Draft | None
    field: str
    old: Any
    new: Any
    setter: Setter | None = None
    row: int | None = None

    @property
    def record(self) -> str:
        return " / ".join(self.path)

    @property
    def key(self) -> str:
        subject = (self.draft.level.word, self.draft.pk) if self.draft else self.path
        return key_of((subject, self.field, self.old, self.new))

    def as_json(self) -> dict[str, Any]:
        return {
            "record": self.record,
            "kind": LEVELS[len(self.path) - 1].word,
            "id": self.draft.pk if self.draft else None,
            "field": self.field,
            "old": self.old,
            "new": self.new,
            "set_by": str(self.setter or ""),
            "row": self.row,
        }


@dataclass(frozen=True)
class Doubt:
    """Changes that go through together, once they are accepted. `other` names a second way to settle it."""

    reason: Reason
    why: str
    lines: Sequence[Line]
    other: str = ""
    if_other: Callable[[], None] | None = None

    @property
    def key(self) -> str:
        return key_of((self.reason.value, [line.key for line in self.lines]))

    @property
    def other_key(self) -> str:
        return f"{self.key}-other"

    def as_json(self) -> list[dict[str, Any]]:
        facts: dict[str, Any] = {"key": self.key, "reason": self.reason.value, "why": self.why}
        if self.other:
            facts["other"] = {"key": self.other_key, "label": self.other}
        return [line.as_json() | facts for line in self.lines]


@dataclass
class Doubts:
    """`accepted` holds keys of doubts, whole reasons, or EVERYTHING."""

    accepted: Collection[str]
    raised: dict[str, Doubt] = field(default_factory=dict)

    def accepts(self, doubt: Doubt) -> bool:
        self.raised.setdefault(doubt.key, doubt)
        return self.is_settled(doubt)

    def is_settled(self, doubt: Doubt) -> bool:
        answers = (EVERYTHING, doubt.reason.value, doubt.key)
        return any(answer in self.accepted for answer in answers) or self.takes_other(doubt)

    def takes_other(self, doubt: Doubt) -> bool:
        return bool(doubt.other) and doubt.other_key in self.accepted

    @property
    def held(self) -> list[Doubt]:
        return [doubt for doubt in self.raised.values() if not self.is_settled(doubt)]


def key_of(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def shown_field(level: Level, name: str) -> str:
    """A field as a sheet names it."""
    parent = LEVELS[LEVELS.index(level) - 1].word
    return {"reference": "diagnosis", level.name: level.word, level.parent: parent}.get(name, name)


def value_line(draft: Draft, name: str, new: Any, row: int | None) -> Line:
    old = draft.before.get(name, draft.value(name))
    return Line(
        draft.stored_path, draft, shown_field(draft.level, name), old, new, draft.setter_of(name), row
    )


def name_lines(draft: Draft, path: Path, row: int | None) -> Iterator[Line]:
    """The site, patient and case in which `path` differs from where the record is stored."""
    for level, old, new in zip(LEVELS[:3], draft.stored_path, path, strict=False):
        if old != new:
            yield Line(draft.stored_path, draft, level.word, old, new, _namer(draft, level.word), row)


def lines_of(draft: Draft, row: int | None = None) -> Iterator[Line]:
    """What the plan changes of a stored record."""
    level = draft.level
    if draft.removed:
        yield Line(draft.stored_path, draft, RECORD, draft.name, None, draft.added_by, row)
        return
    if draft.before.keys() & {level.name, level.parent}:
        path = draft.path
        # What its parent changes is the parent's line.
        own = path if level.parent in draft.before else (*draft.stored_path[:-1], draft.name)
        yield from name_lines(draft, own, row)
    if level is IMAGE and level.parent in draft.before:
        yield from _consequences(draft, draft.before[level.parent], row)
    for name in draft.before:
        if name not in (level.name, level.parent):
            yield value_line(draft, name, draft.values[name], row)


def _consequences(image: Draft, former: Draft, row: int | None) -> Iterator[Line]:
    """In another case, an image may have another diagnosis, or be excluded no longer."""
    for name in ("reference", "exclusion_reason"):
        line = value_line(former, name, image.parent.value(name), row)
        if line.old != line.new:
            yield replace(line, path=image.stored_path, draft=image)


def _namer(draft: Draft, word: str) -> Setter | None:
    """Of those who named the record or put it where it is, up to that level: a person, before an import."""
    setters = []
    while True:
        if draft.level.word == word:
            setters += [draft.setter_of(draft.level.name)] if draft.parent else []
            break
        setters.append(draft.setter_of(draft.level.parent))
        draft = draft.before.get(draft.level.parent, draft.parent)
    known = [setter for setter in reversed(setters) if setter]
    return next((setter for setter in known if not setter.is_sheet), known[0] if known else None)
