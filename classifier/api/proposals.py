"""Proposals, and checking them one by one."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from classifier.models import Proposal
from classifier.services.outlining import checking
from classifier.services.outlining.descriptions import proposal_as_json
from oralsite.api.base import Resource
from oralsite.projects.roles import DRAW

ACTIONS = {
    "accept": checking.accept,
    "correct": checking.start_correcting,
    "take_over": checking.take_over,
    "place_cutouts": checking.replace_cutouts,
    "reject": checking.reject,
    "reopen": checking.reopen,
}


class ProposalSerializer(serializers.ModelSerializer):
    regions = serializers.JSONField(read_only=True, help_text="Each a label and a GeoJSON polygon.")

    class Meta:
        model = Proposal
        fields = ["id", "image", "outliner", "state", "certainty", "regions", "borders", "cutouts"]

    def to_representation(self, instance: Proposal) -> dict[str, Any]:
        facts = {"id": instance.pk, "image": instance.image_id, "outliner": instance.outliner_id}
        return facts | {"state": instance.state} | proposal_as_json(instance)


class CheckSerializer(serializers.Serializer):
    action = serializers.ChoiceField(list(ACTIONS))


class Proposals(Resource, ListAPIView):
    """Least certain first."""

    queryset = Proposal.objects.current().prefetch_related("outliner", "mucosa_label")
    serializer_class = ProposalSerializer
    filterset_fields = ["state"]


class ProposalDetail(Resource, RetrieveAPIView):
    queryset = Proposal.objects.all()
    lookup_url_kwarg = "proposal_id"
    serializer_class = ProposalSerializer
    writers = DRAW

    @extend_schema(request=CheckSerializer)
    def post(self, request: Request, proposal_id: int) -> Response:
        """`correct` makes its regions, to be changed like any others; `accept` then ends the correction."""
        proposal = self.get_object()
        ACTIONS[self.sent(CheckSerializer)["action"]](proposal=proposal, actor=self.actor)
        return self.show(proposal)
