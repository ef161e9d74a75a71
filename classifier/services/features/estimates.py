"""How long embedding will take, and how much disk. It reads no pixel and loads no network."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from django.core.files.storage import FileSystemStorage, default_storage
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from classifier.plans.recipes import Plan
from classifier.services.features.encoders import Encoding
from classifier.services.features.rough_costs import rough_rate, rough_width
from classifier.services.features.stored import MISSING, Slide, with_stored
from oralsite.faults import KEPT_FREE
from oralsite.jobs.models import Queue, Worker
from oralsite.projects.models import Project
from oralsite.refusal import Refusal

STARTUP_SECONDS = 6
LEAST_SECONDS_TIMED = 2
MICRONS_IN_A_CM = 10_000


@dataclass(frozen=True)
class EmbeddingEstimate:
    slides: int
    tiles: int
    stored_tiles: int
    rate: float  # tiles in a second, of one worker
    measured: bool  # by earlier jobs here
    workers: int
    width: int

    @property
    def new_tiles(self) -> int:
        return self.tiles - self.stored_tiles

    @property
    def seconds(self) -> float:
        if not self.new_tiles:
            return 0
        return STARTUP_SECONDS + self.new_tiles / self.rate / min(self.workers, self.slides)

    @property
    def new_bytes(self) -> int:
        return self.new_tiles * bytes_of_a_tile(self.width)

    def sentences(self) -> list[str]:
        counts = {"slides": f"{self.slides:,}", "tiles": f"{self.tiles:,}"}
        found = ngettext(
            "%(slides)s slide gives %(tiles)s tiles of tissue.",
            "%(slides)s slides give %(tiles)s tiles of tissue.",
            self.slides,
        )
        if not self.new_tiles:
            return [found % counts, _("All of them are embedded already, so they need no more time or disk.")]
        stored = ngettext(
            "%(count)s of them is embedded already.",
            "%(count)s of them are embedded already.",
            self.stored_tiles,
        )
        time = (
            _("Embedding will take about %(time)s, at the speed of earlier jobs here.")
            if self.measured
            else _("Embedding will take roughly %(time)s. This network has not been timed here yet.")
        )
        return [
            found % counts,
            *([stored % {"count": f"{self.stored_tiles:,}"}] if self.stored_tiles else []),
            time % {"time": _duration(self.seconds)},
            _("The new features need about %(size)s of disk.") % {"size": filesizeformat(self.new_bytes)},
        ]

    def require_room(self) -> None:
        if self.new_tiles:
            require_disk(self.new_bytes)


def require_disk(needed: int) -> None:
    """A bucket has no known size, and passes."""
    if not isinstance(default_storage, FileSystemStorage):
        return
    folder = Path(default_storage.location)
    free = shutil.disk_usage(next(one for one in (folder, *folder.parents) if one.exists())).free
    if needed > free - KEPT_FREE:
        raise Refusal(
            _(
                "The features need about %(needed)s of disk, and the server has %(free)s free. Delete "
                "exports or slide features that you no longer need, or take fewer slides."
            )
            % {"needed": filesizeformat(needed), "free": filesizeformat(free)}
        )


def estimate_embedding(project: Project, plan: Plan, slides: Iterable[Slide]) -> EmbeddingEstimate:
    """It takes the network's weights to be those of the project's last job with it."""
    encoding = Encoding.of(plan)
    encoder = encoding.encoders().filter(project=project).first()
    count = tiles = missing = 0
    for tiling, stored in with_stored(encoder, encoding, slides):
        count, tiles = count + 1, tiles + tiling.count
        missing += stored.among(tiling, MISSING).count
    return estimate_for(encoding, slides=count, tiles=tiles, stored_tiles=tiles - missing)


def estimate_for(encoding: Encoding, *, slides: int, tiles: int, stored_tiles: int) -> EmbeddingEstimate:
    latest = encoding.encoders().first()
    timed = encoding.encoders().filter(timed_seconds__gte=LEAST_SECONDS_TIMED, timed_tiles__gt=0).first()
    workers = training_workers()
    # Workers without a GPU share their machine's cores.
    with_gpu = [one for one in workers if one.device.startswith("GPU")]
    machines = len(with_gpu) or len({one.name.rpartition(":")[0] for one in workers})
    rate = (
        timed.timed_tiles / timed.timed_seconds
        if timed
        else rough_rate(encoding.backbone, encoding.views, on_gpu=bool(with_gpu))
    )
    width = latest.width if latest else rough_width(encoding.backbone, encoding.pooling)
    return EmbeddingEstimate(slides, tiles, stored_tiles, rate, bool(timed), max(1, machines), width)


def cost_of_new_tissue(plan: Plan, slide_microns: float | None) -> str:
    """For the forms that put a model of slides to work, before anyone has chosen its slides."""
    if not slide_microns:
        return ""
    tiles = max(1, round((MICRONS_IN_A_CM / (plan.size * slide_microns)) ** 2))
    estimate = estimate_for(Encoding.of(plan), slides=1, tiles=tiles, stored_tiles=0)
    return _(
        "Each square centimetre of tissue gives %(tiles)s tiles. Unless they are embedded already, they take "
        "about %(time)s and %(size)s of disk."
    ) % {
        "tiles": f"{tiles:,}",
        "time": _duration(estimate.seconds),
        "size": filesizeformat(estimate.new_bytes),
    }


def training_workers() -> list[Worker]:
    return [one for one in Worker.objects.alive() if Queue.TRAINING in one.queues]


def bytes_of_a_tile(width: int) -> int:
    """Its features in half precision, and its row and column."""
    return 2 * width + 8


def _duration(seconds: float) -> str:
    if (minutes := max(1, round(seconds / 60))) < 90:
        return ngettext("%(count)d minute", "%(count)d minutes", minutes) % {"count": minutes}
    if (hours := round(seconds / 3600)) < 48:
        return ngettext("%(count)d hour", "%(count)d hours", hours) % {"count": hours}
    return ngettext("%(count)d day", "%(count)d days", days := round(hours / 24)) % {"count": days}
