"""Carry out an import. The browser, the command line and the demo all come through here."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotations.models import Case, Change, Image, Import
from annotations.services.importing.contents import Contents
from annotations.services.importing.entry import Entry
from annotations.services.importing.images import Importer
from annotations.services.importing.mapping import SheetMapping
from annotations.services.importing.planning.diff import EVERYTHING
from annotations.services.importing.planning.drafts import CASE
from annotations.services.importing.planning.forecast import Forecast, forecast
from annotations.services.importing.planning.plan import Delivery, ImportPlan, plan_import
from annotations.services.importing.planning.rows import Remark, Statements, statements_of
from annotations.services.importing.saving import Overtaken, Saver
from annotations.services.importing.staging import Content, stage_for
from annotations.services.records.duplicates import open_pairs
from annotations.services.records.sightings import record_sightings
from annotations.services.records.writing import Writer
from annotations.services.tissue.finding import find_missing
from annotations.sheets.file_names import FileIndex
from oralsite.progress import Progress, no_progress, part_of
from oralsite.projects import audit
from oralsite.projects.models import Project, Site, User


@dataclass(frozen=True)
class Outcome:
    """`report` names no old or new value, so it can be kept with a job."""

    planned: Forecast
    diff: dict[str, Any]
    report: dict[str, Any]
    correctable: bool


def delivery_of(
    project: Project,
    contents: Contents,
    mapping: SheetMapping | None,
    *,
    site: Site | None = None,
    accepted: Collection[str] = (),
) -> Delivery:
    """A file that the survey set aside, such as a mask, comes in only if a row names it and nothing else."""
    files = {name: sha256 for name, sha256 in contents.digests.items() if name not in contents.refused}
    sheet = statements_of(mapping, with_images=bool(files))
    pictures, aside = FileIndex(files), FileIndex(contents.refused)
    cells = [entry.file for entry in sheet.entries if entry.file] if contents.refused else []
    named = {name for cell in cells if not pictures.matches(cell) for name in aside.matches(cell)}
    files |= {name: contents.digests[name] for name in named if name in contents.digests}
    left_out = [Remark(name, reason) for name, reason in contents.refused.items() if name not in files]
    return Delivery(project, files, sheet, site, accepted, left_out)


def carry_out(
    delivery: Delivery,
    files: Mapping[str, Path],
    *,
    kind: str,
    source: Import,
    progress: Progress,
    shown: Collection[str] | None = None,
) -> Outcome:
    """`source` is saved if anything is written. `shown` has the keys of the only changes that may be made."""
    project, actor = delivery.project, source.author
    with stage_for(project) as stage:
        plan = plan_import(delivery)
        if shown is not None and not set(shown).issuperset(plan.keys):
            raise Overtaken
        planned, diff = forecast(plan), plan.diff_as_json()
        if any(plan.drafts.written()):
            source.save()
        saver, share = Saver(plan.drafts, Writer(actor, source)), 0.1 if plan.new_images else 0.9
        record_sightings(actor, _stated_references(plan))
        saver.save(part_of(progress, 0, share))
        damaged = Importer(saver, stage, kind).run(plan, files, part_of(progress, share, 0.9))
    find_missing(_touched(project, source), part_of(progress, 0.9, 1))
    report = {
        "import": source.pk,
        "added": len(plan.new_images) - len(damaged),
        "known": sum(bool(row.file) for row in plan.rows) - len(plan.new_images),
        "records": sum(not row.file for row in plan.rows),
        "changed": len(plan.changes),
        "held_back": len(plan.doubts.held),
        # The project's unresolved pairs, as far as the importer may see them.
        "duplicates": open_pairs(project, actor).count(),
        "refused": [asdict(remark) for remark in (*plan.refused, *damaged)],
    }
    target = source if source.pk else project
    if delivery.files:
        audit.record("images.imported", project=project, actor=actor, target=target, added=report["added"])
    if report["records"]:
        audit.record("sheet.imported", project=project, actor=actor, target=target, rows=report["records"])
    return Outcome(planned, diff, report, any(remark.row for remark in plan.refused))


def new_import(project: Project, actor: User | None, site: Site | None = None) -> Import:
    return Import(project=project, site=site, author=actor, at=timezone.now())


def import_picture(entry: Entry, path: Path, *, kind: str, source: Import) -> dict[str, Any]:
    """One file with its row, for a caller that has no doubts. Returns the report."""
    files = {entry.file: path}
    digests = {entry.file: Content.of(files).sha256}
    delivery = Delivery(source.project, digests, Statements([entry]), source.site, [EVERYTHING])
    return carry_out(delivery, files, kind=kind, source=source, progress=no_progress).report


def _touched(project: Project, source: Import) -> QuerySet[Image]:
    """The images that it added or changed."""
    if not source.pk:
        return project.images.none()
    return project.images.filter(
        Q(added_by=source) | Q(pk__in=Change.objects.filter(made_by=source).values("image"))
    )


def _stated_references(plan: ImportPlan) -> Iterator[Case]:
    """Whoever states a reference knows it, even if it was there already."""
    for case in {plan.drafts.find(row.path) for row in plan.rows if row.entry.diagnosis}:
        if case and case.pk and case.level is CASE:
            yield Case(pk=case.pk, reference=case.value("reference"))
