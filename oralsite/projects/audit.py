from collections.abc import Iterator
from typing import Any

from django.db.models import Model, Q, QuerySet

from oralsite.projects.models import AuditEntry, Project, User

USER = "projects.user"


def record(action: str, *, project: Project | None, actor: User | None, target: Model, **detail: Any) -> None:
    """Append to the audit trail.

    Entries outlive an erased patient, so `detail` holds no patient data,
    and `target` is never a region, whose id also stands in exported files.
    """
    AuditEntry.objects.create(
        project=project,
        actor=actor,
        action=action,
        target_type=getattr(target, "audit_type", target._meta.label_lower),
        target_id=str(target.pk),
        detail=detail,
    )


def trail_of(project: Project) -> QuerySet[AuditEntry]:
    """Newest first, with what happened to people's accounts while they were members."""
    shown = Q(project=project)
    for user, first, last in _memberships(project):
        about = Q(target_type=USER, target_id=str(user)) | Q(actor=user) & ~Q(target_type=USER)
        shown |= Q(about, project=None, pk__gte=first) & (Q(pk__lte=last) if last else Q())
    return AuditEntry.objects.filter(shown).order_by("-pk")


def _memberships(project: Project) -> Iterator[tuple[int, int, int | None]]:
    """Each user, with the entries at which they joined and, if they did, left."""
    joined: dict[int, int] = {}
    changes = project.audit_entries.filter(action__in=["project.created", "member.set", "member.removed"])
    for entry in changes.order_by("pk"):
        user = int(entry.target_id) if entry.target_type == USER else entry.actor_id
        if user and entry.action == "member.removed":
            yield user, joined.pop(user, 0), entry.pk
        elif user:
            joined.setdefault(user, entry.pk)
    for user in project.memberships.values_list("user", flat=True):
        yield user, joined.get(user, 0), None
