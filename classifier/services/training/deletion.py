"""Free the disk of an experiment's fold weights, or of all of it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import RestrictedError
from django.utils.translation import gettext as _

from classifier.models import Experiment
from oralsite.jobs.models import Job
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal
from oralsite.steps import steps_for


@dataclass(frozen=True)
class DiskUse:
    """In bytes."""

    final: int
    folds: int


def disk_use(experiment: Experiment) -> DiskUse:
    return DiskUse(*map(_size, _weights(experiment)))


@transaction.atomic
def prune_fold_weights(*, experiment: Experiment, actor: User | None) -> int:
    """Scores, heat maps and the final refit stay. Returns the bytes freed."""
    if experiment.job.is_active:
        raise Refusal(_("This experiment is still training. Wait for it, or cancel it first."))
    _final, of_folds = _weights(experiment)
    freed = _size(of_folds)
    experiment.fits.exclude(fold=None).update(weights="")
    audit.record("experiment.pruned", project=experiment.project, actor=actor, target=experiment, bytes=freed)
    transaction.on_commit(partial(_delete, of_folds))
    return freed


def why_kept(experiment: Experiment) -> str:
    """What depends on it; empty where it may be deleted."""
    if experiment.job.is_active:
        return _("This experiment is still training. Cancel it first.")
    if experiment.runs.filter(job__status__in=Job.ACTIVE).exists():
        return _("This model is running on some images. Cancel that first.")
    if experiment.searches.exists():
        return _("This experiment is a finalist of a design search, and stays with it.")
    if experiment.evaluations.exists():
        return _(
            "This experiment was tested on the locked patients. It stays, so that their log is complete."
        )
    return next(filter(None, (step(experiment) for step in steps_for("kept"))), "")


@transaction.atomic
def delete_experiment(*, experiment: Experiment, actor: User | None) -> None:
    """Its dataset and its folds go too, unless something else uses them."""
    # Locked, so that it cannot be resumed meanwhile.
    job = experiment.job = Job.objects.select_for_update().get(pk=experiment.job_id)
    if reason := why_kept(experiment):
        raise Refusal(reason)
    final, of_folds = _weights(experiment)
    dataset, split = experiment.dataset, experiment.split
    audit.record("experiment.deleted", project=experiment.project, actor=actor, target=experiment)
    experiment.delete()
    job.delete()
    for shared in (dataset, split):
        with suppress(RestrictedError):
            shared.delete()
    transaction.on_commit(partial(_delete, final | of_folds))


def _weights(experiment: Experiment) -> tuple[set[str], set[str]]:
    """Files are named by content, so a fold may share its file with a final refit."""
    fits = list(experiment.fits.exclude(weights="").values_list("fold", "weights"))
    final = {name for fold, name in fits if fold is None}
    return final, {name for _fold, name in fits} - final


def _size(names: Iterable[str]) -> int:
    return sum(default_storage.size(name) for name in names if default_storage.exists(name))


def _delete(names: Iterable[str]) -> None:
    for name in names:
        default_storage.delete(name)
