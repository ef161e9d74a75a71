"""What a project has to learn from, counted without cutting a sample."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import QuerySet

from annotations.models import Image, Region
from classifier.plans.recipes import Plan
from classifier.services.datasets.kinds import images_of
from classifier.services.datasets.locks import locked_patients
from classifier.services.datasets.sampling import DRAWN
from oralsite.projects.models import Project


@dataclass(frozen=True)
class Supply:
    """Only what has a grade to learn from counts, and nothing of a locked patient."""

    images: int
    patients: frozenset[int]
    grades: dict[str, int]  # patients of each, in the project's order
    regions: int
    unapproved: int  # regions that would count once they are approved


def learnable_images(project: Project, plan: Plan) -> QuerySet[Image]:
    images = images_of(project, plan.kind).exclude(case__patient__in=locked_patients(project))
    return images.filter(case__patient__site__name__in=plan.sites) if plan.sites else images


def supply_for(project: Project, plan: Plan) -> Supply:
    images = learnable_images(project, plan)
    unapproved = 0
    if drawn := DRAWN.get(plan.samples):
        regions = Region.objects.present().filter(image__in=images, kind=drawn)
        if plan.labels:
            regions = regions.filter(label__name__in=plan.labels)
        if project.review_required and not plan.unapproved:
            regions, unapproved = regions.approved(), regions.unapproved().count()
        found = regions.values_list("image", "image__case__patient", "image__case__reference", "label__grade")
        rows = [(image, patient, own or reference) for image, patient, reference, own in found]
    else:
        rows = list(images.values_list("pk", "case__patient", "case__reference"))
    rows = [row for row in rows if row[2]]
    patients_of = Counter(grade for _patient, grade in {row[1:] for row in rows})
    return Supply(
        images=len({image for image, _patient, _grade in rows}),
        patients=frozenset(patient for _image, patient, _grade in rows),
        grades={grade: patients_of[grade] for grade in project.scale if grade in patients_of},
        regions=len(rows) if drawn else 0,
        unapproved=unapproved,
    )
