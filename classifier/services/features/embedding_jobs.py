"""Share the embedding of a job's slides among the workers, before the job itself goes on."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import partial

from django.db import transaction
from django.db.models import F, Sum
from django.utils.translation import gettext as _

from annotations.imaging.copy_search import UNREADABLE
from annotations.storage import picture_of
from classifier.models import QueuedSlide
from classifier.plans.recipes import Plan
from classifier.plans.tiling import Tiling
from classifier.services.features.bags import SlideBags
from classifier.services.features.encoders import Encoding, known_encoder
from classifier.services.features.estimates import (
    STARTUP_SECONDS,
    EmbeddingEstimate,
    estimate_for,
    training_workers,
)
from classifier.services.features.stored import DAMAGED, MISSING, Removed, Slide, with_stored
from oralsite.jobs.models import Job
from oralsite.jobs.services import Delegated, enqueue_part, require_running
from oralsite.progress import Progress

KIND = "embed"
# A part should outweigh its start-up, and end soon enough for the workers to finish together.
SHORTEST_PART, LONGEST_PART = 5 * STARTUP_SECONDS, 1800
PARTS_FOR_A_WORKER = 3
TILES_READ_IN_A_SECOND = 20_000  # from storage, by the job that goes on: a guess, for its share of the bar


def queue_embedding(job: Job, plan: Plan, slides: Iterable[Slide]) -> None:
    """Call it first in a job. If tiles are missing, the job ends here, and runs again once they are in."""
    if not plan.of_slides or job.parts.filter(kind=KIND).exists():
        return
    encoding, waiting = Encoding.of(plan), []
    count = tiles = 0
    for tiling, stored in with_stored(known_encoder(job.project_id, encoding), encoding, slides):
        count, tiles = count + 1, tiles + tiling.count
        if missing := tiling.count if stored.seems_lost() else stored.among(tiling, MISSING).count:
            waiting.append(
                QueuedSlide(image_id=stored.row.image_id, stored_tiling=tiling.to_bytes(), tiles=missing)
            )
    if not waiting:
        return
    total = sum(one.tiles for one in waiting)
    estimate = estimate_for(encoding, slides=count, tiles=tiles, stored_tiles=tiles - total)
    estimate.require_room()
    share = estimate.seconds / (estimate.seconds + STARTUP_SECONDS + tiles / TILES_READ_IN_A_SECOND)
    with transaction.atomic():
        require_running(job)
        for group in _groups(waiting, _tiles_of_a_part(estimate)):
            own = sum(one.tiles for one in group)
            payload = {"encoding": asdict(encoding), "tiles": own, "total": total}
            part = enqueue_part(KIND, parent=job, share=share * own / total, **payload)
            for one in group:
                one.job = part
        QueuedSlide.objects.bulk_create(waiting, batch_size=200)
    raise Delegated


def embed_slides(job: Job, progress: Progress) -> dict[str, int]:
    bags, shared = (
        SlideBags(job.project_id, Encoding(**job.payload["encoding"])),
        SharedProgress(job, progress),
    )
    damaged = 0
    progress(shared.done / job.payload["tiles"], _("Loading the pretrained network"))
    while queued := job.queued_slides.select_related("image").order_by("pk").first():
        tiling = Tiling.from_bytes(queued.stored_tiling)
        try:
            if _opens(queued):
                stored = bags.fill(queued.image, tiling, partial(shared.report, queued.tiles))
                damaged += stored.among(tiling, DAMAGED).count
        except Removed:
            pass
        shared.done += queued.tiles
        QueuedSlide.objects.filter(pk=queued.pk).delete()
    return {"tiles": job.payload["tiles"], "damaged_tiles": damaged}


class SharedProgress:
    """Every part tells of the tiles of all, since their job shows the message of whichever spoke last."""

    def __init__(self, job: Job, progress: Progress) -> None:
        self.job, self.progress = job, progress
        self.done = job.payload["tiles"] - job.queued_slides.aggregate(left=Sum("tiles", default=0))["left"]
        self._by_others, self._asked_at = 0.0, -1.0

    def report(self, tiles: int, share: float, message: str) -> None:
        job, own = self.job, self.done + tiles * share
        if time.monotonic() - self._asked_at >= 1:
            others = Job.objects.filter(parent=job.parent_id, kind=KIND).exclude(pk=job.pk)
            gained = others.aggregate(gained=Sum(F("share") * F("progress"), default=0.0))["gained"]
            self._by_others, self._asked_at = gained * job.payload["tiles"] / job.share, time.monotonic()
        counts = {"number": f"{round(own + self._by_others):,}", "total": f"{job.payload['total']:,}"}
        self.progress(own / job.payload["tiles"], _("Embedding tile %(number)s of %(total)s") % counts)


def _opens(queued: QueuedSlide) -> bool:
    """A file that does not open holds up no other. The job that needs its features says what is wrong."""
    try:
        picture_of(queued.image)
    except UNREADABLE:
        return False
    return True


def _tiles_of_a_part(estimate: EmbeddingEstimate) -> float:
    workers = max(1, len(training_workers()))
    even = estimate.new_tiles / estimate.rate / (workers * PARTS_FOR_A_WORKER)
    return estimate.rate * min(max(even, SHORTEST_PART), LONGEST_PART)


def _groups(waiting: list[QueuedSlide], tiles: float) -> Iterator[list[QueuedSlide]]:
    """The largest slides first, so that none of them is left for the end."""
    group, held = [], 0
    for one in sorted(waiting, key=lambda one: -one.tiles):
        group.append(one)
        if (held := held + one.tiles) >= tiles:
            yield group
            group, held = [], 0
    if group:
        yield group
