"""Import another model's predictions from a sheet."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.sheets.table import MAX_COLUMNS
from classifier.api.declarations import DeclarationSerializer
from classifier.models import Predictor
from classifier.plans.recipes import Kind
from classifier.plans.votes import Aggregation
from classifier.services.importing.documents import import_as_json, plan_as_json
from classifier.services.importing.planning import Options
from classifier.services.importing.preview import preview_predictions
from classifier.services.importing.saving import LONGEST_SOURCE, import_predictions
from classifier.services.training.names import LONGEST_NAME
from classifier.sheets.reading import Choices
from oralsite.api.base import Resource, strictly_valid
from oralsite.api.fields import names
from oralsite.files.uploads import on_disk
from oralsite.projects.models import Project


class SheetOfPredictionsSerializer(DeclarationSerializer):
    sheet = serializers.FileField(help_text="CSV, TSV or xlsx, with columns such as case and score.")
    columns = names(MAX_COLUMNS, 300, default=list, help_text="Such as score=output.")
    values = names(
        longest=300, default=list, help_text="The grade that a word stands for, such as 2=moderate."
    )
    encoding = serializers.CharField(max_length=30, default="", help_text="Such as cp1250.")
    threshold = serializers.FloatField(default=None, help_text="The least positive score.")
    site = serializers.CharField(max_length=120, default="", help_text="Of the rows that name none.")
    kind = serializers.ChoiceField([one.value for one in Kind], default=Kind.AUTO.value)
    aggregation = serializers.ChoiceField([one.value for one in Aggregation], default=None)
    locked = serializers.BooleanField(default=False, help_text="With the locked patients. That is a look.")

    def options(self, project: Project) -> Options:
        given = strictly_valid(self)
        columns = [
            (role, column) for role, _equals, column in (one.partition("=") for one in given["columns"])
        ]
        meanings = {word: grade for word, _equals, grade in (one.rpartition("=") for one in given["values"])}
        return Options(
            Choices(columns, meanings, given["threshold"], given["site"]),
            given["encoding"],
            self.declared(project),
            Kind(given["kind"]),
            given["aggregation"] and Aggregation(given["aggregation"]),
            given["locked"],
        )


class PredictionImportSerializer(SheetOfPredictionsSerializer):
    name = serializers.CharField(max_length=LONGEST_NAME)
    source = serializers.CharField(  # type: ignore[assignment]
        max_length=LONGEST_SOURCE, default="", help_text="Where the model comes from, such as a citation."
    )


class OfSheets(Resource):
    queryset = Predictor.objects.all()
    parser_classes = [MultiPartParser]


class ImportPredictions(OfSheets):
    @extend_schema(request=PredictionImportSerializer, responses={201: OpenApiTypes.OBJECT})
    def post(self, request: Request, project_id: int) -> Response:
        """Make a model of the sheet. The answer is that of `import-predictions --json`."""
        project, sent = self.project, PredictionImportSerializer(data=request.data)
        options, given = sent.options(project), sent.validated_data
        with on_disk(given["sheet"]) as path:
            done = import_predictions(
                project=project,
                path=path,
                name=given["name"],
                options=options,
                file_name=given["sheet"].name,
                source=given["source"],
                actor=self.actor,
            )
        return Response(import_as_json(done), status=201)


class PreviewPredictions(OfSheets):
    @extend_schema(request=SheetOfPredictionsSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, project_id: int) -> Response:
        """How the sheet would be read: each column's role, any question, and the rows left out."""
        project, sent = self.project, SheetOfPredictionsSerializer(data=request.data)
        options = sent.options(project)
        with on_disk(sent.validated_data["sheet"]) as path:
            found = preview_predictions(project=project, path=path, options=options)
        parts: dict[str, Any] = {
            "encodings": [asdict(one) for one in found.encodings],
            "question": found.question and asdict(found.question),
            "plan": found.plan and plan_as_json(found.plan),
        }
        return Response(vars(found) | parts)
