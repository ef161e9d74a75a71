"""Merging and removing sites."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.project_setup import SiteSerializer
from annotations.services.removing.sites import merge_sites, remove_site, shared_pseudonyms
from oralsite.api.base import Resource
from oralsite.api.fields import ids
from oralsite.projects.models import Site
from oralsite.projects.roles import MANAGE


class SharedPseudonymSerializer(serializers.Serializer):
    pseudonym = serializers.CharField(source="patient.pseudonym")
    patient = serializers.IntegerField(source="patient.pk", help_text="Of this site.")
    namesake = serializers.IntegerField(source="namesake.pk", help_text="Of the other.")


class PossibleMergeSerializer(serializers.Serializer):
    into = serializers.IntegerField()
    shared = SharedPseudonymSerializer(many=True)


class SiteMergeSerializer(serializers.Serializer):
    into = serializers.IntegerField(min_value=1, max_value=2**63 - 1)
    name = serializers.CharField(help_text="Of the site that goes, as confirmation.")
    same = ids(default=list, help_text="Its patients who are their namesake. The two are merged.")
    different = ids(default=list, help_text="Its patients who are not. They get a new pseudonym.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if set(attrs["same"]) & set(attrs["different"]):
            raise serializers.ValidationError(_("A patient cannot be both the same and different."))
        return attrs


class OfLeads(Resource):
    queryset = Site.objects.all()
    serializer_class = SiteSerializer
    lookup_url_kwarg = "site_id"
    readers = MANAGE
    pagination_class = None


class MergeSite(OfLeads):
    @extend_schema(responses=PossibleMergeSerializer(many=True))
    def get(self, request: Request, site_id: int) -> Response:
        """For each other site, the pseudonyms that both have."""
        site = self.get_object()
        others = site.project.sites.exclude(pk=site.pk)
        merges = [{"into": into.pk, "shared": shared_pseudonyms(site, into)} for into in others]
        return Response(PossibleMergeSerializer(merges, many=True).data)

    @extend_schema(request=SiteMergeSerializer)
    def post(self, request: Request, site_id: int) -> Response:
        """Move its patients and members to another site, which is returned."""
        site, sent = self.get_object(), self.sent(SiteMergeSerializer)
        into = get_object_or_404(site.project.sites, pk=sent["into"])
        same = dict.fromkeys(sent["same"], True) | dict.fromkeys(sent["different"], False)
        merge_sites(site=site, into=into, same=same, typed=sent["name"], actor=self.actor)
        return self.show(into)


class RemoveSite(OfLeads):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, site_id: int) -> Response:
        """Remove a site that has no patients and no members."""
        remove_site(site=self.get_object(), actor=self.actor)
        return Response(status=204)
