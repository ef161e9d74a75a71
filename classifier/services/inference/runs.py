"""Queue a model on a project's images."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.models import Image, Region
from annotations.services.records.shared_pictures import linked_patients
from classifier.models import Predictor, Run, Sample, Scope
from classifier.services.datasets.locks import locked_patients
from classifier.services.predictors.origins import provider_of, require_fit
from oralsite.jobs.services import enqueue
from oralsite.linking import with_linked
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal


def locked_for(predictor: Predictor) -> frozenset[int]:
    """The patients who are locked now, or were when its dataset was frozen. A copy has its original's."""
    frozen = _samples_of(predictor).filter(locked=True)
    then = with_linked(frozen.values_list("case__patient", flat=True), linked_patients(predictor.project))
    return then | locked_patients(predictor.project)


def images_in(predictor: Predictor, scope: str) -> QuerySet[Image]:
    images, samples = predictor.project.images.all(), _samples_of(predictor)
    # Scoring them here would be a look at the test patients that no log holds.
    images = images.exclude(case__patient__in=locked_for(predictor))
    images = images.exclude(pk__in=samples.filter(locked=True).values("image"))
    if scope == Scope.NEW:
        return images.exclude(pk__in=samples.values("image"))
    return (
        images.filter(pk__in=Region.objects.present().values("image")) if scope == Scope.REGIONS else images
    )


def _samples_of(predictor: Predictor) -> QuerySet[Sample]:
    return Sample.objects.filter(dataset__in=provider_of(predictor).datasets())


@transaction.atomic
def start_run(*, predictor: Predictor, scope: str, named: str = "", actor: User | None) -> Run:
    """`named` keeps the images whose file name holds it."""
    require_fit(predictor)
    images = list(images_in(predictor, scope).filter(name__icontains=named).values_list("pk", flat=True))
    if not images:
        raise Refusal(
            _("No image fits that choice. Upload some, or choose others. Locked patients are left out.")
        )
    job = enqueue("run", project=predictor.project, actor=actor)
    point = predictor.operating_point()
    pairing = {} if scope == Scope.REGIONS else predictor.pairing
    run = predictor.runs.create(
        job=job, scope=scope, threshold=point.threshold, point_name=point.name, created_by=actor, **pairing
    )
    Run.images.through.objects.bulk_create(Run.images.through(run=run, image_id=pk) for pk in images)
    audit.record("experiment.run", project=predictor.project, actor=actor, target=run, images=len(images))
    return run
