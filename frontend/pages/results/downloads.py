"""One figure, one table, the ratings table, or the whole report, as a file."""

from collections.abc import Sequence

from django.http import Http404, HttpRequest, HttpResponse

from annotations.services.records.sightings import record_sightings
from annotations.sheets.writer import Cell, write_csv, write_xlsx
from frontend.pages.downloads import attachment, refusals_as_400
from frontend.pages.results.views import analysis_for
from frontend.reporting.blocks import Chart, Table
from frontend.reporting.charts.files import chart_file
from frontend.reporting.results.analysis import Analysis
from frontend.reporting.results.long_form import long_form
from frontend.reporting.results.sections import SECTIONS, blocks_of
from oralsite.projects import audit


@refusals_as_400
def block(request: HttpRequest, study_id: int, section: str, key: str, ending: str) -> HttpResponse:
    analysis = _asked(request, study_id)
    found = (
        next((one for one in blocks_of(analysis, section) if one.key == key), None)
        if section in SECTIONS
        else None
    )
    if isinstance(found, Chart) and ending in Chart.endings:
        return _sent(analysis, chart_file(found.spec, ending), key, ending)
    if isinstance(found, Table) and ending in Table.endings:
        return _sent(analysis, _sheet(found.sheet(), key, ending), key, ending)
    raise Http404


@refusals_as_400
def ratings(request: HttpRequest, study_id: int, ending: str) -> HttpResponse:
    analysis = _asked(request, study_id)
    if ending not in Table.endings:
        raise Http404
    record_sightings(request.user, [entry.case for entry in analysis.entries])
    return _sent(analysis, _sheet(long_form(analysis), "ratings", ending), "ratings", ending)


@refusals_as_400
def report(request: HttpRequest, study_id: int, ending: str) -> HttpResponse:
    from frontend.reporting.report.files import WRITERS, write_report

    analysis = _asked(request, study_id)
    if ending not in WRITERS:
        raise Http404
    return _sent(analysis, write_report(analysis, ending), "report", ending)


def _asked(request: HttpRequest, study_id: int) -> Analysis:
    analysis = analysis_for(request, study_id)
    analysis.lens.require_understood("anonymous", "focus")
    return analysis


def _sheet(rows: Sequence[Sequence[Cell]], title: str, ending: str) -> bytes:
    return write_csv(rows) if ending == "csv" else write_xlsx({title: rows})


def _sent(analysis: Analysis, content: bytes, name: str, ending: str) -> HttpResponse:
    study, file = analysis.study, f"{name}.{ending}"
    audit.record("results.exported", project=study.project, actor=analysis.viewer, target=study, file=file)
    return attachment(content, f"study-{study.pk}-{file}")
