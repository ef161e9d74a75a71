"""Make a model of a sheet of predictions."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path

from django.db import transaction

from classifier.models import ImportedModel, ImportedPrediction, Origin
from classifier.plans.domain import Domain
from classifier.services.datasets.declarations import record_declaration
from classifier.services.evaluation.looks import Kind
from classifier.services.importing.planning import ImportPlan, Options, layout_of
from classifier.services.training.names import free_name
from oralsite.projects import audit
from oralsite.projects.models import Project, User

LONGEST_FILE_NAME = 255
LONGEST_SOURCE = 500


@dataclass(frozen=True)
class ImportedSheet:
    model: ImportedModel
    plan: ImportPlan


def digest_of(path: Path) -> str:
    with path.open("rb") as sheet:
        return hashlib.file_digest(sheet, "sha256").hexdigest()


def import_predictions(
    *,
    project: Project,
    path: Path,
    name: str,
    options: Options,
    file_name: str = "",
    source: str = "",
    actor: User | None,
) -> ImportedSheet:
    """With a row in doubt, nothing is imported."""
    layout = layout_of(project, path, options.encoding)
    with transaction.atomic():
        # First, since it locks the project: no case is then merged between the plan and the write.
        name = free_name(project, name)
        plan = ImportPlan(project, layout, options)
        plan.require_settled()
        found, threshold = plan.reading.predictions, plan.reading.threshold
        model = ImportedModel.objects.create(
            project=project,
            name=name,
            origin=Origin.IMPORTED,
            threshold=threshold.value,
            threshold_source=threshold.source,
            unit=plan.unit,
            scale=project.scale,
            positive=project.positive,
            grades=found.grades,
            domain=asdict(Domain.of(plan.images)),
            file_name=(file_name or path.name)[:LONGEST_FILE_NAME],
            sha256=digest_of(path),
            source=" ".join(source.split())[:LONGEST_SOURCE],
            columns=found.columns,
            output=found.output.value,
            aggregation=plan.aggregation.value,
            left_out={why.value: len(rows) for why, rows in plan.omissions},
            locked_patients=plan.locked_patients,
            created_by=actor,
        )
        record_declaration(model, options.declared, project)
        for row in plan.rows:
            row.model = model
        ImportedPrediction.objects.bulk_create(plan.rows, batch_size=1000)
        _log(model, len(plan.rows), actor)
    return ImportedSheet(model, plan)


def _log(model: ImportedModel, rows: int, actor: User | None) -> None:
    facts = {"rows": rows, "sha256": model.sha256, "learnt_from": str(model.learnt_from)}
    audit.record("predictions.imported", project=model.project, actor=actor, target=model, **facts)
    if model.locked_patients:
        look = {"kind": Kind.IMPORT.value, "threshold": model.threshold}
        audit.record("locked.looked_at", project=model.project, actor=actor, target=model, **look)
