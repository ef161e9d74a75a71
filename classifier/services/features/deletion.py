"""Remove features. They can be made again, but they describe a patient's tissue."""

from collections.abc import Sequence
from functools import partial

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.models import Export, Image
from annotations.models.exports import OF_FEATURES
from annotations.services.exporting.exports import delete_export
from classifier.models import Encoder, FeatureSet, SlideFeatures
from classifier.services.features.exporting import exports_of
from classifier.services.features.stored import writing
from oralsite.deleting import delete_folder
from oralsite.jobs.models import Job, Jobs, Queue
from oralsite.jobs.services import enqueue
from oralsite.progress import Progress
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal

KIND = "delete-features"


@transaction.atomic
def start_deletion(*, feature_set: FeatureSet, actor: User) -> Job:
    project = feature_set.encoder.project
    if job := deletions_of(feature_set).first():
        return job
    if project.jobs.active().filter(queue=Queue.TRAINING).exists():
        raise Refusal(
            _("A model is being trained or run, and may need these features. Try again when it has finished.")
        )
    if exports_of(feature_set).filter(job__in=Job.objects.active()).exists():
        raise Refusal(_("These features are being exported. Try again when that has finished."))
    detail = {"backbone": feature_set.encoder.backbone, "slides": feature_set.slides.count()}
    audit.record("features.deleted", project=project, actor=actor, target=feature_set, **detail)
    return enqueue(KIND, project=project, actor=actor, feature_set=feature_set.pk)


def deletions_of(feature_set: FeatureSet) -> Jobs:
    jobs = Job.objects.active().filter(project=feature_set.encoder.project_id, kind=KIND)
    return jobs.filter(payload__feature_set=feature_set.pk)


def delete_feature_set(job: Job, progress: Progress) -> None:
    """Files before rows, so that a job that is cut short leaves no file that nothing knows of."""
    rows = SlideFeatures.objects.filter(feature_set=job.payload["feature_set"])
    slides = list(rows.select_related("image").defer("stored_states"))
    for done, slide in enumerate(slides):
        counts = {"number": done + 1, "total": len(slides)}
        progress(done / len(slides), _("Slide %(number)d of %(total)d") % counts)
        with writing(slide.image):
            delete_folder(slide.folder)
            rows.filter(pk=slide.pk).delete()


def delete_features_of(images: Sequence[Image]) -> None:
    """Their rows go with the images. A worker that then finds its row gone removes what it wrote."""
    # Not by the rows: a restore brings none back, and may find the files still there.
    projects = {image.project_id for image in images}
    if not Encoder.objects.filter(project__in=projects).exists():
        return
    for export in Export.objects.filter(OF_FEATURES, project__in=projects):
        delete_export(export=export, actor=None)
    for folder in map(SlideFeatures.folder_of, images):
        delete_folder(folder)
        # Until then, a worker still finds its row, and may add a block.
        transaction.on_commit(partial(delete_folder, folder))
