"""Reads that were made elsewhere, on glass or in a spreadsheet. All of a sheet is taken, or none of it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from django.core.files import File
from django.db import transaction
from django.db.models import Max, Q
from django.utils.translation import gettext as _

from annotations.sheets.text import folded
from annotations.sheets.values import is_missing
from oralsite.files.uploads import on_disk
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal
from raters.models import Aid, Assignment, Confidence, Read, ReadImport, Study, StudyCase, StudyRater
from raters.services.design.allocation import fresh_aliases
from raters.services.design.amendments import log_amendment
from raters.services.design.locking import require_opened
from raters.services.reading.circumstances import Circumstances, record_import
from raters.services.reading.conditions import Conditions
from raters.services.reading.sheet_preview import choices_for
from raters.sheets.grades import Grades, spelling
from raters.sheets.lines import Line, read_lines
from raters.sheets.table import MOST_RATERS, sitting_of
from raters.stats import AIDED, NOT_READ, UNAIDED

AssignmentKey = tuple[int, int, int, int]
KEY_FIELDS = ("rater_id", "round_id", "study_case_id", "repeat")


@dataclass(frozen=True)
class ImportedReads:
    added: int
    already_there: int
    notes: list[str]


def import_reads(
    *,
    study: Study,
    path: Path,
    source: str,
    new_raters: bool,
    actor: User | None,
    condition: str = "",
    despite_design: bool | None = None,
    columns: Sequence[tuple[str, str]] = (),
    encoding: str = "",
    **declared: Any,
) -> ImportedReads:
    """`source` says in words how they were made, and `declared` sets any of the `Circumstances`.

    A misspelt name would count twice, so new raters must be allowed. For the other options, see `Conditions`.
    """
    sheet, circumstances = read_lines(path, choices_for(study, columns, encoding)), Circumstances(**declared)
    with transaction.atomic():
        require_opened(study)
        importer = _Importer(study, Conditions(study, condition, despite_design))
        for line in sheet.lines:
            importer.take(line)
        if importer.newcomers and not new_raters:
            names = {"names": ", ".join(importer.newcomers)}
            raise Refusal(
                _("The study has no such raters: %(names)s. Correct the names, or allow new raters.") % names
            )
        if not importer.rows:
            raise Refusal(_("The sheet holds no read."))
        importer.conditions.require_settled()
        circumstances.require_possible(importer.most_rounds())
        reads = importer.new_reads()
        if added := len(reads):
            importer.save(reads, record_import(study, source, circumstances, actor))
        audit.record("study.reads_imported", project=study.project, actor=actor, target=study, reads=added)
        if added and study.is_closed:
            log_amendment(
                study, _("Reads imported after closing: %(count)d.") % {"count": added}, source, actor
            )
    unread = [_("The sheet's truth was not read: the study keeps its own reference.")]
    notes = sheet.notes + unread * any("truth" in line.cells for line in sheet.lines) + importer.departures()
    return ImportedReads(added, len(importer.rows) - added, notes)


def import_uploaded_reads(*, sheet: "File[bytes]", **options: Any) -> ImportedReads:
    with on_disk(sheet) as path:
        return import_reads(path=path, **options)


class _Importer:
    def __init__(self, study: Study, conditions: Conditions) -> None:
        self.study, self.conditions, self.grades = study, conditions, Grades(study.scale)
        self.raters = {folded(str(rater)): rater for rater in study.raters.select_related("user")}
        self.raters = {
            folded(one.user.username): one for one in self.raters.values() if one.user
        } | self.raters
        self.newcomers: list[str] = []
        self.rounds = {one.number: one for one in study.rounds.filter(number__gt=0)}
        self.entries: dict[str, list[StudyCase]] = defaultdict(list)
        for entry in study.cases.filter(practice=False).select_related("image", "case__patient__site"):
            for name in {str(entry), str(entry.region_id or entry), entry.case.code}:
                self.entries[folded(name)].append(entry)
        self.rows: dict[tuple[AssignmentKey, bool], tuple[Line, Read]] = {}

    def take(self, line: Line) -> None:
        if (grade := self.grades.read(line.rating, line.row)) == NOT_READ:
            return
        if line.cells.get("kind", "").lower() == "model":
            raise Refusal(
                _("Row %(row)d is a model's. Only people's reads can be imported.") % {"row": line.row}
            )
        number, condition, repeat = sitting_of(line)
        if number not in self.rounds or condition not in (UNAIDED, AIDED):
            raise Refusal(
                _("Row %(row)d: the round must be 1 to %(last)d, and the condition unaided or aided.")
                % {"row": line.row, "last": max(self.rounds)}
            )
        rater, entry = self._rater(line), self._entry(line)
        aided = self.conditions.is_aided(line, self.rounds[number], entry)
        key = (rater.pk, self.rounds[number].pk, entry.pk, repeat), aided
        if key in self.rows:
            raise Refusal(
                _("Row %(row)d repeats the read in row %(first)d.")
                % {"row": line.row, "first": self.rows[key][0].row}
            )
        self.rows[key] = (
            line,
            Read(
                aided=key[1],
                grade=grade or "",
                confidence=_confidence(line),
                comment=line.cells.get("comment", ""),
            ),
        )

    def most_rounds(self) -> int:
        sittings = {(rater, entry, number) for (rater, number, entry, _repeat), _aided in self.rows}
        return max(Counter(one[:2] for one in sittings).values())

    def new_reads(self) -> list[tuple[AssignmentKey, Read]]:
        keys = [f"assignment__{name}" for name in KEY_FIELDS]
        made = Read.objects.filter(assignment__rater__study=self.study)
        earlier = {
            (tuple(key), aided): (grade, sheet)
            for *key, aided, grade, sheet in made.values_list(*keys, "aided", "grade", "read_import")
        }
        for key, (line, read) in self.rows.items():
            # A read made here clashes whatever it says, or the outcome would give the hidden answer away.
            if (there := earlier.get(key)) and (not there[1] or there[0] != read.grade):
                raise Refusal(
                    _("Row %(row)d: %(name)s already has a read of that case, and a read never changes.")
                    % {"row": line.row, "name": line.rater}
                )
        return [(key[0], read) for key, (_line, read) in self.rows.items() if key not in earlier]

    def save(self, reads: list[tuple[AssignmentKey, Read]], record: ReadImport) -> None:
        assigned = Assignment.objects.filter(rater__study=self.study).order_by()
        known = {tuple(key): pk for pk, *key in assigned.values_list("pk", *KEY_FIELDS)}
        new = [key for key in dict.fromkeys(key for key, _read in reads) if key not in known]
        last, random = assigned.aggregate(last=Max("position"))["last"] or 0, np.random.default_rng()
        aliases = fresh_aliases(len(new), set(assigned.values_list("alias", flat=True)), random)
        # Its rater may yet be shown such a case here, so it is disguised and shuffled like any other.
        created = Assignment.objects.bulk_create(
            Assignment(alias=alias, position=last + 1 + place, **dict(zip(KEY_FIELDS, key, strict=True)))
            for key, alias, place in zip(new, aliases, random.permutation(len(new)).tolist(), strict=True)
        )
        known |= {key: one.pk for key, one in zip(new, created, strict=True)}
        for key, read in reads:
            read.assignment_id, read.read_import, read.submitted_at = known[key], record, record.at
        Read.objects.bulk_create(read for _key, read in reads)
        # Someone who reads here is offered a case until the last answer that its round asks for is in.
        helped = ~Q(round__aid=Aid.NONE) & Q(study_case__aid_score__isnull=False)
        answered = {
            aided: Q(pk__in=record.reads.filter(aided=aided).values("assignment")) for aided in (False, True)
        }
        outside = Q(rater__user=None) & (answered[False] | answered[True])
        assigned.filter(outside | helped & answered[True] | ~helped & answered[False]).update(
            done=True, draft=None
        )

    def departures(self) -> list[str]:
        """Reads made elsewhere may depart from the design. They are kept, and the lead is told."""
        study = self.study
        entries = {entry.pk: entry for named in self.entries.values() for entry in named}
        confined = dict(study.project.memberships.exclude(site=None).values_list("user", "site"))
        sites = {rater.pk: confined.get(rater.user_id) for rater in self.raters.values() if rater.user_id}
        excluded = _("Reads of excluded cases, kept but in no result: %(count)d (first in row %(row)d).")
        elsewhere = _("Reads of cases outside the rater's own site: %(count)d (first in row %(row)d).")
        unplanned = _("Aided reads, though the study plans no help: %(count)d (first in row %(row)d).")
        contrary = _(
            "Reads under another condition than their round plans: %(count)d (first in row %(row)d)."
        )
        rows: dict[str, list[int]] = defaultdict(list)
        departing = set(self.conditions.contrary_rows)
        for ((rater, _round, entry, _repeat), _aided), (line, _read) in self.rows.items():
            if entries[entry].exclusion_reason:
                rows[excluded].append(line.row)
                continue
            if sites.get(rater) not in (None, entries[entry].case.patient.site_id):
                rows[elsewhere].append(line.row)
            if line.row in departing:
                rows[unplanned if study.aid == Aid.NONE else contrary].append(line.row)
        return [note % {"count": len(found), "row": found[0]} for note, found in rows.items()]

    def _rater(self, line: Line) -> StudyRater:
        if (key := folded(line.rater)) not in self.raters:
            if len(self.raters) >= MOST_RATERS or len(line.rater) > 150:
                raise Refusal(_("Row %(row)d: too many raters, or too long a name.") % {"row": line.row})
            self.raters[key] = self.study.raters.create(name=line.rater)
            self.newcomers.append(line.rater)
        return self.raters[key]

    def _entry(self, line: Line) -> StudyCase:
        name = line.cells.get("unit") or line.cells["case"]
        found = self.entries.get(folded(name), [])
        for field, of in (
            ("site", lambda one: one.case.patient.site),
            ("patient", lambda one: one.case.patient),
        ):
            if len(found) > 1 and field in line.cells:
                found = [one for one in found if folded(str(of(one))) == folded(line.cells[field])]
        if len(found) != 1:
            message = (
                _(
                    "Row %(row)d: “%(name)s” fits several. Add a site or patient column, or name the image "
                    "or region."
                )
                if found
                else _("Row %(row)d: the study has no case “%(name)s”.")
            )
            raise Refusal(message % {"row": line.row, "name": name})
        return found[0]


def _confidence(line: Line) -> int | None:
    if is_missing(cell := line.cells.get("confidence", "")):
        return None
    for level in Confidence:
        if spelling(cell) in (str(level.value), level.name.lower()):
            return level
    raise Refusal(_("Row %(row)d: confidence is low, medium or high, or 1 to 3.") % {"row": line.row})
