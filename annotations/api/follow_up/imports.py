"""Import follow-up from a sheet."""

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import FollowUp
from annotations.services.follow_up.importing import Unanswered, import_follow_up
from annotations.sheets.dates import Order
from annotations.sheets.follow_up.course import DAYS_IN
from annotations.sheets.follow_up.reading import Choices, chosen_values
from annotations.sheets.questions import OpenQuestion
from annotations.sheets.table import MAX_COLUMNS
from oralsite.api.base import Resource
from oralsite.api.fields import names
from oralsite.files.uploads import on_disk
from oralsite.projects.roles import CURATE


class FollowUpSheetSerializer(serializers.Serializer):
    sheet = serializers.FileField(help_text="CSV, TSV or xlsx, with a row for each case.")
    columns = names(MAX_COLUMNS, 300, default=list, help_text="Such as start=biopsy.")
    values = names(500, 300, default=list, help_text="What a word stands for, such as outcome:2=death.")
    dates = serializers.ChoiceField([one.value for one in Order], default=None)
    unit = serializers.ChoiceField(list(DAYS_IN), default="", help_text="Of durations that state none.")
    encoding = serializers.CharField(max_length=30, default="", help_text="Such as cp1250.")
    site = serializers.IntegerField(default=None, help_text="Look only among this site's cases.")
    every_case = serializers.BooleanField(default=False, help_text="A patient's row holds for each case.")
    accept = serializers.BooleanField(default=False, help_text="Make the doubtful changes too.")
    dry_run = serializers.BooleanField(default=False, help_text="Write nothing.")


class ImportFollowUp(Resource):
    queryset = FollowUp.objects.all()
    serializer_class = FollowUpSheetSerializer
    parser_classes = [MultiPartParser]
    writers = CURATE

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, project_id: int) -> Response:
        """The answer is that of `import-follow-up --json`. A question is a 400 whose `asks` names a field."""
        project, sent = self.project, self.sent()
        site = self.site_in(project, sent["site"]) or self.actor.memberships.get(project=project).site
        columns = [
            (role, column) for role, _equals, column in (one.partition("=") for one in sent["columns"])
        ]
        order = sent["dates"] and Order(sent["dates"])
        choices = Choices(
            columns, chosen_values(sent["values"]), order, sent["unit"], sent["encoding"], sent["every_case"]
        )
        try:
            with on_disk(sent["sheet"]) as path:
                done = import_follow_up(
                    project=project,
                    site=site,
                    path=path,
                    choices=choices,
                    actor=self.actor,
                    accept=sent["accept"],
                    dry_run=sent["dry_run"],
                )
        except OpenQuestion as asked:
            answers = ["=".join(pair) for pair in asked.question.answers]
            return Response({"detail": str(asked), "asks": "columns", "answers": answers}, status=400)
        except Unanswered as asked:
            asks = asked.topic if asked.topic in ("dates", "unit") else "values"
            return Response({"detail": str(asked), "asks": asks}, status=400)
        return Response(done.as_json())
