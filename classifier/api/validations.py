"""A frozen model on cohorts that it never saw, and the sites that are accepted on the strength of that."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from classifier.api.actions import led_by
from classifier.api.declarations import DeclarationSerializer
from classifier.models import AcceptedSite, Predictor, Validation
from classifier.services.datasets.declarations import sites_named
from classifier.services.validation.accepting import accept_site, revoke_acceptance
from classifier.services.validation.choosing import ChoiceNeeded, Wanted, cases_coded, runnable
from classifier.services.validation.deletion import delete_validation
from classifier.services.validation.omissions import left_out_of
from classifier.services.validation.starting import (
    NAME_LENGTH,
    cancel_validation,
    resume_validation,
    start_validation,
)
from classifier.services.validation.summary import Summary
from oralsite.api.base import Resource, strictly_valid
from oralsite.jobs.models import Status
from oralsite.projects.models import Project


class ValidationRequestSerializer(DeclarationSerializer):
    """Without `sites` or `cases`, every case that the model never saw."""

    name = serializers.CharField(default="", allow_blank=True, max_length=NAME_LENGTH)
    sites = serializers.ListField(child=serializers.CharField(), default=list, help_text="Names.")
    cases = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        allow_empty=False,
        max_length=10_000,
        help_text="Codes.",
    )
    positive = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="For a model of another scale."
    )
    include_locked = serializers.BooleanField(default=False, help_text="Is logged as a look at them.")
    whole_images = serializers.BooleanField(default=False, help_text="For a model of regions or cutouts.")

    def wanted(self, project: Project) -> Wanted:
        sent = self.validated_data
        return Wanted(
            sites=sites_named(project, sent["sites"]),
            cases=cases_coded(project, sent["cases"]) if "cases" in sent else None,
            declared=self.declared(project),
            **{name: sent[name] for name in ("positive", "include_locked", "whole_images")},
        )


class ValidationSerializer(serializers.ModelSerializer):
    experiment = serializers.IntegerField(source="predictor_id")
    cohort = serializers.CharField(source="cohort_key", help_text="Names it in `scores.csv?cohort=`.")
    status = serializers.SerializerMethodField()
    progress = serializers.SerializerMethodField()
    error = serializers.CharField(source="job.error", default="")
    learnt_from = serializers.CharField(help_text="As declared. Empty where oralsite knows it itself.")
    left_out = serializers.SerializerMethodField(help_text="How many cases, by reason.")

    class Meta:
        model = Validation
        fields = [
            *("id", "experiment", "name", "cohort", "threshold", "learnt_from", "learnt_sites", "left_out"),
            *("locked_patients", "created_at", "finished_at", "job", "status", "progress", "error"),
            "outliner",
        ]

    def get_status(self, validation: Validation) -> str:
        if validation.is_finished:
            return Status.DONE
        return validation.job.status if validation.job else Status.CANCELLED

    def get_progress(self, validation: Validation) -> float:
        return validation.job.progress if validation.job else float(validation.is_finished)

    def get_left_out(self, validation: Validation) -> dict[str, int]:
        return {why.value: count for why, count in left_out_of(validation).items()}


class AcceptanceRequestSerializer(serializers.Serializer):
    site = serializers.CharField(help_text="Its name.")
    reason = serializers.CharField(max_length=500)


class AcceptedSiteSerializer(serializers.ModelSerializer):
    site = serializers.CharField(source="site.name")

    class Meta:
        model = AcceptedSite
        fields = ["id", "site", "validation", "reason", "created_at", "revoked_at"]


class OfExperiment(Resource, ListAPIView):
    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        predictors = Predictor.objects.visible_to(self.actor)
        return queryset.filter(predictor=get_object_or_404(predictors, pk=self.kwargs["experiment_id"]))


class OfValidations(Resource):
    queryset = Validation.objects.select_related("job")
    serializer_class = ValidationSerializer
    lookup_url_kwarg = "validation_id"


class Validations(OfValidations, OfExperiment):
    @extend_schema(request=ValidationRequestSerializer, responses={201: ValidationSerializer})
    def post(self, request: Request, experiment_id: int) -> Response:
        """The same request on the same data gives the validation that there is."""
        predictor, asked = led_by(request, experiment_id), ValidationRequestSerializer(data=request.data)
        sent = strictly_valid(asked)
        wanted = asked.wanted(predictor.project)
        try:
            started = start_validation(
                predictor=predictor, wanted=wanted, name=sent["name"], actor=self.actor
            )
        except ChoiceNeeded as needed:
            raise serializers.ValidationError({needed.choice: [str(needed)]}) from needed
        return self.show(started, 201)


class ValidationDetail(OfValidations, RetrieveAPIView):
    def delete(self, request: Request, validation_id: int) -> Response:
        delete_validation(validation=self.get_object(), actor=self.actor)
        return Response(status=204)


class ValidationResults(OfValidations):
    queryset = Validation.objects.finished()

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, validation_id: int) -> Response:
        validation = self.get_object()
        return Response(Summary(runnable(validation.predictor).cohort_of(validation)).as_json())


class CancelValidation(OfValidations):
    @extend_schema(request=None)
    def post(self, request: Request, validation_id: int) -> Response:
        cancel_validation(validation=(validation := self.get_object()), actor=self.actor)
        return self.show(validation)


class ResumeValidation(OfValidations):
    @extend_schema(request=None)
    def post(self, request: Request, validation_id: int) -> Response:
        """Go on from the samples that were scored."""
        resume_validation(validation=(validation := self.get_object()), actor=self.actor)
        return self.show(validation)


class AcceptSite(OfValidations):
    @extend_schema(request=AcceptanceRequestSerializer, responses={201: AcceptedSiteSerializer})
    def post(self, request: Request, validation_id: int) -> Response:
        """The model's calls on this site's images are no longer withheld for being from there."""
        validation, sent = self.get_object(), self.sent(AcceptanceRequestSerializer)
        [site] = sites_named(validation.predictor.project, [sent["site"]])
        accepted = accept_site(validation=validation, site=site, reason=sent["reason"], actor=self.actor)
        return Response(AcceptedSiteSerializer(accepted).data, status=201)


class OfAcceptances(Resource):
    queryset = AcceptedSite.objects.select_related("site")
    serializer_class = AcceptedSiteSerializer
    lookup_url_kwarg = "acceptance_id"


class Acceptances(OfAcceptances, OfExperiment):
    """Latest first. One that was withdrawn has `revoked_at`."""


class WithdrawAcceptance(OfAcceptances):
    @extend_schema(responses={200: AcceptedSiteSerializer})
    def delete(self, request: Request, acceptance_id: int) -> Response:
        """It stays in the list."""
        revoke_acceptance(accepted=(accepted := self.get_object()), actor=self.actor)
        return self.show(accepted)
