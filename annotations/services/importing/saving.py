"""Write drafts to the database, through the one writer of records, some thousands at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Model
from django.utils.translation import gettext as _

from annotations.models import Change, Sighting
from annotations.services.importing.planning.drafts import CASE, IMAGE, PATIENT, SITE, Draft, Drafts, Level
from annotations.services.records.frozen import frozen_among
from annotations.services.records.writing import (
    REFERENCE,
    Edit,
    Writer,
    add_records,
    change_each,
    field_names,
    remove_records,
    value_of,
)
from oralsite.linking import joined
from oralsite.progress import Progress
from oralsite.projects import audit
from oralsite.projects.services.projects import site_named
from oralsite.refusal import Refusal

# Other writers wait for a transaction of this many records for well under a second.
RECORDS_AT_ONCE = 4000


class Overtaken(Refusal):
    def __init__(self) -> None:
        super().__init__(
            _("Records changed after this was checked, so it stopped. Try again to see what is left.")
        )


class Saver:
    def __init__(self, drafts: Drafts, by: Writer) -> None:
        self.drafts, self.by, self.project = drafts, by, drafts.project

    def save(self, progress: Progress) -> None:
        """All but the records that wait for a file. Those of one patient are written together."""
        written = [draft for draft in self.drafts.written() if not draft.waits and draft.level is not SITE]
        done = 0
        for part in _parts(written):
            progress(
                done / len(written),
                _("Record %(number)d of %(total)d") % {"number": done + 1, "total": len(written)},
            )
            self._save(part)
            done += len(part)

    @contextmanager
    def parents_of(self, draft: Draft) -> Iterator[None]:
        """One transaction for a new image, and for the records above it that are still new."""
        new = _new_above(draft)
        try:
            with transaction.atomic():
                for parent in new:
                    if parent.level is SITE:
                        self._add_site(parent)
                    else:
                        self._add([parent])
                yield
        except BaseException:
            for parent in new:
                parent.pk = None
            raise

    def new_record(self, draft: Draft) -> Any:
        origin = draft.added_by.source if self.by.undoing else self.by.source and self.by.source.pk
        parent = {draft.level.parent: draft.parent.pk}
        return draft.level.model(project_id=self.project.pk, added_by_id=origin, **parent)

    @transaction.atomic
    def _save(self, part: Sequence[Draft]) -> None:
        by_level = {level: [one for one in part if one.level is level] for level in (PATIENT, CASE, IMAGE)}
        for site in dict.fromkeys(site for draft in by_level[PATIENT] for site in _new_above(draft)):
            self._add_site(site)
        for level, drafts in by_level.items():
            changed = [one for one in drafts if one.pk and one.before and not one.removed]
            self._add([one for one in drafts if not one.pk])
            self._change(level, changed)
        _hand_down_sightings(by_level[IMAGE])
        for level, drafts in reversed(by_level.items()):
            self._remove(level, [one for one in drafts if one.removed])

    def _add(self, drafts: Sequence[Draft]) -> None:
        edits = [Edit(self.new_record(one), {one.level.name: one.name, **one.filled()}) for one in drafts]
        add_records(edits, self.by)
        for draft, edit in zip(drafts, edits, strict=True):
            draft.pk = edit.record.pk

    def _add_site(self, draft: Draft) -> None:
        draft.pk = site_named(self.project, draft.name).pk
        if (source := self.by.source) and draft.name not in source.new_sites:
            source.new_sites.append(draft.name)
            source.save(update_fields=["new_sites"])

    def _change(self, level: Level, drafts: Sequence[Draft]) -> None:
        edits = []
        for draft, record in self._fresh(level, drafts):
            stored = {name: old.pk if name == level.parent else old for name, old in draft.before.items()}
            if any(value_of(record, name) != old for name, old in stored.items()):
                raise Overtaken
            values = {name: draft.parent.pk if name == level.parent else draft.value(name) for name in stored}
            edits.append(Edit(record, values, _left(draft)))
        moved = [edit.record.pk for edit in edits if level is CASE and level.parent in edit.values]
        if moved and frozen_among(CASE.model.objects.filter(pk__in=moved)):
            raise Overtaken
        change_each(edits, self.by)
        self._log_changes(level, edits)
        if self.by.undoing:
            undone = [draft.last_changes[name] for draft in drafts for name in draft.before]
            Change.objects.filter(pk__in=undone).update(undone=True)

    def _remove(self, level: Level, drafts: Sequence[Draft]) -> None:
        records = [record for _draft, record in self._fresh(level, drafts)]
        below = {PATIENT: CASE, CASE: IMAGE}.get(level)
        if records and below and below.model.objects.filter(**{f"{level.word}__in": records}).exists():
            raise Overtaken
        self._log(f"{level.word}.removed", records)
        remove_records(records)

    def _fresh(self, level: Level, drafts: Sequence[Draft]) -> list[tuple[Draft, Any]]:
        rows = (
            level.model.objects.select_for_update().filter(pk__in=[one.pk for one in drafts]).order_by("pk")
        )
        records = {record.pk: record for record in rows}
        if len(records) < len(drafts):
            raise Overtaken
        return [(draft, records[draft.pk]) for draft in drafts]

    def _log_changes(self, level: Level, edits: Sequence[Edit]) -> None:
        own = {*REFERENCE, level.parent}
        fields = field_names({name: None for edit in edits for name in edit.values if name not in own})
        self._log(f"{level.word}.moved", [one.record for one in edits if level.parent in one.values])
        self._log(
            f"{level.word}.updated", [one.record for one in edits if one.values.keys() - own], fields=fields
        )
        self._log("reference.set", [one.record for one in edits if one.values.keys() & REFERENCE])

    def _log(self, action: str, records: Sequence[Model], **detail: Any) -> None:
        if records:
            target, ids = self.by.source or self.project, [record.pk for record in records]
            audit.record(action, project=self.project, actor=self.by.actor, target=target, ids=ids, **detail)


def _parts(written: Sequence[Draft]) -> Iterator[list[Draft]]:
    """Patients between whom something moves are in one part."""
    moved = (one for one in written if one.level is not PATIENT and one.level.parent in one.before)
    links = joined((_patient(one), _patient(one.before[one.level.parent])) for one in moved)
    group_of = {patient: group for group in links for patient in group}
    groups: dict[object, list[Draft]] = defaultdict(list)
    for draft in written:
        groups[group_of.get(patient := _patient(draft), patient)].append(draft)
    part: list[Draft] = []
    for group in groups.values():
        part += group
        if len(part) >= RECORDS_AT_ONCE:
            yield part
            part = []
    if part:
        yield part


def _new_above(draft: Draft) -> list[Draft]:
    return [*_new_above(draft.parent), draft.parent] if draft.parent and not draft.parent.pk else []


def _patient(draft: Draft) -> Draft:
    return draft if draft.level is PATIENT else _patient(draft.parent)


def _left(draft: Draft) -> dict[str, Any]:
    """Where a record was, if its move emptied that: enough to make it again."""
    former, emptied = draft.before.get(draft.level.parent), list[dict[str, Any]]()
    while former and former.removed:
        emptied.insert(0, {former.level.name: former.name, **former.filled()})
        former = former.parent
    return {"old": emptied, f"former_{former.level.word}_id": former.pk} if former and emptied else {}


def _hand_down_sightings(images: Sequence[Draft]) -> None:
    """Whoever saw the reference of a case that goes has seen that of the case that takes its image."""
    heirs = {old.pk: one.parent.pk for one in images if (old := one.before.get("case_id")) and old.removed}
    seen = Sighting.objects.filter(case__in=heirs).order_by("at")
    for sighting in seen:
        kept, _added = Sighting.objects.get_or_create(
            user_id=sighting.user_id, case_id=heirs[sighting.case_id]
        )
        Sighting.objects.filter(pk=kept.pk, at__gt=sighting.at).update(at=sighting.at)
