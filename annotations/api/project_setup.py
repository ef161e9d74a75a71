"""A project's settings, sites and labels."""

from dataclasses import fields
from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.models import Label
from annotations.services.records.sites import name_site
from annotations.services.regions.drawing_setup import PRESETS, apply_preset, set_cutout_size
from annotations.services.regions.labels import KEYS, LabelFacts, save_label, set_retired
from annotations.services.regions.review import set_review_rules
from oralsite.api.base import Resource
from oralsite.projects.models import Project, Site
from oralsite.projects.roles import CURATE, SEE_CASES
from oralsite.projects.services.accounts import set_totp_required

REVIEW_RULES = ("review_required", "hide_annotators", "hide_diagnosis")


class ProjectSettingsSerializer(serializers.ModelSerializer):
    drawing_preset = serializers.ChoiceField(
        list(PRESETS), write_only=True, required=False, help_text="Adds a published method's labels."
    )

    class Meta:
        model = Project
        fields = ["cutout_size", *REVIEW_RULES, "require_totp", "drawing_preset"]


class Settings(Resource, RetrieveAPIView):
    queryset = Project.objects.all()
    serializer_class = ProjectSettingsSerializer
    lookup_url_kwarg = "project_id"
    readers = SEE_CASES

    @transaction.atomic
    def patch(self, request: Request, project_id: int) -> Response:
        project, sent = self.get_object(), self.sent(partial=True)
        if "drawing_preset" in sent:
            apply_preset(project=project, preset=PRESETS[sent["drawing_preset"]], actor=self.actor)
        if "cutout_size" in sent:
            set_cutout_size(project=project, size=sent["cutout_size"], actor=self.actor)
        if sent.keys() & REVIEW_RULES:
            rules = {name: sent.get(name, getattr(project, name)) for name in REVIEW_RULES}
            set_review_rules(project=project, actor=self.actor, **rules)
        if "require_totp" in sent:
            set_totp_required(project=project, required=sent["require_totp"], actor=self.actor)
        return self.show(project)


class SiteSerializer(serializers.ModelSerializer):
    class Meta:
        model = Site
        fields = ["id", "name"]


class OfSites(Resource):
    queryset = Site.objects.all()
    serializer_class = SiteSerializer
    lookup_url_kwarg = "site_id"
    writers = CURATE

    def name_it(self, site: Site) -> Site:
        # Not for a member confined to a site: "that name is taken" would tell them of the others.
        get_object_or_404(self.actor.memberships, project=site.project_id, site=None)
        name_site(site=site, name=self.sent()["name"], actor=self.actor)
        return site


class Sites(OfSites, ListAPIView):
    @extend_schema(responses={201: SiteSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        return self.show(self.name_it(Site(project=self.project)), 201)


class SiteDetail(OfSites):
    def put(self, request: Request, site_id: int) -> Response:
        """Rename it."""
        return self.show(self.name_it(self.get_object()))


class LabelSerializer(serializers.ModelSerializer):
    colour = serializers.RegexField(r"^#[0-9a-fA-F]{6}$")
    key = serializers.ChoiceField(list(KEYS), allow_blank=True, required=False)

    class Meta:
        model = Label
        fields = ["id", "name", "colour", "grade", "key", "retired"]


class OfLabels(Resource):
    queryset = Label.objects.all()
    serializer_class = LabelSerializer
    lookup_url_kwarg = "label_id"

    @transaction.atomic
    def save(self, label: Label, sent: dict[str, Any]) -> Label:
        """A label comes back before it takes a key, which a retired one cannot hold."""
        retired = sent.pop("retired", label.retired)
        if not retired:
            set_retired(label=label, retired=False, actor=self.actor)
        if sent:
            facts = {one.name: getattr(label, one.name) for one in fields(LabelFacts)} | sent
            save_label(label=label, facts=LabelFacts(**facts), actor=self.actor)
        set_retired(label=label, retired=retired, actor=self.actor)
        return label


class Labels(OfLabels, ListAPIView):
    @extend_schema(responses={201: LabelSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        return self.show(self.save(Label(project=self.project), self.sent()), 201)


class LabelDetail(OfLabels):
    def patch(self, request: Request, label_id: int) -> Response:
        return self.show(self.save(self.get_object(), self.sent(partial=True)))
