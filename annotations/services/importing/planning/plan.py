"""Decide what each file and row of an import becomes, before anything is written."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from django.utils.translation import gettext as _

from annotations.services.importing.entry import Entry
from annotations.services.importing.planning.diff import Doubts, Line, key_of, lines_of
from annotations.services.importing.planning.doubts import undoubted
from annotations.services.importing.planning.drafts import CASE, Draft, Drafts
from annotations.services.importing.planning.filing import Filer
from annotations.services.importing.planning.matching import Matcher
from annotations.services.importing.planning.moves import Mover, mapped_extras
from annotations.services.importing.planning.past import Past
from annotations.services.importing.planning.renames import without_open_renames
from annotations.services.importing.planning.rows import Remark, Row, Statements
from annotations.services.importing.planning.updates import Updater
from annotations.services.records.sites import SiteNames
from annotations.services.records.validation import EXTRA
from annotations.sheets.text import folded
from oralsite.projects.models import Project, Site
from oralsite.refusal import Refusal


@dataclass(frozen=True)
class Delivery:
    """What came. `files` gives each picture's hash, by name, and `site` confines the import."""

    project: Project
    files: Mapping[str, str] = field(default_factory=dict)
    sheet: Statements = field(default_factory=Statements)
    site: Site | None = None
    accepted: Collection[str] = ()
    left_out: Sequence[Remark] = ()


@dataclass
class ImportPlan:
    """`rows` are those that go through. `named` gives the first row for each record that they speak of."""

    drafts: Drafts
    doubts: Doubts
    rows: list[Row]
    refused: list[Remark]
    named: dict[Draft, int | None]
    new_images: list[Draft]

    @cached_property
    def changes(self) -> list[Line]:
        stored = (draft for draft in self.drafts.written() if draft.pk)
        lines = [line for draft in stored for line in lines_of(draft, self.named.get(draft))]
        return sorted(lines, key=lambda line: (line.row is None, line.row or 0))

    @property
    def lines(self) -> list[Line]:
        """All that a preview shows."""
        return [*self.changes, *(line for doubt in self.doubts.raised.values() for line in doubt.lines)]

    @cached_property
    def keys(self) -> list[str]:
        return [line.key for line in self.changes]

    @property
    def fingerprint(self) -> str:
        """It differs as soon as the import would change anything else."""
        return key_of(sorted(self.keys))

    def diff_as_json(self) -> dict[str, Any]:
        return {
            "changes": [line.as_json() for line in self.changes],
            "held": [line for doubt in self.doubts.held for line in doubt.as_json()],
        }


def plan_import(delivery: Delivery) -> ImportPlan:
    drafts, doubts = Drafts(delivery.project, delivery.site), Doubts(frozenset(delivery.accepted))
    sheet, files = _as_spelled(_with_sites(delivery), drafts), delivery.files
    matcher = Matcher(drafts, files, sheet)
    matched = matcher.rows()
    refused = [*sheet.refused, *matcher.refused, *delivery.left_out]
    filer = Filer(drafts, Past(drafts), files, sheet.columns)
    everyone = list(_filed(matched, filer, refused))

    rows = undoubted(everyone, filer, doubts)
    rows, renames = without_open_renames(rows, everyone, drafts, doubts)
    mover = Mover(drafts, doubts, everyone)
    rows = mover.move(rows)
    for case, code in renames.items():
        drafts.place(case, case.parent, code)

    updater, kept = Updater(drafts, doubts), []
    # A row that names only a patient speaks of the cases that the other rows bring too.
    for row in sorted(rows, key=lambda row: -len(row.path)):
        try:
            updater.add(row, files.get(row.file, ""))
            kept.append(row)
        except Refusal as refusal:
            refused.append(row.refusal(refusal))
    updater.update()
    mapped = mapped_extras(kept)
    mover.hand_down(mapped)
    mover.remove_emptied(mapped)
    refused.sort(key=lambda remark: (remark.row is None, remark.row or 0))
    return ImportPlan(drafts, doubts, kept, refused, updater.rows | mover.rows, updater.new_images)


def _filed(rows: Sequence[Row], filer: Filer, refused: list[Remark]) -> Iterator[Row]:
    for row in rows:
        try:
            filer.file(row)
        except Refusal as refusal:
            refused.append(row.refusal(refusal))
        else:
            yield row


def _with_sites(delivery: Delivery) -> Statements:
    """Each row with the site that it means today."""
    own, current = delivery.site, cache(SiteNames(delivery.project).current)
    entries: list[Entry] = []
    refused = list(delivery.sheet.refused)
    for entry in delivery.sheet.entries:
        try:
            site = entry.site and current(entry.site)
            if own and site and folded(site) != folded(own.name):
                raise Refusal(_("The row is for another site than %(site)s.") % {"site": own})
        except Refusal as refusal:
            refused.append(Remark(entry.file, str(refusal), entry.row))
        else:
            site = own.name if own else site
            entries.append(entry if site == entry.site else replace(entry, site=site))
    return Statements(entries, refused, delivery.sheet.columns)


def _as_spelled(sheet: Statements, drafts: Drafts) -> Statements:
    """An extra column “Note” is the project's extra field “note”."""
    fields = {name for case in drafts.stored[CASE].values() for name in case.values if name.startswith(EXTRA)}
    stored = {name.removeprefix(EXTRA) for name in fields}
    columns = {column for entry in sheet.entries for column in entry.extra}
    known = {folded(name): name for name in sorted(stored - columns)}
    spelled = {column: known[folded(column)] for column in columns - stored if folded(column) in known}
    if not spelled:
        return sheet
    entries = [
        replace(entry, extra={spelled.get(column, column): cell for column, cell in entry.extra.items()})
        for entry in sheet.entries
    ]
    return replace(sheet, entries=entries)
