"""A picture of what augmentation does to some samples. A job draws it, since that needs torch."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
import pyvips
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotations.storage import picture_of
from classifier.models import Sample
from classifier.plans.recipes import Plan
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue
from oralsite.progress import Progress
from oralsite.projects.models import Project, User

SAMPLES, COPIES, SIDE = 4, 8, 128


def preview_name(job: Job) -> str:
    return f"projects/{job.project_id}/previews/{job.pk}.jpg"


def start_preview(*, project: Project, plan: Plan, samples: Sequence[Sample], actor: User | None) -> Job:
    free = [sample for sample in samples if not sample.locked]
    shown = [[one.image_id, *astuple(one.window)] for one in free[:: max(1, len(free) // SAMPLES)][:SAMPLES]]
    return enqueue("preview", project=project, actor=actor, plan=plan.as_json(), samples=shown)


def draw_preview(job: Job, progress: Progress) -> None:
    from classifier.engine.finetune.copies import contact_sheet

    images = job.project.images
    samples = [
        picture_of(images.get(pk=pk)).show(x, y, w, h, (SIDE, SIDE))
        for pk, x, y, w, h in job.payload["samples"]
    ]
    sheet = contact_sheet(Plan.from_json(job.payload["plan"]), np.stack(samples), COPIES)
    default_storage.delete(preview_name(job))
    default_storage.save(
        preview_name(job), ContentFile(pyvips.Image.new_from_array(sheet).jpegsave_buffer(Q=90))
    )


def delete_previews(project: Project) -> None:
    for job in project.jobs.filter(kind="preview"):
        default_storage.delete(preview_name(job))
        job.delete()
