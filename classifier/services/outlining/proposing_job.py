"""The job that proposes for a project's images. It loads torch, in a process of its own."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.imaging.copy_search import UNREADABLE
from annotations.models import Image, Label
from annotations.services.regions.locking import lock_regions_of
from annotations.storage import picture_of
from classifier import storage
from classifier.models import Outliner, Proposal
from classifier.services.outlining.drafting import Drafter
from classifier.services.outlining.drafts import Draft
from classifier.services.outlining.lessons import outlines_on
from classifier.services.outlining.proposing import in_need
from classifier.services.outlining.scenes import scene_of
from oralsite.faults import is_disk_full
from oralsite.jobs.models import Job
from oralsite.jobs.services import require_running
from oralsite.progress import Progress, one_by_one
from oralsite.refusal import Refusal


def propose_outlines(job: Job, progress: Progress) -> dict[str, Any]:
    """One image that cannot be outlined does not stop the others."""
    outliner, wanted = Outliner.objects.get(pk=job.payload["outliner"]), job.payload["images"]
    mucosa, drafter = Label.objects.filter(pk=job.payload["mucosa"]).first(), Drafter(outliner)
    refused = {}
    for pk, report in one_by_one(wanted, progress, _("Image %(number)d of %(total)d")):
        needing = in_need(outliner, Image.objects.filter(pk=pk), mucosa)
        if not (image := needing.first()):
            continue
        try:
            proposal = _proposal(drafter, image, mucosa, report)
        except UNREADABLE as error:
            if is_disk_full(error):
                raise
            refused[pk] = str(error) if isinstance(error, Refusal) else _("Its pixels could not be read.")
            continue
        with transaction.atomic():
            require_running(job)
            lock_regions_of(image)
            if needing.exists():
                image.proposals.filter(outliner__in=outliner.rounds).waiting().withdraw()
                proposal.save()
    storage.trim_cache(job)
    return {"refused": refused}


def _proposal(
    drafter: Drafter, image: Image, mucosa: Label | None, progress: Callable[[float], None]
) -> Proposal:
    outliner = drafter.outliner
    size, drawn = outliner.project.cutout_size, outlines_on(image, outliner.labels)
    on_drawing = not all(one.is_empty for one in drawn)
    if not on_drawing:
        draft = drafter.draft(scene_of(image), size, progress)
    else:
        draft = Draft([[] if one.is_empty else [one] for one in drawn])
        draft = draft.with_border(size, image.width, image.height) if outliner.gives_border else draft
    if mucosa:
        draft = draft.with_mucosa(picture_of(image))
    if on_drawing and not (draft.cutouts or draft.mucosa):
        raise Refusal(
            _("No even patch of mucosa was found near its lesion. Draw one yourself.")
            if mucosa
            else _("No cutout fits along the border between its outlines.")
        )
    if on_drawing:
        draft = replace(draft, polygons=[[] for _label in drawn])
    facts = {"outliner": outliner, "image": image, "on_drawing": on_drawing, "cutout_size": size}
    return Proposal(**facts, mucosa_label=mucosa, **draft.as_stored())
