"""Free the disk of a model's fold weights, or of all of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext as _

from classifier.models import Fit, Predictor
from classifier.services.evaluation.tried import remember_tried
from classifier.services.predictors.origins import provider_of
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


def disk_use(predictor: Predictor) -> DiskUse:
    of_folds = _fold_weights(predictor)
    return DiskUse(_size(provider_of(predictor).files() - of_folds), _size(of_folds))


@transaction.atomic
def prune_fold_weights(*, predictor: Predictor, actor: User | None) -> int:
    """Scores, heat maps and the final refit stay. Returns the bytes freed."""
    if Job.objects.active().filter(experiment=predictor.pk).exists():
        raise Refusal(_("This experiment is still training. Wait for it, or cancel it first."))
    of_folds = _fold_weights(predictor)
    freed = _size(of_folds)
    Fit.objects.filter(experiment=predictor.pk).exclude(fold=None).update(weights="")
    audit.record("experiment.pruned", project=predictor.project, actor=actor, target=predictor, bytes=freed)
    transaction.on_commit(partial(_delete, of_folds))
    return freed


def why_kept(predictor: Predictor) -> str:
    """What depends on it; empty where it may be deleted."""
    if reason := provider_of(predictor).why_kept():
        return reason
    if part := predictor.combined_in.first():
        return _("This model is a part of “%(name)s”. Delete that first.") % {"name": part.combination}
    if predictor.threshold_looks.exists():
        return _("This model was run on locked patients. It stays, so that their log is complete.")
    if predictor.runs.filter(job__status__in=Job.ACTIVE).exists():
        return _("This model is running on some images. Cancel that first.")
    return next(filter(None, (step(predictor) for step in steps_for("kept"))), "")


@transaction.atomic
def delete_predictor(*, predictor: Predictor, actor: User | None) -> None:
    if reason := why_kept(predictor):
        raise Refusal(reason)
    provider = provider_of(predictor)
    files = provider.files()
    audit.record("experiment.deleted", project=predictor.project, actor=actor, target=predictor)
    remember_tried(predictor)
    provider.delete()
    transaction.on_commit(partial(_delete, files))


def _fold_weights(predictor: Predictor) -> set[str]:
    """Files are named by content, so a fold may share its file with a final refit."""
    fits = list(
        Fit.objects.filter(experiment=predictor.pk).exclude(weights="").values_list("fold", "weights")
    )
    return {name for _fold, name in fits} - {name for fold, name in fits if fold is None}


def _size(names: Iterable[str]) -> int:
    return sum(default_storage.size(name) for name in names if default_storage.exists(name))


def _delete(names: Iterable[str]) -> None:
    for name in names:
        default_storage.delete(name)
