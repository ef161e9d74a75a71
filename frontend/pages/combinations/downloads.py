"""One figure, one table, or a combination's whole report, as a file."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from classifier.models import CombinedCohort
from classifier.services.combining.documents import figures_of
from frontend.pages.combinations.sections import blocks_in
from frontend.pages.downloads import attachment
from frontend.reporting.block_files import block_file
from oralsite.projects import audit
from oralsite.projects.access import signed_in


@require_safe
def block(request: HttpRequest, cohort_id: int, key: str, ending: str) -> HttpResponse:
    cohort = _finished(request, cohort_id)
    figures = figures_of(cohort)
    content = block_file(
        lambda: [*blocks_in("verdict", figures), *blocks_in("details", figures)], key, ending
    )
    if content is None:
        raise Http404
    return _exported(request, cohort, content, f"{key}.{ending}")


@require_safe
def report(request: HttpRequest, cohort_id: int, ending: str) -> HttpResponse:
    from frontend.reporting.report.combination import own_outline
    from frontend.reporting.report.files import WRITERS

    cohort = _finished(request, cohort_id)
    if ending not in WRITERS:
        raise Http404
    return _exported(request, cohort, WRITERS[ending](own_outline(figures_of(cohort))), f"report.{ending}")


def _finished(request: HttpRequest, cohort_id: int) -> CombinedCohort:
    return get_object_or_404(CombinedCohort.objects.visible_to(request.user).finished(), pk=cohort_id)


def _exported(request: HttpRequest, cohort: CombinedCohort, content: bytes, file: str) -> HttpResponse:
    model = cohort.combination
    audit.record("results.exported", project=model.project, actor=signed_in(request), target=model, file=file)
    return attachment(content, f"experiment-{model.pk}-{cohort.key}-{file}")
