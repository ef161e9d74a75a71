"""Where trained weights lie in Django's storage, and where the engine's caches lie on disk."""

import hashlib
from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from classifier.engine.training import Folders
from classifier.models import Fit, LoadedModel, Outliner, Predictor
from oralsite.jobs.models import Job, Status
from oralsite.refusal import Refusal


def store_weights(predictor: Predictor, content: bytes) -> str:
    return _store(f"projects/{predictor.project_id}/experiments/{predictor.pk}", content)


def store_outliner(outliner: Outliner, content: bytes) -> str:
    return _store(f"projects/{outliner.project_id}/outliners/{outliner.pk}", content)


def _store(folder: str, content: bytes) -> str:
    """Named by content, so that a training that runs again leaves no second copy."""
    name = f"{folder}/{hashlib.sha256(content).hexdigest()}.safetensors"
    # A kill in mid-write leaves a short file under the right name.
    default_storage.delete(name)
    return default_storage.save(name, ContentFile(content))


def read_weights(name: str) -> bytes:
    try:
        with default_storage.open(name) as stored:
            return stored.read()
    except FileNotFoundError as error:
        raise Refusal(_("The model's file is missing. Restore it, or train again.")) from error


def folders(project_id: int) -> Folders:
    return Folders(settings.CACHE_DIR / "features" / str(project_id), weights_folder())


def weights_folder() -> Path | None:
    """Of pretrained networks. Without one, they are downloaded."""
    return Path(settings.WEIGHTS_DIR) if settings.WEIGHTS_DIR else None


def needed_files() -> list[str]:
    holders = (Fit, LoadedModel, Outliner)
    return [name for model in holders for name in model.objects.values_list("weights", flat=True)]


def trim_cache(job: Job) -> None:
    """Drop the oldest of what trainings cached, past the limit, unless another may be reading it here."""
    host = job.worker.rpartition(":")[0]
    others = Job.objects.filter(
        status=Status.RUNNING, queue=job.queue, worker__startswith=f"{host}:"
    ).exclude(pk=job.pk)
    if others.exists():
        return
    cached = [(path.stat(), path) for path in (settings.CACHE_DIR / "features").rglob("*") if path.is_file()]
    total = 0
    for stat, path in sorted(cached, key=lambda one: one[0].st_mtime, reverse=True):
        # Its experiment's earlier folds may have made it for this one.
        if (
            total := total + stat.st_size
        ) > settings.CACHE_BYTES and stat.st_mtime < job.created_at.timestamp():
            path.unlink()
