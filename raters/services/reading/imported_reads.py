"""Reads that were made elsewhere, on glass or in a spreadsheet. All of a sheet is taken, or none of it."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.sheets.text import folded
from annotations.sheets.values import is_missing
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal
from raters.models import Aid, Assignment, Confidence, Read, Study, StudyCase, StudyRater
from raters.services.design.amendments import log_amendment
from raters.services.design.locking import require_opened
from raters.sheets.grades import Grades, spelling
from raters.sheets.layout import Line, read_lines
from raters.sheets.table import MOST_RATERS, sitting_of
from raters.stats import AIDED, NOT_READ, UNAIDED

AssignmentKey = tuple[int, int, int, int]  # rater, round, entry, repeat


@dataclass(frozen=True)
class ImportedReads:
    added: int
    already_there: int
    notes: list[str]


def import_reads(
    *, study: Study, path: Path, source: str, new_raters: bool, actor: User | None
) -> ImportedReads:
    """`source` says how they were made. A misspelt name would count twice, so new raters must be allowed."""
    sheet = read_lines(path)
    with transaction.atomic():
        require_opened(study)
        importer = _Importer(study, source)
        for line in sheet.lines:
            importer.take(line)
        if importer.newcomers and not new_raters:
            names = {"names": ", ".join(importer.newcomers)}
            raise Refusal(
                _("The study has no such raters: %(names)s. Correct the names, or allow new raters.") % names
            )
        if not importer.rows:
            raise Refusal(_("The sheet holds no read."))
        added = importer.save()
        audit.record("study.reads_imported", project=study.project, actor=actor, target=study, reads=added)
        if added and study.is_closed:
            log_amendment(
                study, _("Reads imported after closing: %(count)d.") % {"count": added}, source, actor
            )
    unread = [_("The sheet's truth was not read: the study keeps its own reference.")]
    notes = sheet.notes + unread * any("truth" in line.cells for line in sheet.lines) + importer.departures()
    return ImportedReads(added, len(importer.rows) - added, notes)


def import_uploaded_reads(*, sheet: "File[bytes]", **options: Any) -> ImportedReads:
    with TemporaryDirectory() as folder:
        path = Path(folder, f"reads{Path(str(sheet.name)).suffix[:10]}")
        with path.open("wb") as copied:
            copied.writelines(sheet.chunks())
        return import_reads(path=path, **options)


class _Importer:
    def __init__(self, study: Study, source: str) -> None:
        self.study, self.source, self.grades = study, source, Grades(study.scale)
        self.raters = {folded(str(rater)): rater for rater in study.raters.select_related("user")}
        self.raters = {
            folded(one.user.username): one for one in self.raters.values() if one.user
        } | self.raters
        self.newcomers: list[str] = []
        self.rounds = dict(study.rounds.filter(number__gt=0).values_list("number", "pk"))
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
        key = (self._rater(line).pk, self.rounds[number], self._entry(line).pk, repeat), condition == AIDED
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
                submitted_at=timezone.now(),
            ),
        )

    def save(self) -> int:
        assigned = Assignment.objects.filter(rater__study=self.study).order_by()
        assignment_ids = {
            tuple(key): pk
            for pk, *key in assigned.values_list("pk", "rater", "round", "study_case", "repeat")
        }
        made = Read.objects.filter(assignment__in=assigned).values_list(
            "assignment", "aided", "grade", "read_import"
        )
        earlier = {(pk, aided): (grade, source) for pk, aided, grade, source in made}
        position, assignments, reads = assigned.aggregate(last=Max("position"))["last"] or 0, [], []
        for (key, aided), (line, read) in self.rows.items():
            if key not in assignment_ids:
                fields = dict(zip(("rater_id", "round_id", "study_case_id", "repeat"), key, strict=True))
                assignments.append(Assignment(position=(position := position + 1), **fields))
                assignment_ids[key] = assignments[-1].pk
            if (there := earlier.get((assignment_ids[key], aided))) is None:
                read.assignment_id = assignment_ids[key]
                reads.append(read)
            # A read made here clashes whatever it says, or the outcome would give the hidden answer away.
            elif not there[1] or there[0] != read.grade:
                raise Refusal(
                    _("Row %(row)d: %(name)s already has a read of that case, and a read never changes.")
                    % {"row": line.row, "name": line.rater}
                )
        Assignment.objects.bulk_create(assignments)
        if reads:
            record = self.study.imports.create(source=self.source, at=timezone.now())
            for read in reads:
                read.read_import = record
        Read.objects.bulk_create(reads)
        finished = assigned.filter(pk__in=made.exclude(read_import=None).values("assignment"))
        # Someone who reads here is still owed the model's help after an imported unaided answer.
        owed = Q(round__aid=Aid.AFTER, rater__user__isnull=False, study_case__aid_score__isnull=False)
        finished.filter(~owed | Q(pk__in=made.filter(aided=True).values("assignment"))).update(
            done=True, draft=None
        )
        return len(reads)

    def departures(self) -> list[str]:
        """Reads made elsewhere may depart from the design. They are kept, and the lead is told."""
        study = self.study
        entries = {entry.pk: entry for named in self.entries.values() for entry in named}
        confined = dict(study.project.memberships.exclude(site=None).values_list("user", "site"))
        sites = {rater.pk: confined.get(rater.user_id) for rater in self.raters.values() if rater.user_id}
        excluded = _("Reads of excluded cases, kept but in no result: %(count)d (first in row %(row)d).")
        elsewhere = _("Reads of cases outside the rater's own site: %(count)d (first in row %(row)d).")
        unplanned = _("Aided reads, though the study plans no help: %(count)d (first in row %(row)d).")
        rows: dict[str, list[int]] = defaultdict(list)
        for ((rater, _round, entry, _repeat), aided), (line, _read) in self.rows.items():
            if entries[entry].exclusion_reason:
                rows[excluded].append(line.row)
                continue
            if sites.get(rater) not in (None, entries[entry].case.patient.site_id):
                rows[elsewhere].append(line.row)
            if aided and study.aid == Aid.NONE:
                rows[unplanned].append(line.row)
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
