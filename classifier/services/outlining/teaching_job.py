"""The job that teaches an outliner. It loads torch, in a process of its own."""

from collections.abc import Sequence
from typing import Any

import shapely
from django.db import transaction
from django.utils.translation import gettext as _

from annotations.geometry.repair import Outline, to_geojson
from annotations.models import Image
from annotations.models.regions import RegionOrigin
from annotations.services.regions.agreement import annotators_dice
from classifier import storage
from classifier.engine.outliner.teaching import teach
from classifier.models import Outliner, TaughtImage
from classifier.plans.outlining import Lesson, Taught
from classifier.services.datasets.locks import link_numbers
from classifier.services.outlining.lessons import Supply, outlines_on, polygons_of, supply_for
from classifier.services.outlining.proposing import renew_waiting
from classifier.services.outlining.scenes import scene_of
from classifier.services.outlining.teaching import require_enough
from oralsite.jobs.models import Job
from oralsite.jobs.services import require_running
from oralsite.progress import Progress


def teach_outliner(job: Job, progress: Progress) -> None:
    outliner = Outliner.objects.get(job=job)
    if outliner.weights:
        return
    project, labels, settings = outliner.project, outliner.labels, outliner.settings
    supply = supply_for(project, labels, outliner.kind, background=settings.background)
    require_enough(supply)
    links, lessons = link_numbers(project), []
    for image, origin in supply.images.items():
        progress(0, _("Reading the outlines"))
        patient = image.case.patient_id
        person = -links[patient] if patient in links else patient
        scored = origin is not RegionOrigin.ACCEPTED
        lessons.append(Lesson(scene_of(image), person, outlines_on(image, labels), scored))
    taught = teach(lessons, settings, storage.folders(project.pk), progress)
    rows = _rows(outliner, supply, lessons, taught)
    with transaction.atomic():
        require_running(job)
        outliner.stored_settings, outliner.environment = taught.settings.as_json(), taught.environment
        outliner.curve_sizes = [size for size, _dice in taught.curve]
        outliner.left_out = {reason.value: count for reason, count in supply.left_out.items()}
        outliner.weights = storage.store_outliner(outliner, taught.weights)
        outliner.save()
        still_there = project.images.in_bulk([row.image_id for row in rows])
        TaughtImage.objects.bulk_create(row for row in rows if row.image_id in still_there)
        _remember_teachers(outliner, list(still_there.values()))
        renew_waiting(outliner)
    storage.trim_cache(job)


def _rows(outliner: Outliner, supply: Supply, lessons: list[Lesson], taught: Taught) -> list[TaughtImage]:
    rows = []
    for index, ((image, origin), lesson) in enumerate(zip(supply.images.items(), lessons, strict=True)):
        row = TaughtImage(
            outliner=outliner,
            image=image,
            person=lesson.person,
            origin=origin,
            stored_outlines=_stored(lesson.outlines),
            annotators_dice=annotators_dice(image, outliner.labels),
        )
        if lesson.scored and (held_out := taught.held_out[index]):
            row.stored_proposal = _stored([shapely.union_all(some) for some in held_out.outlines.polygons])
            row.dice, row.curve = list(held_out.dice), [dice[index] for _size, dice in taught.curve]
        rows.append(row)
    return rows


def _stored(outlines: Sequence[Outline]) -> list[dict[str, Any] | None]:
    return [None if one.is_empty else to_geojson(one) for one in outlines]


def _remember_teachers(outliner: Outliner, images: list[Image]) -> None:
    """A proposal that teaches passes on whoever taught the outliner that made it."""
    outliner.learnt_images.add(*images)
    outliner.learnt_patients.add(*(image.case.patient_id for image in images))
    taught = outliner.taught_images.values("image")
    proposed = polygons_of(outliner.labels).filter(image__in=taught)
    for earlier in Outliner.objects.filter(proposals__regions__in=proposed).distinct():
        outliner.learnt_images.add(*earlier.learnt_images.all())
        outliner.learnt_patients.add(*earlier.learnt_patients.all())
