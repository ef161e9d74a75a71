"""Copy what raters will see and be scored against, so that later edits do not reach the study."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from annotations.geometry.repair import from_geojson
from annotations.geometry.rings import rings_of
from annotations.models import Case, Image, Region
from classifier.plans.windows import Window
from classifier.services.datasets.sampling import window_of
from classifier.services.predictors.origins import provider_of
from raters import clinical
from raters.models import Aid, Shown, Study, StudyCase, StudyUnit, StudyView
from raters.services.design.own_fields import follow_fields, freeze_fields, require_blind
from raters.services.design.selection import Candidate, choose, images_for, regions_for


def take_snapshot(study: Study) -> None:
    """Of a draft, in place of the one before."""
    chosen = choose(study)
    study.flow = chosen.flow
    study.reference_scale = study.project.scale
    if study.references_are_grades or not study.reference_positive:
        study.reference_positive = study.project.positive
    study.cases.all().delete()
    freeze_fields(study, _cases_of(chosen.scored).values())
    add_entries(study, chosen.scored)
    add_entries(study, chosen.practice, practice=True)


def add_entries(study: Study, chosen: Sequence[Candidate], *, practice: bool = False) -> list[StudyCase]:
    cases = _cases_of(chosen)
    if not study.is_draft:
        follow_fields(study)
    require_blind(study, cases.values())
    shown, traits = clinical.facts_shown(study), clinical.traits_in(study)
    aiding = chosen and not practice and study.aid != Aid.NONE
    aid = provider_of(study.model) if aiding and study.model else None
    scores, probabilities = (aid.scores(study.unit), aid.probabilities(study.unit)) if aid else ({}, {})
    numbers = dict(study.cases.values_list("case__patient", "patient_number"))
    newcomers = dict.fromkeys(one.patient for one in chosen if one.patient not in numbers)
    numbers |= {patient: n for n, patient in enumerate(newcomers, start=max(numbers.values(), default=0) + 1)}
    added_at = None if study.is_draft else timezone.now()
    entries = StudyCase.objects.bulk_create(
        StudyCase(
            study=study,
            case=case,
            image_id=one.image,
            region_id=one.region,
            reference=one.reference,
            reference_source=case.reference_source,
            reference_version=case.reference_version,
            clinical=clinical.frozen_values(case, shown),
            site_id=one.site,
            patient_number=numbers[one.patient],
            traits=clinical.frozen_traits(case, traits),
            aid_score=scores.get(one.region or one.image or one.case),
            aid_probabilities=probabilities.get(one.region or one.image or one.case),
            practice=practice,
            added_at=added_at,
        )
        for one in chosen
        for case in [cases[one.case]]
    )
    if entries:
        StudyView.objects.bulk_create(_views(study, entries))
    return entries


def settle_patients(study: Study) -> None:
    """On closing: patients who were merged while it was open count as one. A later merge changes nothing."""
    numbers: dict[int, int] = {}
    for pk, patient, number in study.cases.values_list("pk", "case__patient", "patient_number"):
        if numbers.setdefault(patient, number) != number:
            study.cases.filter(pk=pk).update(patient_number=numbers[patient])


def _cases_of(chosen: Sequence[Candidate]) -> dict[int, Case]:
    return Case.objects.select_related("patient").in_bulk({one.case for one in chosen})


def _views(study: Study, entries: list[StudyCase]) -> Iterator[StudyView]:
    cropped = study.unit == StudyUnit.REGION or study.shown == Shown.CUTOUTS
    shown: QuerySet[Image] = images_for(study).filter(case__in=study.cases.values("case"))
    images, regions = defaultdict(list), defaultdict(list)
    for image in shown:
        images[image.case_id].append(image)
    for region in regions_for(study).filter(image__in=shown) if cropped or study.guides else ():
        regions[region.image_id].append(region)
    for entry in entries:
        for image in (one for one in images[entry.case_id] if entry.image_id in (None, one.pk)):
            drawn = [one for one in regions[image.pk] if entry.region_id in (None, one.pk)]
            if cropped:
                yield from (_view(entry, image, window_of(one), [one] * study.guides) for one in drawn)
            else:
                yield _view(entry, image, Window(0, 0, image.width, image.height), drawn)


def _view(entry: StudyCase, image: Image, box: Window, guides: list[Region]) -> StudyView:
    rings = [ring for region in guides for ring in rings_of(from_geojson(region.geometry))]
    return StudyView(
        study_case=entry,
        image=image,
        guides=[np.subtract(ring, (box.x, box.y)).round(1).tolist() for ring in rings],
        device=image.device,
        **vars(box),
    )
