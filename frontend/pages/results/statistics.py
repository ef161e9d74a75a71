"""The dashboard's numbers as JSON, for scripts."""

from dataclasses import asdict

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.reporting.results.analysis import Analysis
from frontend.reporting.results.headline import caveats, headline
from raters.api.studies import OfStudies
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
        """The document of `oralsite stats --json`, with the dashboard's filters, headline and warnings."""
        analysis = Analysis(self.get_object(), request.GET, self.actor)
        analysis.lens.require_understood()
        said = {
            "headline": asdict(headline(analysis)),
            "warnings": [*caveats(analysis), *unpaired(analysis.panel)],
        }
        return Response(summarise(analysis.ratings.table, analysis.panel) | said)
