from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.generics import ListAPIView

from oralsite.api.base import Resource
from oralsite.projects import audit
from oralsite.projects.audit_filter import AuditFilter
from oralsite.projects.models import AuditEntry


class AuditEntrySerializer(serializers.ModelSerializer):
    class Meta:
        model = AuditEntry
        fields = ["id", "at", "actor", "action", "target_type", "target_id", "detail"]


class AuditTrail(Resource, ListAPIView):
    """Newest first, with the members' sign-ins."""

    queryset = AuditEntry.objects.all()
    serializer_class = AuditEntrySerializer
    filterset_class = AuditFilter

    def get_queryset(self) -> QuerySet[AuditEntry]:
        return audit.trail_of(self.project) if "project_id" in self.kwargs else AuditEntry.objects.none()
