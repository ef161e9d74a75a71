"""An experiment's held-out scores as a sheet, for a team's own analysis."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from annotations.services.records.sightings import record_sightings
from annotations.sheets.writer import Cell, write_csv
from classifier.models import Experiment, Unit
from classifier.services.evaluation.held_out import Verdict, unit_of
from frontend.pages.downloads import attachment
from frontend.pages.experiments.shown_results import Asked
from oralsite.projects import audit
from oralsite.projects.access import signed_in

HEADER = "unit id case patient site fold reference reference_positive score threshold called_positive"


@require_safe
def download(request: HttpRequest, experiment_id: int) -> HttpResponse:
    experiment = get_object_or_404(Experiment.objects.visible_to(request.user).finished(), pk=experiment_id)
    asked = Asked(experiment, request.GET)
    rows: list[list[Cell]] = [[*HEADER.split()]]
    for locked in (False, True):
        calls = asked.calls(locked=locked)
        record_sightings(request.user, [verdict.first_sample.case for verdict in calls])
        rows += [_row(verdict, asked.unit, asked.threshold_on(locked=locked)) for verdict in calls]
    audit.record("scores.exported", project=experiment.project, actor=signed_in(request), target=experiment)
    return attachment(write_csv(rows), f"experiment-{experiment.pk}-{asked.unit}-scores.csv")


def _row(verdict: Verdict, unit: Unit, threshold: float) -> list[Cell]:
    case = verdict.first_sample.case
    return [
        unit.value,
        str(unit_of(verdict.first_sample, unit)),
        case.code,
        case.patient.pseudonym,
        case.patient.site.name,
        verdict.fold or "locked",
        verdict.reference,
        None if verdict.truth is None else int(verdict.truth),
        verdict.score,
        threshold,
        int(verdict.called),
    ]
