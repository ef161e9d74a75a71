"""Check a proposal: accept it, correct it or reject it. Only accepting makes regions."""

from collections.abc import Iterable, Sequence
from uuid import uuid4

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.geometry.repair import to_geojson
from annotations.models import Region, RegionKind
from annotations.models.regions import RegionOrigin, Regions
from annotations.services.regions.locking import lock_regions_of
from annotations.services.regions.review import require_editable
from annotations.services.regions.saving import RegionChange, save_region
from classifier.models import Proposal, ProposalState
from classifier.models.proposals import Proposals, Shape
from classifier.services.outlining.drafts import Draft
from classifier.services.outlining.lessons import outlines_on
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.projects.roles import DRAW
from oralsite.refusal import Refusal

WAITING, CORRECTING = ProposalState.WAITING, ProposalState.CORRECTING


def queue_of(user: User, project: Project) -> Proposals:
    """Least certain first, with those that the user began to correct."""
    proposals = Proposal.objects.visible_to(user, DRAW).filter(image__project=project).current()
    included = proposals.filter(image__case__exclusion_reason="")
    return included.filter(Q(state=WAITING) | Q(state=CORRECTING, checked_by=user))


def following(proposal: Proposal, queue: Proposals) -> Proposal | None:
    """The next in the queue, which at its end starts again with those that were skipped."""
    others = queue.exclude(pk=proposal.pk)
    later = Q(certainty__gt=proposal.certainty) | Q(certainty=proposal.certainty, pk__gt=proposal.pk)
    return others.filter(later).first() or others.first()


def shapes_to_add(proposal: Proposal) -> list[Shape]:
    """An image gets no second row of cutouts, and no second region of mucosa."""
    present, shapes = proposal.image.regions.present(), proposal.shapes
    if present.filter(kind=RegionKind.CUTOUT).exists():
        shapes = [one for one in shapes if one.kind != RegionKind.CUTOUT]
    if proposal.mucosa and present.filter(label=proposal.mucosa_label).exists():
        shapes = [one for one in shapes if one.label != proposal.mucosa_label]
    return shapes


@transaction.atomic
def accept(*, proposal: Proposal, actor: User) -> None:
    """As it was proposed, or as it has been corrected."""
    _take(proposal, actor, WAITING, CORRECTING)
    if proposal.state == WAITING:
        make_regions(proposal, shapes_to_add(proposal), RegionOrigin.ACCEPTED, ProposalState.ACCEPTED, actor)
    else:
        _finish_correcting(proposal)
    _record("proposal.accepted", proposal, actor)


@transaction.atomic
def start_correcting(*, proposal: Proposal, actor: User) -> None:
    """Its regions count as unseen until the work is done, since it may be left half-way."""
    _take(proposal, actor, WAITING, CORRECTING)
    if proposal.state == WAITING:
        make_regions(proposal, shapes_to_add(proposal), RegionOrigin.UNSEEN, CORRECTING, actor)


@transaction.atomic
def take_over(*, proposal: Proposal, actor: User) -> None:
    """Go on with a correction that someone else began, and may have left."""
    _take(proposal, actor, CORRECTING, from_another=True)
    _adopt_drawn(proposal)
    proposal.checked_by = actor
    proposal.save(update_fields=["checked_by"])
    _record("proposal.taken_over", proposal, actor)


@transaction.atomic
def replace_cutouts(*, proposal: Proposal, actor: User) -> None:
    """Place its cutouts again, along the border as it has been corrected."""
    _take(proposal, actor, CORRECTING)
    if not proposal.outliner.gives_border:
        raise Refusal(_("This outliner gives no border, so it places no cutouts."))
    image, outlines = proposal.image, outlines_on(proposal.image, proposal.outliner.labels)
    draft = Draft([[one] for one in outlines]).with_border(proposal.cutout_size, image.width, image.height)
    if not draft.cutouts:
        text = _("No cutout fits where “%(first)s” meets “%(second)s”. Let their outlines touch.")
        raise Refusal(text % dict(zip(("first", "second"), proposal.outliner.labels[:2], strict=True)))
    remove(regions_of(proposal).filter(kind=RegionKind.CUTOUT), actor)
    _add(proposal, [Shape(RegionKind.CUTOUT, one) for one in draft.cutouts], RegionOrigin.CORRECTED, actor)


@transaction.atomic
def reject(*, proposal: Proposal, actor: User) -> None:
    _take(proposal, actor, WAITING, CORRECTING)
    remove(regions_of(proposal), actor)
    _set_state(proposal, ProposalState.REJECTED, actor)
    _record("proposal.rejected", proposal, actor)


