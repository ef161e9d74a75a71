"""Find the tissue of many images: at the end of an import, in a job of its own, or for a command."""

from contextlib import suppress

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.models import Image
from annotations.services.tissue.masks import store_tissue
from annotations.services.tissue.pending import without_tissue
from annotations.services.tissue.tiles import keep_tiles
from oralsite.jobs.models import Job
from oralsite.progress import Progress


def run_finding(job: Job, progress: Progress) -> dict[str, int]:
    wanted = job.payload.get("tiles", [])
    for done, (image_id, side) in enumerate(wanted):
        counts = {"number": done + 1, "total": len(wanted)}
        progress(done / len(wanted), _("Dividing slide %(number)d of %(total)d into tiles") % counts)
        keep_tiles(image_id, side)
    return {"images": find_missing(job.project.images.all(), progress)}


def find_missing(images: QuerySet[Image], progress: Progress) -> int:
    """Unreadable images get another try. Those that are edited meanwhile are not overlooked."""
    done, waiting = 0, without_tissue(images, or_unreadable=True)
    while ids := list(waiting.values_list("pk", flat=True)):
        total = done + len(ids)
        for pk in ids:
            counts = {"number": done + 1, "total": total}
            progress(done / total, _("Finding tissue on image %(number)d of %(total)d") % counts)
            with suppress(Image.DoesNotExist):  # removed or erased since
                store_tissue(Image.objects.get(pk=pk))
            done += 1
        waiting = without_tissue(images)
    return done
