"""What the API's views have in common."""

from collections.abc import Iterator
from typing import Any, ClassVar

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.functional import cached_property
from django.utils.translation import gettext as _
from django_filters.rest_framework import DjangoFilterBackend
from rest_framework.generics import GenericAPIView
from rest_framework.pagination import PageNumberPagination
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, Serializer, ValidationError
from rest_framework.views import exception_handler

from oralsite.projects.access import signed_in
from oralsite.projects.models import Project, Site, User
from oralsite.projects.roles import MANAGE, Roles
from oralsite.refusal import Refusal


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        return Response({"detail": str(error)}, status=400)
    return exception_handler(error, context)


def valid(serializer: BaseSerializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def strictly_valid(serializer: BaseSerializer) -> dict[str, Any]:
    """A misspelt field would leave its default in force, such as all sites or every image."""
    if unknown := list(_unknown_fields(serializer, serializer.initial_data)):
        raise ValidationError({name: [_("There is no such field, or it cannot be set.")] for name in unknown})
    return valid(serializer)


def _unknown_fields(field: Any, sent: Any, path: str = "") -> Iterator[str]:
    if isinstance(field, Serializer) and isinstance(sent, dict):
        for name in sent:
            if name not in field.fields or field.fields[name].read_only:
                yield path + name
            else:
                yield from _unknown_fields(field.fields[name], sent[name], f"{path}{name}.")


class Pagination(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        """A filter that went unheeded would pass every row."""
        filters = DjangoFilterBackend().get_filterset_class(view, view.queryset)
        known = [*(filters.base_filters if filters else ()), "page", "page_size"]
        for name, values in request.query_params.lists():
            if name not in known or len(values) > 1:
                message = _("Give each of these at most once: %(names)s.") % {"names": ", ".join(known)}
                raise ValidationError({name: [message]})
        return super().paginate_queryset(queryset, request, view)


class Resource(GenericAPIView):
    # Rows of `queryset` under the access rule. Without `readers`, the model's own roles may read.
    # As a docstring, this would describe every operation in the schema.
    readers: ClassVar[Roles | None] = None
    writers: ClassVar[Roles] = MANAGE
    pagination_class: type[Pagination] | None = Pagination
    filter_backends = [DjangoFilterBackend]

    @property
    def actor(self) -> User:
        return signed_in(self.request)

    @property
    def roles(self) -> Roles | None:
        return self.readers if self.request.method in SAFE_METHODS else self.writers

    @cached_property
    def project(self) -> Project:
        rows: Any = self.queryset
        projects = Project.objects.visible_to(self.request.user, self.roles or rows.roles)
        if not (rows.site_path or rows.common_to_sites):
            projects = projects.filter(memberships__user=self.actor, memberships__site=None)
        return get_object_or_404(projects, pk=self.kwargs["project_id"])

    def get_queryset(self) -> QuerySet[Any]:
        rows: Any = super().get_queryset()
        if getattr(self, "swagger_fake_view", False):
            return rows.none()
        rows = rows.visible_to(self.request.user, self.roles)
        in_project = "project_id" in self.kwargs and rows.model is not Project
        return rows.filter(**{rows.project_path: self.project}) if in_project else rows

    def site_in(self, project: Project, pk: int | None) -> Site | None:
        sites = Site.objects.visible_to(self.actor, self.roles)
        return None if pk is None else get_object_or_404(sites, project=project, pk=pk)

    def sent(self, kind: type[BaseSerializer] | None = None, **options: Any) -> dict[str, Any]:
        """The request's body, once it is valid."""
        kind = kind or self.get_serializer_class()
        return strictly_valid(kind(data=self.request.data, context=self.get_serializer_context(), **options))

    def show(self, row: Any, status: int = 200) -> Response:
        row.refresh_from_db()
        return Response(self.get_serializer(row).data, status=status)
