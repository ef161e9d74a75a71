"""One figure, one table, or the whole report, as a file."""

from django.http import Http404, HttpRequest, HttpResponse

from frontend.pages.downloads import attachment
from frontend.reporting.block_files import block_file
from frontend.reporting.results.dashboard import Dashboard
from frontend.reporting.results.sections import SECTIONS, blocks_of
from oralsite.files.downloads import refusals_as_400
from oralsite.projects import audit
from raters.result_queries import analysis_to_download


@refusals_as_400
def block(request: HttpRequest, study_id: int, section: str, key: str, ending: str) -> HttpResponse:
    dashboard = _dashboard(request, study_id)
    content = block_file(lambda: blocks_of(dashboard, section) if section in SECTIONS else [], key, ending)
    if content is None:
        raise Http404
    return _exported(dashboard, content, key, ending)


@refusals_as_400
def report(request: HttpRequest, study_id: int, ending: str) -> HttpResponse:
    from frontend.reporting.report.files import WRITERS, write_report

    dashboard = _dashboard(request, study_id)
    if ending not in WRITERS:
        raise Http404
    return _exported(dashboard, write_report(dashboard, ending), "report", ending)


def _dashboard(request: HttpRequest, study_id: int) -> Dashboard:
    return Dashboard(analysis_to_download(request, study_id), request.GET.get("focus", ""))


def _exported(dashboard: Dashboard, content: bytes, name: str, ending: str) -> HttpResponse:
    study, viewer, file = dashboard.analysis.study, dashboard.analysis.viewer, f"{name}.{ending}"
    audit.record("results.exported", project=study.project, actor=viewer, target=study, file=file)
    return attachment(content, f"study-{study.pk}-{file}")
