"""An experiment's held-out scores as a sheet, for a team's own analysis."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from annotations.services.records.sightings import record_sightings
from annotations.sheets.writer import Cell, write_csv
from classifier.models import Predictor, Unit
from classifier.services.evaluation.held_out import HeldOutCall, unit_of
from classifier.services.predictors.origins import training_of
from frontend.pages.downloads import attachment
from frontend.pages.experiments.results_at_cost import ResultsAtCost
from oralsite.projects import audit
from oralsite.projects.access import signed_in

HEADER = "unit id case patient site fold reference reference_positive score threshold called_positive"


@require_safe
def download(request: HttpRequest, experiment_id: int) -> HttpResponse:
    predictor = get_object_or_404(Predictor.objects.visible_to(request.user).finished(), pk=experiment_id)
    rows: list[list[Cell]] = [[*HEADER.split()]]
    unit = Unit(predictor.unit)
    if experiment := training_of(predictor):
        at_cost = ResultsAtCost(experiment, request)
        unit = at_cost.unit
        for locked in (False, True):
            calls = at_cost.calls(locked=locked)
            record_sightings(request.user, [call.first_sample.case for call in calls])
            rows += [_row(call, unit, at_cost.threshold_on(locked=locked)) for call in calls]
    audit.record("scores.exported", project=predictor.project, actor=signed_in(request), target=predictor)
    return attachment(write_csv(rows), f"experiment-{predictor.pk}-{unit}-scores.csv")


def _row(call: HeldOutCall, unit: Unit, threshold: float) -> list[Cell]:
    case = call.first_sample.case
    return [
        unit.value,
        str(unit_of(call.first_sample, unit)),
        case.code,
        case.patient.pseudonym,
        call.first_sample.site.name,
        call.fold or "locked",
        call.reference,
        None if call.truth is None else int(call.truth),
        call.score,
        threshold,
        int(call.called),
    ]
