"""A model's scores as a sheet, for a team's own analysis."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from annotations.services.records.sightings import record_sightings
from annotations.sheets.writer import Cell, write_csv
from classifier.models import Learner, Predictor, Unit
from classifier.services.evaluation.calls import UnitCall
from classifier.services.evaluation.cohorts import ScoredCohort
from classifier.services.predictors.origins import provider_of
from frontend.pages.downloads import attachment
from frontend.pages.experiments.results_at_cost import ResultsAtCost, cohort_asked
from oralsite.projects import audit
from oralsite.projects.access import signed_in

HEADER = (
    "unit id case patient site fold reference reference_positive score threshold called_positive "
    "called_grade familiar cohort"
)
OF_A_RISK = ("days", "event", "died")


@require_safe
def download(request: HttpRequest, experiment_id: int) -> HttpResponse:
    """Of one `cohort`, or else of the first and of the locked patients."""
    predictor = get_object_or_404(Predictor.objects.visible_to(request.user).finished(), pk=experiment_id)
    rows: list[list[Cell]] = [[*HEADER.split(), *OF_A_RISK * predictor.predicts_risk]]
    unit = Unit(predictor.unit)
    if cohorts := provider_of(predictor).cohorts():
        at_cost = ResultsAtCost(cohort_asked(request, cohorts), request)
        unit, wanted = at_cost.unit, [(at_cost.cohort, at_cost.threshold)]
        if not request.GET.get("cohort"):
            wanted += [(one, one.point.threshold) for one in cohorts[1:] if one.kind == "locked"]
        for cohort, threshold in wanted:
            calls = cohort.calls(unit, threshold)[Learner.MODEL]
            record_sightings(request.user, [call.case for call in calls])
            rows += [_row(call, unit, cohort, threshold) for call in calls]
    audit.record("scores.exported", project=predictor.project, actor=signed_in(request), target=predictor)
    return attachment(write_csv(rows), f"experiment-{predictor.pk}-{unit}-scores.csv")


def _row(call: UnitCall, unit: Unit, cohort: ScoredCohort, threshold: float) -> list[Cell]:
    return [
        unit.value,
        str(call.key),
        call.case.code,
        call.case.patient.pseudonym,
        call.site,
        "locked" if cohort.kind == "locked" else call.fold,
        call.reference,
        None if call.truth is None else int(call.truth),
        call.score,
        threshold,
        None if call.withheld else int(call.called),
        None if call.withheld else call.grade,
        None if call.familiar is None else int(call.familiar),
        cohort.key,
        *((one.time, int(one.event), int(one.died)) if (one := call.followed) else ()),
    ]
