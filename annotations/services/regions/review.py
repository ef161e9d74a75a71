"""Submitting, returning and approving, and what they mean for editing."""

from collections.abc import Mapping
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.models import Approval, Comment, Image, Region, Task, TaskState
from annotations.models.regions import Regions, Vote
from annotations.models.review import Tasks
from annotations.services.regions.locking import lock_regions_of
from annotations.services.regions.tasks import next_number
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.projects.roles import MANAGE, REVIEW
from oralsite.refusal import Refusal


class RegionClosed(Refusal):
    """The region is closed to this user for now. Their browser keeps the change."""


def require_editable(image: Image, region: Region | None, user: User | None) -> None:
    """Refuse a change that `user` may not make now. `region` is None for a new one."""
    member = user.memberships.filter(project=image.project_id).first() if user else None
    if member is None or member.holds(REVIEW):
        return
    if region and region.author_id != member.user_id and member.works_alone:
        raise RegionClosed(_("In this project, annotators change only their own regions."))
    if not member.project.review_required:
        return
    waiting = set(image.tasks.filter(state=TaskState.SUBMITTED).values_list("annotator", flat=True))
    if member.user_id in waiting:
        raise RegionClosed(_("You have submitted this image. Take it back to change it."))
    if region and region.author_id in waiting:
        raise RegionClosed(
            _("This region is with the reviewer, and cannot be changed until they have answered.")
        )


def withdraw_approval(region: Region, user: User | None, actor: User | None) -> None:
    """A saved change withdraws the region's approval, and reopens the approved work that it is part of."""
    if region.version > 1 and Approval.objects.filter(region=region, version__lt=region.version).delete()[0]:
        audit.record("approval.withdrawn", project=region.image.project, actor=actor, target=region.image)
    if region.author_id:
        by_annotator = user is not None and user.pk == region.author_id
        approved = Task.objects.filter(
            image=region.image_id, annotator=region.author_id, state=TaskState.APPROVED
        )
        approved.update(state=TaskState.ASSIGNED if by_annotator else TaskState.SUBMITTED)


@transaction.atomic
def submit(*, image: Image, annotator: User) -> Task:
    """Hand in one's work on an image, assigned or not. No regions is an answer too: nothing to mark."""
    task, _created = Task.objects.get_or_create(
        image=image, annotator=annotator, defaults={"number": next_number(image.project, annotator)}
    )
    if (
        Task.objects.filter(pk=task.pk)
        .unsubmitted()
        .update(state=TaskState.SUBMITTED, submitted_at=timezone.now())
    ):
        audit.record("task.submitted", project=image.project, actor=annotator, target=task)
    task.refresh_from_db()
    return task


@transaction.atomic
def take_back(*, task: Task) -> None:
    _leave_review(task, TaskState.ASSIGNED)
    audit.record("task.taken_back", project=task.image.project, actor=task.annotator, target=task)


@transaction.atomic
def send_back(*, task: Task, note: str, reviewer: User) -> None:
    _require_review(task.image.project)
    if not note.strip() and not Comment.objects.filter(region__in=work_of(task), resolved=False).exists():
        raise Refusal(_("Say what to change: pin a comment to a region, or write a note."))
    _leave_review(task, TaskState.RETURNED, note=note.strip(), reviewer=reviewer)
    audit.record("task.returned", project=task.image.project, actor=reviewer, target=task)


@transaction.atomic
def approve(*, task: Task, seen: Mapping[UUID, int], reviewer: User) -> None:
    """`seen` holds the version of each region that the reviewer has before them."""
    project, own_work = task.image.project, task.annotator_id == reviewer.pk
    _require_review(project)
    if own_work and not _leads(reviewer, project):
        raise Refusal(_("You cannot approve your own work. Another reviewer or a lead can."))
    lock_regions_of(task.image)
    task.refresh_from_db()
    regions = (work_of(task) | _additions(task, reviewer)).present()
    _close(task, reviewer, regions=regions.unapproved().count())
    _require_seen(regions, seen)
    _approve(regions, reviewer)


@transaction.atomic
def approve_unqueued(*, image: Image, seen: Mapping[UUID, int], reviewer: User) -> None:
    _require_review(image.project)
    lock_regions_of(image)
    regions = unqueued_regions(image.project, reviewer).filter(image=image)
    _require_seen(regions, seen)
    own_work = regions.filter(author=reviewer).exists()
    count = _approve(regions, reviewer)
    audit.record(
        "regions.approved",
        project=image.project,
        actor=reviewer,
        target=image,
        regions=count,
        own_work=own_work,
    )


