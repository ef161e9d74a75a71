"""An import and its plan as JSON, the same for the command and the routes."""

from typing import Any

from classifier.services.evaluation.best_of import best_of
from classifier.services.evaluation.by_grade import cohort_by_grade
from classifier.services.evaluation.calls import compare
from classifier.services.importing.planning import ImportPlan
from classifier.services.importing.saving import ImportedSheet
from classifier.services.predictors.imported_cohort import ImportedCohort, imported_cohorts


def plan_as_json(plan: ImportPlan) -> dict[str, Any]:
    found, threshold = plan.reading.predictions, plan.reading.threshold
    return {
        "unit": plan.unit.value,
        "output": found.output.value,
        "grades": found.grades,
        "threshold": threshold.value,
        "threshold_source": threshold.source,
        "rows": len(plan.rows),
        "patients": plan.patients,
        "locked_patients": plan.locked_patients,
        "left_out": [
            {"row": number, "name": name, "reason": why.value}
            for why, rows in plan.omissions
            for number, name in rows
        ],
        "doubts": plan.reading.doubts,
        "notes": plan.notes,
    }


def import_as_json(done: ImportedSheet) -> dict[str, Any]:
    """The figures are those that its page opens on. Beside other patients, the locked ones stand apart."""
    model = done.model
    first, *others = imported_cohorts(model)
    facts = {"experiment": model.pk, "name": model.name, "learnt_from": str(model.learnt_from)}
    apart = {one.key: _figures(one) for one in others}
    return facts | plan_as_json(done.plan) | _figures(first) | apart


def _figures(cohort: ImportedCohort) -> dict[str, Any]:
    each = {unit: compare(cohort.calls(unit, cohort.point.threshold)) for unit in cohort.units}
    best = best_of(cohort, each[cohort.unit])
    figures = {unit: one.model.as_json() for unit, one in each.items()} | best.as_json()
    graded = cohort_by_grade(cohort, cohort.point.threshold)
    return figures | ({"by_grade": graded.as_json()} if graded else {})
