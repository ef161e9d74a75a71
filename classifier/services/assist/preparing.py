"""Have the part of an image that is in view prepared, in a job, and say how far that is."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.imaging.picture import Box
from annotations.models import Image
from annotations.storage import picture_of
from classifier.engine.assist.decoder import Decoder
from classifier.engine.assist.network import SAM
from classifier.engine.assist.windows import serves, window_for
from classifier.engine.backbones.weights import weights_path
from classifier.services.assist.prepared import store_window, window_serving
from classifier.storage import weights_folder
from oralsite.jobs.models import Job, Jobs, Status
from oralsite.jobs.services import enqueue
from oralsite.progress import Progress
from oralsite.projects.models import User

KIND = "prepare-assist"
# Without weights, each click would otherwise start a job that fails.
RETRY_AFTER = timedelta(minutes=5)
LONG_WAIT = timedelta(seconds=20)
FORGOTTEN_AFTER = timedelta(hours=1)


class State(StrEnum):
    READY = "ready"
    PREPARING = "preparing"
    UNAVAILABLE = "unavailable"


@dataclass(frozen=True)
class Preparation:
    state: State
    reason: str = ""


def prepare(*, image: Image, view: Box, actor: User) -> Preparation:
    """Safe to ask again and again. A user has one waiting job, so that an import waits for few."""
    # Jobs before windows, or one that ends in between would be queued again.
    jobs = _jobs(image.project_id)
    active = list(jobs.active().filter(payload__image=image.pk))
    if window_serving(image, view):
        return Preparation(State.READY)
    if under_way := next((job for job in active if serves(_window(job), view)), None):
        is_held_up = under_way.status == Status.QUEUED and under_way.created_at < timezone.now() - LONG_WAIT
        reason = _("The server must first finish other work, such as an import.") if is_held_up else ""
        return Preparation(State.PREPARING, reason)
    recent = jobs.filter(
        status__in=[Status.DONE, Status.FAILED], finished_at__gt=timezone.now() - RETRY_AFTER
    )
    if (latest := recent.last()) and latest.status == Status.FAILED:
        return Preparation(State.UNAVAILABLE, latest.error)
    payload = {"image": image.pk, "window": window_for(view, image.width, image.height)}
    if not jobs.filter(status=Status.QUEUED, created_by=actor).update(payload=payload):
        enqueue(KIND, project=image.project, actor=actor, **payload)
    return Preparation(State.PREPARING)


def prepare_window(job: Job, progress: Progress) -> None:
    _jobs(job.project_id).filter(finished_at__lt=timezone.now() - FORGOTTEN_AFTER).delete()
    image, window = job.project.images.filter(pk=job.payload["image"]).first(), _window(job)
    if image is None or window_serving(image, window) == window:
        return
    # Before torch is loaded, so that a lack of weights holds the queue up no longer than it must.
    path = weights_path(SAM, weights_folder())
    decoder = Decoder.from_checkpoint(path)
    from classifier.engine.assist.encoder import Encoder

    pixels = picture_of(image).show(*window, (SAM.input_size, SAM.input_size))
    store_window(image, window, Encoder(path).embed(pixels), decoder)


def _jobs(project_id: int) -> Jobs:
    return Job.objects.filter(project=project_id, kind=KIND)


def _window(job: Job) -> Box:
    x, y, width, height = job.payload["window"]
    return x, y, width, height