@transaction.atomic
def approve_imported(*, project: Project, reviewer: User) -> int:
    _require_review(project)
    count = _approve(imported_regions(project, reviewer), reviewer)
    audit.record(
        "regions.approved", project=project, actor=reviewer, target=project, regions=count, imported=True
    )
    return count


def approve_majority(*, image: Image, reviewer: User, own_work: bool) -> None:
    """Adopting a majority approves it, and the submitted work of which it leaves nothing else."""
    if not image.project.review_required or (own_work and not _leads(reviewer, image.project)):
        return
    regions = image.regions.present().filter(vote=Vote.MAJORITY)
    _approve(regions, reviewer)
    Approval.objects.filter(region__in=regions).update(own_work=own_work)
    for task in waiting_for(image.project, reviewer).filter(image=image):
        if not work_of(task).present().unapproved().exists():
            _close(task, reviewer, regions=0)


def work_of(task: Task) -> Regions:
    return Region.objects.filter(image=task.image_id, author=task.annotator_id)


def waiting_for(project: Project, reviewer: User) -> Tasks:
    """The submitted work that this reviewer may approve, oldest first."""
    tasks = Task.objects.visible_to(reviewer, REVIEW).filter(image__project=project)
    tasks = tasks.filter(state=TaskState.SUBMITTED).unpaused().order_by("submitted_at", "pk")
    return tasks if _leads(reviewer, project) else tasks.exclude(annotator=reviewer)


def unqueued_regions(project: Project, reviewer: User) -> Regions:
    """Unapproved regions that are in nobody's queue, and that this reviewer may approve."""
    queued = Task.objects.filter(image=OuterRef("image"), annotator=OuterRef("author"))
    regions = Region.objects.visible_to(reviewer, REVIEW).filter(image__project=project).present()
    regions = regions.unapproved().filter(~Exists(queued))
    return regions if _leads(reviewer, project) else regions.exclude(author=reviewer)


def imported_regions(project: Project, reviewer: User) -> Regions:
    return unqueued_regions(project, reviewer).filter(author=None)


@transaction.atomic
def set_review_rules(
    *, project: Project, review_required: bool, hide_annotators: bool, hide_diagnosis: bool, actor: User
) -> None:
    rules = {
        "review_required": review_required,
        "hide_annotators": hide_annotators,
        "hide_diagnosis": hide_diagnosis,
    }
    Project.objects.filter(pk=project.pk).update(**rules)
    project.refresh_from_db()
    audit.record("review.configured", project=project, actor=actor, target=project, **rules)


def _additions(task: Task, reviewer: User) -> Regions:
    """What the reviewer drew to correct this work, unless they annotate the image in their own right."""
    if task.submitted_at is None or task.image.tasks.filter(annotator=reviewer).exists():
        return Region.objects.none()
    return Region.objects.filter(image=task.image_id, author=reviewer, created_at__gte=task.submitted_at)


def _leads(user: User, project: Project) -> bool:
    return Project.objects.visible_to(user, MANAGE).filter(pk=project.pk).exists()


def _require_review(project: Project) -> None:
    if not project.review_required:
        raise Refusal(_("Review is off in this project. A lead can turn it on in the settings."))


def _leave_review(task: Task, state: TaskState, **changes: object) -> None:
    # A conditional update, so that of two people who answer at once only one counts.
    if not Task.objects.filter(pk=task.pk, state=TaskState.SUBMITTED).update(state=state, **changes):
        raise Refusal(_("This work is no longer waiting for review. Reload the page to see how it stands."))
    task.refresh_from_db()


def _close(task: Task, reviewer: User, regions: int) -> None:
    _leave_review(task, TaskState.APPROVED, note="", reviewer=reviewer)
    Comment.objects.filter(region__in=work_of(task)).update(resolved=True)
    facts = {"regions": regions, "own_work": task.annotator_id == reviewer.pk}
    audit.record("task.approved", project=task.image.project, actor=reviewer, target=task, **facts)


def _require_seen(regions: Regions, seen: Mapping[UUID, int]) -> None:
    if any(seen.get(pk) != version for pk, version in regions.values_list("pk", "version")):
        raise Refusal(_("The regions have changed since you looked. Look again, then approve."))


def _approve(regions: Regions, reviewer: User) -> int:
    approvals = [
        Approval(region_id=pk, version=version, reviewer=reviewer, own_work=author == reviewer.pk)
        for pk, version, author in regions.unapproved().values_list("pk", "version", "author")
    ]
    Approval.objects.bulk_create(
        approvals,
        batch_size=1000,
        update_conflicts=True,
        unique_fields=["region"],
        update_fields=["version", "reviewer", "own_work", "at"],
    )
    return len(approvals)
