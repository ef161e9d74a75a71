"""Assigning images to annotators."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotations.models import Image, Task
from annotations.models.review import Tasks
from oralsite.projects import audit
from oralsite.projects.models import Membership, Project, User
from oralsite.projects.roles import DRAW
from oralsite.refusal import Refusal


@dataclass(frozen=True)
class AssignedTasks:
    """`short` counts images for which too few of the chosen people were eligible."""

    assigned: int
    short: int


def drawing_members(project: Project) -> list[Membership]:
    members = project.memberships.filter(user__is_active=True).select_related("user", "site")
    return [member for member in members.order_by("user__name") if member.holds(DRAW)]


def next_number(project: Project, annotator: User) -> int:
    queue = Task.objects.filter(image__project=project, annotator=annotator)
    return (queue.aggregate(last=Max("number"))["last"] or 0) + 1


@transaction.atomic
def assign(
    *, project: Project, images: QuerySet[Image], annotators: Sequence[User], each_to: int, actor: User
) -> AssignedTasks:
    """Bring each image up to `each_to` annotators, counting those it has, so a repeat adds nothing."""
    members = _members(project, annotators)
    if not 1 <= each_to <= len(members):
        text = ngettext(
            "To give each image to %(count)d person, tick at least as many.",
            "To give each image to %(count)d people, tick at least as many.",
            each_to,
        )
        raise Refusal(text % {"count": each_to})
    staff = Counter(Task.objects.filter(image__project=project).staffed().values_list("image", flat=True))
    sites = dict(images.filter(case__in=project.cases.included()).values_list("pk", "case__patient__site"))
    wanted = {image: each_to - staff[image] for image in sites}
    given = _distribute(project, members, sites, wanted, _holders(project))
    audit.record("tasks.assigned", project=project, actor=actor, target=project, count=given.total())
    return AssignedTasks(given.total(), sum(given[image] < count for image, count in wanted.items()))


@transaction.atomic
def reassign(*, project: Project, tasks: Tasks, annotators: Sequence[User], actor: User) -> AssignedTasks:
    """Move unsubmitted tasks. One of an excluded case, or that none of `annotators` can take, stays."""
    members, holders = _members(project, annotators), _holders(project)
    moving = tasks.filter(image__project=project, image__case__exclusion_reason="").unsubmitted()
    rows = list(moving.values_list("pk", "image", "image__case__patient__site"))
    sites = {image: site for _pk, image, site in rows}
    given = _distribute(project, members, sites, Counter(image for _pk, image, _site in rows), holders)
    moved = []
    for pk, image, _site in rows:
        if given[image]:
            given[image] -= 1
            moved.append(pk)
    Task.objects.filter(pk__in=moved).delete()
    audit.record("tasks.reassigned", project=project, actor=actor, target=project, count=len(moved))
    return AssignedTasks(len(moved), len(rows) - len(moved))


@transaction.atomic
def withdraw(*, project: Project, tasks: Tasks, actor: User) -> int:
    """Take unfinished tasks out of their queues. What was drawn stays on the images."""
    count, _kinds = tasks.filter(image__project=project).unsubmitted().delete()
    audit.record("tasks.withdrawn", project=project, actor=actor, target=project, count=count)
    return count


def _members(project: Project, annotators: Sequence[User]) -> list[Membership]:
    # Locked, so that two leads assigning at once do not both fill the same place.
    Project.objects.select_for_update().get(pk=project.pk)
    members = [member for member in drawing_members(project) if member.user in annotators]
    if not members or len(members) < len(set(annotators)):
        raise Refusal(_("Tick at least one person, and only people who may draw in this project."))
    return members


def _holders(project: Project) -> defaultdict[int, set[int]]:
    holders = defaultdict(set)
    for image, annotator in Task.objects.filter(image__project=project).values_list("image", "annotator"):
        holders[image].add(annotator)
    return holders


def _distribute(
    project: Project,
    members: list[Membership],
    sites: dict[int, int],
    wanted: dict[int, int],
    holders: defaultdict[int, set[int]],
) -> Counter[int]:
    """Give each image to those who have had fewest so far. Returns how many each image got."""
    eligible = {
        image: [m.user_id for m in members if m.site_id in (None, site) and m.user_id not in holders[image]]
        for image, site in sites.items()
    }
    # Shuffled, since images are often imported diagnosis by diagnosis. The least choice goes first.
    order = sorted(random.sample(list(sites), len(sites)), key=lambda image: len(eligible[image]))
    queues: dict[int, list[int]] = {member.user_id: [] for member in members}
    for image in order:
        people = random.sample(eligible[image], len(eligible[image]))
        for person in sorted(people, key=lambda one: len(queues[one]))[: max(0, wanted[image])]:
            queues[person].append(image)
    tasks = []
    for member in members:
        queue, first = queues[member.user_id], next_number(project, member.user)
        random.shuffle(queue)
        tasks += [
            Task(image_id=image, annotator=member.user, number=n) for n, image in enumerate(queue, first)
        ]
    Task.objects.bulk_create(tasks, batch_size=1000)
    return Counter(task.image_id for task in tasks)
