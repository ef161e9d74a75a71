"""Carry out a plan: its files through the importer, then its rows that bring none."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from annotations.services.importing.entry import Entry
from annotations.services.importing.images import Importer
from annotations.services.importing.plan import ImportPlan, Remark
from annotations.services.importing.rows import case_for, patient_for, update_image
from oralsite.progress import Progress, part_of
from oralsite.projects import audit
from oralsite.refusal import Refusal


def carry_out(
    plan: ImportPlan, files: Mapping[str, Path], importer: Importer, progress: Progress
) -> dict[str, Any]:
    """Return the report, as JSON."""
    share = 0.9 if plan.entries else 0
    report = importer.run(plan, files, part_of(progress, 0, share)).as_json()
    written = set()
    for index, entry in enumerate(plan.records):
        progress(share + (1 - share) * index / len(plan.records), _("Row %(row)d") % {"row": entry.row})
        try:
            _write(entry, plan, importer)
            written.add(entry.row)
        except Refusal as refusal:
            report["refused"].append(asdict(Remark(entry.file, str(refusal), entry.row)))
    if written:
        project = importer.project
        audit.record(
            "sheet.imported", project=project, actor=importer.actor, target=project, rows=len(written)
        )
    return {**report, "records": len(written)}


def _write(entry: Entry, plan: ImportPlan, importer: Importer) -> None:
    project, site, actor = importer.project, importer.site, importer.actor
    if image := plan.known_by_row.get(entry.row):
        update_image(image, entry, project=project, site=site, actor=actor)
    elif entry.case:
        case_for(entry, project=project, site=site, actor=actor)
    else:
        patient_for(entry, project=project, site=site, actor=actor)