@transaction.atomic
def reopen(*, proposal: Proposal, actor: User) -> None:
    """Take back a decision. Regions that someone has worked on since are never removed this way."""
    _take(proposal, actor, ProposalState.ACCEPTED, ProposalState.UNSEEN, ProposalState.REJECTED)
    regions = regions_of(proposal).present()
    if regions.filter(Q(origin=RegionOrigin.CORRECTED) | Q(approval__isnull=False)).exists():
        raise Refusal(_("Its regions have been corrected or approved since. Change them on the image."))
    others = proposal.image.proposals.filter(
        outliner__in=proposal.outliner.rounds, state__in=[WAITING, CORRECTING]
    )
    if others.exclude(state=WAITING, on_drawing=True).exists():
        raise Refusal(_("This image has a newer proposal. Check that one instead."))
    others.withdraw()
    remove(regions, actor)
    _set_state(proposal, WAITING, None)
    _record("proposal.reopened", proposal, actor)


def regions_of(proposal: Proposal) -> Regions:
    """Those of its last acceptance, deleted ones too."""
    if proposal.checked_at is None:
        return Region.objects.none()
    return Region.objects.filter(proposals=proposal, created_at__gte=proposal.checked_at)


def make_regions(
    proposal: Proposal, shapes: Sequence[Shape], origin: RegionOrigin, state: ProposalState, actor: User
) -> None:
    _set_state(proposal, state, actor)
    _add(proposal, shapes, origin, actor)


def remove(regions: Regions, actor: User) -> None:
    for one in regions.present().select_related("image__project", "label"):
        gone = RegionChange(uuid4(), one.version, one.kind, one.geometry, one.label, deleted=True)
        save_region(image=one.image, region_id=one.pk, change=gone, author=actor)


def _take(proposal: Proposal, actor: User, *states: ProposalState, from_another: bool = False) -> None:
    """Two people may have one proposal open: only the first to decide counts."""
    lock_regions_of(proposal.image)
    if not Proposal.objects.filter(pk=proposal.pk).current().exists():
        raise Refusal(_("This proposal is out of date: the image has been drawn on, or proposed for, since."))
    proposal.refresh_from_db()
    if proposal.state not in states:
        text = _("That cannot be done now. The state of this proposal: %(state)s.")
        raise Refusal(text % {"state": proposal.get_state_display()})
    if proposal.state == CORRECTING and proposal.checked_by != actor and not from_another:
        raise Refusal(_("Someone else is correcting this proposal. Skip to the next one."))
    require_editable(proposal.image, None, actor)


def _adopt_drawn(proposal: Proposal) -> None:
    """What was drawn beside it is part of the correction: it would not have been drawn so alone."""
    added = proposal.image.regions.filter(
        author=proposal.checked_by, created_at__gte=proposal.checked_at, origin=RegionOrigin.DRAWN
    )
    proposal.regions.add(*added)
    added.update(origin=RegionOrigin.CORRECTED)


def _finish_correcting(proposal: Proposal) -> None:
    _adopt_drawn(proposal)
    regions = regions_of(proposal)
    # It would teach that nothing is there.
    if regions.present().filter(kind=RegionKind.POLYGON, label=None).exists():
        text = _("A polygon has no label. Select it, and choose one, such as “%(label)s”.")
        raise Refusal(text % {"label": proposal.outliner.labels[0]})
    regions.filter(origin=RegionOrigin.UNSEEN).update(origin=RegionOrigin.ACCEPTED)
    changed = Q(origin=RegionOrigin.CORRECTED, deleted=False) | Q(origin=RegionOrigin.ACCEPTED, deleted=True)
    proposal.state = ProposalState.CORRECTED if regions.filter(changed).exists() else ProposalState.ACCEPTED
    proposal.save(update_fields=["state"])


def _add(proposal: Proposal, shapes: Iterable[Shape], origin: RegionOrigin, actor: User) -> None:
    changes = (
        RegionChange(uuid4(), 0, one.kind, to_geojson(one.outline), one.label, origin=origin)
        for one in shapes
    )
    saved = [
        save_region(image=proposal.image, region_id=uuid4(), change=one, author=actor) for one in changes
    ]
    proposal.regions.add(*saved)


def _set_state(proposal: Proposal, state: ProposalState, actor: User | None) -> None:
    proposal.state, proposal.checked_by = state, actor
    proposal.checked_at = timezone.now() if actor else None
    proposal.save(update_fields=["state", "checked_by", "checked_at"])


def _record(action: str, proposal: Proposal, actor: User) -> None:
    image = proposal.image
    audit.record(action, project=image.project, actor=actor, target=image, outliner=proposal.outliner_id)
