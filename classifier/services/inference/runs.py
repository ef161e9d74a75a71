"""Queue an experiment's final refit on a project's images."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.models import Image, Region
from classifier.models import Experiment, Run, Scope
from oralsite.jobs.services import enqueue
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal


def images_in(experiment: Experiment, scope: str) -> QuerySet[Image]:
    images, samples = experiment.project.images.all(), experiment.dataset.samples
    # Scoring them here would be a look at the test patients that no log holds.
    images = images.filter(case__patient__lock=None).exclude(
        case__patient__in=samples.filter(locked=True).values("case__patient")
    )
    images = images.exclude(pk__in=samples.filter(locked=True).values("image"))
    if scope == Scope.NEW:
        return images.exclude(pk__in=samples.values("image"))
    return (
        images.filter(pk__in=Region.objects.present().values("image")) if scope == Scope.REGIONS else images
    )


@transaction.atomic
def start_run(*, experiment: Experiment, scope: str, named: str = "", actor: User | None) -> Run:
    """`named` keeps the images whose file name holds it."""
    experiment.require_finished()
    images = list(images_in(experiment, scope).filter(name__icontains=named).values_list("pk", flat=True))
    if not images:
        raise Refusal(
            _("No image fits that choice. Upload some, or choose others. Locked patients are left out.")
        )
    job = enqueue("run", project=experiment.project, actor=actor)
    run = experiment.runs.create(job=job, scope=scope, created_by=actor)
    Run.images.through.objects.bulk_create(Run.images.through(run=run, image_id=pk) for pk in images)
    audit.record("experiment.run", project=experiment.project, actor=actor, target=run, images=len(images))
    return run
