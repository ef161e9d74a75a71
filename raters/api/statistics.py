"""A study's statistics as JSON, and its ratings table as a sheet, under the dashboard's filters."""

from dataclasses import asdict
from io import BytesIO

from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase, JsonResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.services.records.sightings import record_sightings
from annotations.sheets.writer import write_csv, write_xlsx
from oralsite.projects import audit
from oralsite.refusal import Refusal
from raters.analysis.caveats import caveats
from raters.analysis.headline import headline
from raters.analysis.history.record import History
from raters.analysis.long_form import long_form
from raters.analysis.study import Analysis
from raters.api.studies import OfStudies
from raters.filter_queries import analysis_to_download, strict_filters
from raters.stats import Standard
from raters.stats.summary import summarise, unpaired

FILTERS = [
    OpenApiParameter("site", int),
    OpenApiParameter("subgroup", str, description="Such as sex:female."),
    OpenApiParameter("round", str, description="Such as 2-unaided."),
    OpenApiParameter("standard", str, enum=[one.value for one in Standard if one is not Standard.REFERENCE]),
    OpenApiParameter("cost", float, description="Of a missed positive, in false alarms."),
    OpenApiParameter("positive", str, many=True, description="The grades that count as positive."),
    OpenApiParameter("model", int, many=True),
    OpenApiParameter("wrong", bool, description="Count “cannot assess” as wrong."),
    OpenApiParameter("unexposed", bool, description="Leave out reads of cases that the rater knew."),
    OpenApiParameter("shared", bool, description="Only the cases that everyone rated."),
]


class Statistics(OfStudies):
    @extend_schema(parameters=FILTERS, responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, study_id: int) -> Response:
        """As `oralsite stats --json`, under the dashboard's filters, with headline, warnings and history."""
        study = self.get_object()
        analysis = Analysis(study, strict_filters(study, request.GET), self.actor)
        words = {
            "headline": asdict(headline(analysis)),
            "warnings": [*caveats(analysis), *unpaired(analysis.panel)],
            "history": History(analysis).as_json(),
        }
        return Response(summarise(analysis.ratings.table, analysis.panel) | words)


def ratings(request: HttpRequest, study_id: int, ending: str) -> HttpResponseBase:
    try:
        analysis = analysis_to_download(request, study_id)
        if ending not in ("csv", "xlsx"):
            raise Http404
        rows = long_form(analysis)
        content = write_csv(rows) if ending == "csv" else write_xlsx({"ratings": rows})
    except Refusal as refusal:
        return JsonResponse({"detail": str(refusal)}, status=400, json_dumps_params={"ensure_ascii": False})
    study, file = analysis.study, f"ratings.{ending}"
    record_sightings(request.user, [entry.case for entry in analysis.entries])
    audit.record("results.exported", project=study.project, actor=analysis.viewer, target=study, file=file)
    return FileResponse(BytesIO(content), as_attachment=True, filename=f"study-{study.pk}-{file}")
