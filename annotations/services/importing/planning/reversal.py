"""What undoing an import would put back and remove, and what stays because something has built on it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _

from annotations import models
from annotations.models import Change, Import
from annotations.services.importing.planning.diff import Line, lines_of, shown_field
from annotations.services.importing.planning.drafts import CASE, IMAGE, LEVELS, PATIENT, Draft, Drafts, Level
from annotations.services.records.history import Setter
from annotations.services.records.writing import BLANK, REFERENCE
from annotations.sheets.text import folded

# What comes with a record by itself, as does a higher floor's model with `comes_by_itself`.
# Any other row that points to it is somebody's work.
BELONGINGS: tuple[type[Model], ...] = (
    *(level.model for level in LEVELS),
    models.Change,
    models.DuplicatePair,
    models.Fingerprint,
    models.ImageFile,
    models.ReferenceRevision,
    models.Sighting,
    models.Tissue,
    models.TissueTiles,
)


@dataclass(frozen=True)
class Staying:
    """A record that the import added, or with `field`, one of its changes."""

    record: str
    field: str
    reason: str


class Reversal:
    def __init__(self, source: Import) -> None:
        self.source, self.drafts = source, Drafts(source.project, source.site)
        self.staying: list[Staying] = []
        self._taken = {
            (one.parent, folded(one.name))
            for level in (PATIENT, CASE)
            for one in self.drafts.stored[level].values()
        }
        own: dict[tuple[str, int], dict[str, Change]] = defaultdict(dict)
        for change in source.changes.filter(undone=False).order_by("pk"):
            for level in LEVELS[1:]:
                if pk := getattr(change, f"{level.word}_id"):
                    own[level.word, pk][change.field] = change
        for level in (IMAGE, CASE, PATIENT):
            used = _in_use(level, source)
            for pk, draft in self.drafts.stored[level].items():
                if draft.added_by.source == source.pk:
                    self._remove(draft, is_used=pk in used)
                if not draft.removed and (changes := own.get((level.word, pk))):
                    self._put_back(draft, changes)

    @property
    def changes(self) -> list[Line]:
        return [line for one in self.drafts.written() if one.pk and not one.removed for line in lines_of(one)]

    @property
    def removed(self) -> dict[str, int]:
        gone = [draft.level for draft in self.drafts.written() if draft.removed]
        return {f"{level.word}s": gone.count(level) for level in LEVELS[1:]}

    @property
    def is_possible(self) -> bool:
        return any(self.drafts.written())

    def _remove(self, draft: Draft, *, is_used: bool) -> None:
        if self.drafts.is_frozen(draft):
            self._keep(draft, "", _("A model or a study rests on it."))
        elif is_used:
            self._keep(draft, "", _("It has regions, corrected tissue, tasks, follow-up or results."))
        elif any(setter.source != self.source.pk for setter in draft.setters.values()):
            self._keep(draft, "", _("It has been changed since."))
        elif draft.level is IMAGE and any(map(self._is_since, draft.parent.setters.values())):
            self._keep(draft, "", _("Its case has been changed since."))
        elif draft.children:
            self._keep(draft, "", _("It holds a case or an image that stays."))
        else:
            self.drafts.remove(draft)

    def _is_since(self, setter: Setter) -> bool:
        return bool(
            setter.source != self.source.pk and setter.at and self.source.at and setter.at > self.source.at
        )

    def _put_back(self, draft: Draft, changes: dict[str, Change]) -> None:
        level = draft.level
        place = {name: changes.pop(name) for name in (level.name, level.parent) if name in changes}
        for name, change in changes.items():
            together = REFERENCE if name in REFERENCE else (name,)
            if any(_is_later(draft, one, change) for one in together):
                self._keep(draft, name, _("It has been changed since."))
            elif name == "reference" and change.old not in (*BLANK, *self.source.project.scale):
                self._keep(draft, name, _("The earlier grade is no longer on the project's scale."))
            else:
                self.drafts.set(draft, name, change.old)
        if place and (reason := self._move_back(draft, place)):
            self._keep(draft, next(iter(place)), reason)

    def _move_back(self, draft: Draft, place: dict[str, Change]) -> str:
        """Return why it cannot."""
        level, latest = draft.level, max(place.values(), key=lambda change: change.pk)
        if any(_is_later(draft, name, latest) for name in (level.name, level.parent)):
            return _("It has been changed since.")
        move = place.get(level.parent)
        if move and level is not PATIENT and any(map(self.drafts.is_frozen, [draft, *draft.children])):
            return _("A model or a study rests on it.")
        if any(map(self._has_arrived, draft.children)):
            return _("It holds a case or an image that came with its new name, and stays.")
        name = str(place[level.name].old) if level.name in place else draft.name
        above, emptied = (self._former(move), move.old or []) if move else (draft.parent, [])
        if above is None:
            return _("Where it was is no longer there.")
        for values in emptied:
            above = self._made_again(above, values, draft)
        if level is not IMAGE:
            if (above, folded(name)) in self._taken and (above, folded(name)) != (
                draft.parent,
                folded(draft.name),
            ):
                return _("Its earlier name is now in use.")
            self._taken.add((above, folded(name)))
        self.drafts.place(draft, above, name)
        return ""

    def _has_arrived(self, child: Draft) -> bool:
        """Whether it came to its parent with this import or after it, and is not moved back there now."""
        setter = child.setter_of(child.level.parent)
        at, since = setter and setter.at, self.source.at
        return bool(child.pk and child.level.parent not in child.before and at and since and at >= since)

    def _former(self, move: Change) -> Draft | None:
        for level in LEVELS[:-1]:
            if pk := getattr(move, f"former_{level.word}_id"):
                return self.drafts.stored[level].get(pk)
        return None

    def _made_again(self, parent: Draft, values: dict[str, Any], child: Draft) -> Draft:
        level, values = LEVELS[LEVELS.index(parent.level) + 1], dict(values)
        name = values.pop(level.name)
        found = self.drafts.child(parent, name)
        return found or self.drafts.add(Draft(level, name, parent, values=values, added_by=child.added_by))

    def _keep(self, draft: Draft, field: str, reason: str) -> None:
        self.staying.append(Staying(" / ".join(draft.stored_path), shown_field(draft.level, field), reason))


def _is_later(draft: Draft, name: str, change: Change) -> bool:
    setter = draft.setters.get(name)
    return bool(setter and setter.source != change.made_by_id and draft.last_changes[name] > change.pk)


def links_to(model: Any) -> Iterator[tuple[QuerySet[Any], str]]:
    """The rows of each table that can point to the model, and the field by which they do."""
    for relation in model._meta.get_fields(include_hidden=True):
        if relation.auto_created and (relation.one_to_many or relation.one_to_one):
            yield relation.related_model._default_manager.all(), relation.field.name


def _in_use(level: Level, source: Import) -> set[int]:
    added, used = level.model.objects.filter(added_by=source), set[int]()
    for rows, link in links_to(level.model):
        if rows.model not in BELONGINGS and not getattr(rows.model, "comes_by_itself", False):
            used.update(rows.filter(**{f"{link}__in": added}).values_list(link, flat=True))
    return used
