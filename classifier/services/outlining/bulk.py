"""A lead accepts many proposals without looking at them, or takes that back."""

from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from annotations.models.regions import RegionOrigin
from annotations.services.regions.locking import lock_regions_of
from classifier.models import Outliner, Proposal, ProposalState
from classifier.models.proposals import Proposals
from classifier.services.outlining.checking import make_regions, reopen, shapes_to_add
from classifier.services.outlining.proposing import BULK
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue, require_running
from oralsite.progress import Progress, one_by_one
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal


def proposals_of(outliner: Outliner) -> Proposals:
    """Of all its rounds."""
    proposals = Proposal.objects.filter(outliner__in=outliner.rounds, image__case__exclusion_reason="")
    return proposals.current()


def acceptable(outliner: Outliner) -> Proposals:
    """Most certain first. That an image holds nothing, and where its mucosa is normal, a person must say."""
    nothing = Q(polygons=[[]] * outliner.settings.labels, cutouts=[])
    return proposals_of(outliner).waiting().exclude(nothing).order_by("-certainty", "pk")


@transaction.atomic
def start_accepting(*, outliner: Outliner, most: int | None = None, actor: User) -> Job:
    chosen = list(acceptable(outliner).values_list("pk", flat=True)[:most])
    if not chosen:
        raise Refusal(_("No proposal is waiting that can be accepted unseen."))
    return _queue("proposals.accepted_unseen", outliner, chosen, actor, take_back=False)


@transaction.atomic
def start_taking_back(*, outliner: Outliner, actor: User) -> Job:
    chosen = list(proposals_of(outliner).filter(state=ProposalState.UNSEEN).values_list("pk", flat=True))
    if not chosen:
        raise Refusal(_("No proposal of this outliner was accepted unseen."))
    return _queue("proposals.taken_back", outliner, chosen, actor, take_back=True)


def work_through(job: Job, progress: Progress) -> dict[str, Any]:
    """What someone has decided or changed meanwhile stays as they left it."""
    chosen, actor, count = job.payload["proposals"], job.created_by, 0
    assert actor
    for pk, _report in one_by_one(chosen, progress, _("Image %(number)d of %(total)d")):
        with transaction.atomic():
            require_running(job)
            if proposal := Proposal.objects.filter(pk=pk).first():
                lock_regions_of(proposal.image)
                count += (_take_back if job.payload["take_back"] else _accept_unseen)(pk, actor)
    return {"images": count}


def _accept_unseen(pk: int, actor: User) -> bool:
    if not (proposal := Proposal.objects.filter(pk=pk).waiting().current().first()):
        return False
    mucosa = proposal.mucosa_label
    shapes = [one for one in shapes_to_add(proposal) if not (mucosa and one.label == mucosa)]
    make_regions(proposal, shapes, RegionOrigin.UNSEEN, ProposalState.UNSEEN, actor)
    if proposal.mucosa:
        kept = ("outliner", "image", "cutout_size", "mucosa", "mucosa_label", "certainty")
        Proposal.objects.create(
            **{name: getattr(proposal, name) for name in kept},
            polygons=[[] for _label in proposal.polygons],
            on_drawing=True,
        )
    return True


def _take_back(pk: int, actor: User) -> bool:
    for proposal in Proposal.objects.filter(pk=pk, state=ProposalState.UNSEEN):
        with suppress(Refusal):
            reopen(proposal=proposal, actor=actor)
            return True
    return False


def _queue(action: str, outliner: Outliner, chosen: list[int], actor: User, *, take_back: bool) -> Job:
    project = outliner.project
    audit.record(action, project=project, actor=actor, target=outliner, images=len(chosen))
    return enqueue(
        BULK, project=project, actor=actor, outliner=outliner.pk, proposals=chosen, take_back=take_back
    )
