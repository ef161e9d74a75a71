"""Choose the images that an outliner can propose for, and queue that."""

from collections import defaultdict

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from annotations.models import Image, ImageKind, Label, Region, RegionKind
from classifier.models import Outliner, Proposal, ProposalState
from classifier.services.outlining.lessons import polygons_of
from oralsite.jobs.models import Job, Jobs
from oralsite.jobs.services import enqueue
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal

PROPOSE, BULK = "propose", "accept-proposals"


def in_need(outliner: Outliner, images: QuerySet[Image], mucosa: Label | None = None) -> QuerySet[Image]:
    """Those without its outlines; and those that have them, and lack only the cutouts or the mucosa."""

    def having(regions: QuerySet[Region]) -> Q:
        return Q(Exists(regions.filter(image=OuterRef("pk"), deleted=False)))

    def proposed(proposals: QuerySet[Proposal]) -> Q:
        return Q(Exists(proposals.filter(image=OuterRef("pk"))))

    of_rounds, size = Proposal.objects.filter(outliner__in=outliner.rounds), outliner.project.cutout_size
    confirmed = of_rounds.filter(state__in=[ProposalState.ACCEPTED, ProposalState.CORRECTED])
    outlined = having(polygons_of(outliner.labels))
    lacking = ~outlined & ~proposed(confirmed.filter(on_drawing=False))
    accepted = confirmed | of_rounds.filter(state=ProposalState.UNSEEN)
    offered = proposed(accepted.filter(mucosa_label=mucosa, cutout_size=size, regions__deleted=False))
    if outliner.gives_border:
        first, second = (having(polygons_of([one])) for one in outliner.labels[:2])
        lacking |= first & second & ~having(Region.objects.filter(kind=RegionKind.CUTOUT)) & ~offered
    if mucosa:
        lacking |= outlined & ~having(polygons_of([mucosa])) & ~offered
    own = outliner.proposals.all()
    alike = own.waiting().current().filter(mucosa_label=mucosa, cutout_size=size)
    settled = proposed(alike) | proposed(own.filter(state=ProposalState.REJECTED))
    settled |= proposed(of_rounds.filter(state=ProposalState.CORRECTING))
    fitting = images.filter(project=outliner.project_id, kind=outliner.kind, case__exclusion_reason="")
    return fitting.filter(lacking & ~settled)


@transaction.atomic
def start_proposing(
    *, outliner: Outliner, images: QuerySet[Image], mucosa: Label | None = None, actor: User | None
) -> Job:
    """With `mucosa`, each lesion also gets a region of nearby mucosa with that label."""
    if not outliner.weights:
        raise Refusal(_("This outliner has not been taught yet."))
    require_mucosa_fits(outliner, mucosa)
    wanted = list(in_need(outliner, images, mucosa).values_list("pk", flat=True))
    if not wanted:
        raise Refusal(
            _(
                "None of these images needs a proposal. Each has outlines or a proposal already, "
                "is of another kind, or belongs to an excluded case."
            )
        )
    return _queue(outliner, wanted, mucosa.pk if mucosa else None, actor)


def require_mucosa_fits(outliner: Outliner, mucosa: Label | None) -> None:
    if mucosa and (outliner.kind != ImageKind.PHOTOGRAPH or mucosa in outliner.labels):
        raise Refusal(_("Nearby mucosa is placed on photographs, under a label that the outliner lacks."))
    if mucosa and mucosa.project_id != outliner.project_id:
        raise Refusal(_("That label belongs to another project."))
    if mucosa and mucosa.grade not in outliner.project.negative:
        text = _("“%(label)s” stands for no negative diagnosis, so normal mucosa would train as a lesion.")
        raise Refusal(text % {"label": mucosa})


def refused_in(job: Job) -> list[tuple[Image, str]]:
    """The images that a finished job could not outline, and why."""
    reasons = (job.result or {}).get("refused", {})
    return [(image, reasons[str(image.pk)]) for image in job.project.images.filter(pk__in=list(reasons))]


def renew_waiting(outliner: Outliner) -> None:
    """What earlier rounds proposed, and nobody has checked, is proposed again by this one."""
    waiting = Proposal.objects.filter(outliner__in=outliner.rounds, on_drawing=False).waiting()
    by_mucosa = defaultdict(list)
    for mucosa, image in waiting.values_list("mucosa_label", "image").order_by("image"):
        by_mucosa[mucosa].append(image)
    for mucosa, images in by_mucosa.items():
        _queue(outliner, images, mucosa, outliner.created_by)


def jobs_of(outliner: Outliner) -> Jobs:
    """Those that work on the proposals of any of its rounds."""
    rounds = Q(*(Q(payload__outliner=one.pk) for one in outliner.rounds), _connector=Q.OR)
    return outliner.project.jobs.filter(rounds, kind__in=[PROPOSE, BULK])


def _queue(outliner: Outliner, images: list[int], mucosa: int | None, actor: User | None) -> Job:
    project = outliner.project
    audit.record("outliner.proposed", project=project, actor=actor, target=outliner, images=len(images))
    return enqueue(PROPOSE, project=project, actor=actor, outliner=outliner.pk, images=images, mucosa=mucosa)
