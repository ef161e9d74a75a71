"""What an outliner proposed for an image. It is no region until someone accepts it."""

from dataclasses import dataclass
from typing import Any, Self

from django.db import models
from django.db.models import Count, Exists, OuterRef, Q
from django.utils.translation import gettext_lazy as _

from annotations.geometry.repair import Outline, from_geojson
from annotations.models import Image, Label, Region, RegionKind, Task
from classifier.models.outliners import Outliner, OutlinerLabel
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Membership, User

PROPOSAL_VERSION = 1


class ProposalState(models.TextChoices):
    WAITING = "waiting", _("To check")
    CORRECTING = "correcting", _("Being corrected")
    ACCEPTED = "accepted", _("Accepted")
    CORRECTED = "corrected", _("Corrected")
    UNSEEN = "unseen", _("Accepted unseen")
    REJECTED = "rejected", _("Rejected")
    REPLACED = "replaced", _("Replaced")


@dataclass(frozen=True)
class Shape:
    """A region to be."""

    kind: RegionKind
    outline: Outline
    label: Label | None = None


class Proposals(ProjectQuerySet["Proposal"]):
    project_path = "image__project"
    site_path = "image__case__patient__site"
    open_to_blinded = True

    def share_of(self, member: Membership) -> Q:
        share = Q()
        if member.only_annotates:
            # Several people draw on one image to measure their agreement, which a proposal would spoil.
            crowded = Task.objects.values("image").annotate(people=Count("pk")).filter(people__gt=1)
            own = member.user.annotation_tasks.filter(image__in=crowded.values("image"))
            share &= ~Q(image__in=own.values("image"))
        if member.works_alone:
            # It would show what others drew: as accepted, as taught, or by the cutouts along it.
            others = Region.objects.present().filter(image=OuterRef("image")).exclude(author=member.user_id)
            share &= Q(checked_by=member.user_id) | Q(~Exists(others), checked_by=None)
        if member.is_blinded:
            graded = OutlinerLabel.objects.filter(outliner=OuterRef("outliner")).exclude(label__grade="")
            tasks = member.user.annotation_tasks.values("image")
            share &= Q(~Exists(graded), outliner__neutral=True, mucosa_label=None, image__in=tasks)
        return share

    def waiting(self) -> Self:
        return self.filter(state=ProposalState.WAITING)

    def current(self) -> Self:
        """Without those that were replaced, or wait in vain since the image has been drawn on meanwhile."""
        on_image = Region.objects.filter(image=OuterRef("image"))
        outlined = on_image.present().filter(
            kind=RegionKind.POLYGON, label__outliner_links__outliner=OuterRef("outliner")
        )
        changed = on_image.filter(revisions__at__gt=OuterRef("created_at")).exclude(
            Exists(
                Proposal.regions.through.objects.filter(
                    region=OuterRef("pk"), proposal=OuterRef(OuterRef("pk"))
                )
            )
        )
        overtaken = Q(Exists(outlined), on_drawing=False) | Q(Exists(changed), on_drawing=True)
        return self.exclude(overtaken, state=ProposalState.WAITING).exclude(state=ProposalState.REPLACED)

    def withdraw(self) -> None:
        """The rows stay: someone may have one open, and regions that were taken back can be restored."""
        self.update(state=ProposalState.REPLACED, polygons=[], borders=[], cutouts=[], mucosa=None)


class Proposal(models.Model):
    outliner = models.ForeignKey(Outliner, models.CASCADE, related_name="proposals")
    image = models.ForeignKey(Image, models.CASCADE, related_name="proposals")
    version = models.PositiveSmallIntegerField(default=PROPOSAL_VERSION)
    polygons = models.JSONField(help_text="For each of the outliner's labels, a list of GeoJSON polygons.")
    borders = models.JSONField(default=list, help_text="Lines, with the first label on their left.")
    cutouts = models.JSONField(default=list)
    cutout_size = models.PositiveIntegerField(help_text="The project's, at the time.")
    mucosa = models.JSONField(null=True, help_text="A region of mucosa near the lesion.")
    mucosa_label = models.ForeignKey(Label, models.RESTRICT, null=True, related_name="+")
    on_drawing = models.BooleanField(default=False, help_text="It only adds to outlines that were there.")
    certainty = models.FloatField(help_text="From 0 to 1. It orders the queue, and is no probability.")
    state = models.CharField(max_length=20, choices=ProposalState, default=ProposalState.WAITING)
    regions = models.ManyToManyField(Region, related_name="proposals", help_text="What it became.")
    checked_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    checked_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Proposals.as_manager()

    class Meta:
        ordering = ["certainty", "pk"]

    @property
    def shapes(self) -> list[Shape]:
        def some(kind: RegionKind, stored: list[Any], label: Label | None = None) -> list[Shape]:
            return [Shape(kind, from_geojson(one), label) for one in stored]

        outlines = zip(self.outliner.labels, self.polygons, strict=bool(self.polygons))
        return [
            *(one for label, stored in outlines for one in some(RegionKind.POLYGON, stored, label)),
            *some(RegionKind.POLYGON, [self.mucosa] if self.mucosa else [], self.mucosa_label),
            *some(RegionKind.CUTOUT, self.cutouts),
        ]
