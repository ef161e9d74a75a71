"""What a lead can do to an experiment, and a look at its data before it starts."""

from dataclasses import asdict

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classifier.access import whole_projects
from classifier.api.plan_requests import ExperimentRequestSerializer, experiment_requested
from classifier.api.predictors import PredictorSerializer
from classifier.models import Predictor
from classifier.services.datasets.region_origins import RegionOrigins
from classifier.services.datasets.sample_counts import count_samples
from classifier.services.predictors.deletion import disk_use, prune_fold_weights
from classifier.services.predictors.origins import require_training
from classifier.services.training.experiments import draft_experiment, resume_experiment
from oralsite.jobs.services import cancel
from oralsite.projects.access import signed_in
from oralsite.projects.roles import MANAGE


class DiskUseSerializer(serializers.Serializer):
    final = serializers.IntegerField(help_text="Bytes of the final refits.")
    folds = serializers.IntegerField(help_text="Bytes of the folds' fits.")


def led_by(request: Request, experiment_id: int) -> Predictor:
    return get_object_or_404(Predictor.objects.visible_to(request.user, MANAGE), pk=experiment_id)


class Draft(APIView):
    @extend_schema(request=ExperimentRequestSerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, project_id: int) -> Response:
        """The plan and the counts that this request would give. Nothing is saved."""
        project = get_object_or_404(whole_projects(request.user, MANAGE), pk=project_id)
        requested = experiment_requested(request, project)
        draft = draft_experiment(project, requested.plan, requested.split)
        return Response(
            {
                "plan": draft.plan.as_json(),
                "folds": len(draft.folds),
                "counts": asdict(count_samples(draft.selection.samples, project.scale)),
                "left_out": +draft.selection.left_out,
                **RegionOrigins.before_freezing(draft.selection).as_json(),
            }
        )


class Cancel(APIView):
    @extend_schema(request=None, responses=PredictorSerializer)
    def post(self, request: Request, experiment_id: int) -> Response:
        predictor = led_by(request, experiment_id)
        cancel(predictor.fitting_job or require_training(predictor).job)
        return Response(PredictorSerializer(led_by(request, experiment_id)).data)


class Resume(APIView):
    @extend_schema(request=None, responses=PredictorSerializer)
    def post(self, request: Request, experiment_id: int) -> Response:
        """Go on from the fits that had finished."""
        resume_experiment(
            experiment=require_training(led_by(request, experiment_id)), actor=signed_in(request)
        )
        return Response(PredictorSerializer(led_by(request, experiment_id)).data)


class Weights(APIView):
    @extend_schema(responses=DiskUseSerializer)
    def get(self, request: Request, experiment_id: int) -> Response:
        predictor = get_object_or_404(Predictor.objects.visible_to(request.user), pk=experiment_id)
        return Response(DiskUseSerializer(disk_use(predictor)).data)

    @extend_schema(responses={200: DiskUseSerializer})
    def delete(self, request: Request, experiment_id: int) -> Response:
        """Delete the folds' weights. The final refit and all results stay."""
        predictor = led_by(request, experiment_id)
        prune_fold_weights(predictor=predictor, actor=signed_in(request))
        return Response(DiskUseSerializer(disk_use(predictor)).data)
