"""The one access rule. Every page, route, tile, export and count starts from `visible_to`."""

from typing import Any, ClassVar, Self, TypeVar, cast

from django.db import models
from django.db.models import Q
from django.http import HttpRequest

from oralsite.projects.roles import SEE_CASES, Roles
from oralsite.projects.user import User

M = TypeVar("M", bound=models.Model)


class ProjectQuerySet(models.QuerySet[M]):
    """Rows that belong to a project. A subclass says how they reach it, and who sees them."""

    project_path: ClassVar[str] = "project"
    site_path: ClassVar[str | None] = None
    # Rows without a site pool all sites' data, so a member confined to one sees none, unless this is set.
    common_to_sites: ClassVar[bool] = False
    roles: ClassVar[Roles] = SEE_CASES
    # An annotator who is hidden from the diagnosis sees no rows, unless this is set.
    open_to_blinded: ClassVar[bool] = False

    def visible_to(self, user: Any, roles: Roles | None = None) -> Self:
        """The rows that `user` may see. With `roles`, only where they hold one of those."""
        if not user.is_authenticated or not user.is_active:
            return self.none()
        allowed = Q()
        for membership in user.memberships.all():
            if not membership.holds(self.roles if roles is None else roles):
                continue
            if not self.admits_blinded(roles) and membership.is_blinded:
                continue
            if membership.site_id is None or self.common_to_sites:
                allowed |= Q(**{self.project_path: membership.project_id}) & self.share_of(membership)
            elif self.site_path:
                allowed |= Q(**{self.site_path: membership.site_id}) & self.share_of(membership)
        return self.filter(allowed) if allowed else self.none()

    def admits_blinded(self, roles: Roles | None) -> bool:
        return self.open_to_blinded

    def share_of(self, member: Any) -> Q:
        """Which rows of its project or site one of `user.memberships` opens. By default, all."""
        return Q()


def signed_in(request: HttpRequest) -> User:
    """The author of anything is the request's login, which the middleware has already required."""
    return cast(User, request.user)
