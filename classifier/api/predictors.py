"""A model of any origin, as the routes under `experiments/` describe it."""

from dataclasses import asdict
from typing import Any

from rest_framework import serializers

from classifier.metrics import performance
from classifier.models import Dataset, OperatingPoint, Predictor, Unit
from classifier.plans.results import Comparison, Results
from classifier.services.datasets.region_origins import RegionOrigins
from classifier.services.predictors.origins import provider_of, training_of
from oralsite.jobs.models import Status


class DatasetSerializer(serializers.Serializer):
    """What is not known of data that lies elsewhere is null."""

    sha256 = serializers.CharField(allow_null=True)
    kind = serializers.CharField(allow_null=True)
    size = serializers.IntegerField(allow_null=True)
    unit = serializers.ChoiceField(Unit.choices)
    scale = serializers.JSONField()
    positive = serializers.JSONField()
    left_out = serializers.JSONField(default=dict)
    guided_unblinded = serializers.BooleanField(allow_null=True)
    region_origins = serializers.JSONField(allow_null=True, help_text="How many regions, by origin.")
    outliners = serializers.JSONField(allow_null=True, help_text="Those that proposed regions.")
    never_tested_patients = serializers.IntegerField(
        allow_null=True, help_text="An outliner learnt their diagnosis."
    )
    training_only_patients = serializers.IntegerField(
        allow_null=True, help_text="Those of them with samples."
    )

    def to_representation(self, instance: Any) -> dict[str, Any]:
        shown = super().to_representation(instance)
        return shown | RegionOrigins.of(instance).as_json() if isinstance(instance, Dataset) else shown


class OperatingPointSerializer(serializers.ModelSerializer):
    """The planned one has no name."""

    class Meta:
        model = OperatingPoint
        fields = ["name", "threshold", "miss_cost", "created_at"]


class PredictorSerializer(serializers.ModelSerializer):
    """A model that took no job is `done`. Its results are its first cohort's, or undefined."""

    status = serializers.CharField(source="experiment.job.status", read_only=True)
    progress = serializers.FloatField(source="experiment.job.progress", read_only=True)
    error = serializers.CharField(source="experiment.job.error", read_only=True)
    plan = serializers.JSONField(source="experiment.stored_plan", read_only=True, allow_null=True)
    dataset = DatasetSerializer(source="experiment.dataset", read_only=True)
    results = serializers.JSONField(source="experiment.stored_results", read_only=True, allow_null=True)
    environment = serializers.JSONField(source="experiment.environment", read_only=True, allow_null=True)
    operating_point = OperatingPointSerializer(read_only=True, help_text="For new calls.")

    class Meta:
        model = Predictor
        fields = [
            *("id", "project", "name", "origin", "threshold", "created_at", "status", "progress", "error"),
            *("plan", "dataset", "results", "environment", "operating_point", "outliner"),
        ]

    def to_representation(self, instance: Predictor) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if training_of(instance):
            return shown
        provider = provider_of(instance)
        fit, cohort = provider.final_fit(), next(iter(provider.cohorts()), None)
        results = cohort.results(cohort.point.threshold) if cohort else undefined_results(instance)
        job = instance.fitting_job
        return shown | {
            "status": job.status if job else Status.DONE,
            "progress": job.progress if job else 1.0,
            "error": job.error if job else "",
            "plan": fit and fit.plan.as_json(),
            "dataset": DatasetSerializer(instance.target | (asdict(fit.samples) if fit else {})).data,
            "results": results.as_json(),
            "environment": fit and fit.environment,
        }


def undefined_results(predictor: Predictor) -> Results:
    """Each figure with n = 0, and why."""
    nothing = performance([], [], [])
    units = dict.fromkeys(Unit.values, Comparison(nothing, nothing))
    return Results(units, [], [], [], provider_of(predictor).heat_limit)
