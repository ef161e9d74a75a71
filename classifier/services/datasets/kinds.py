"""A model learns from one kind of image. Which one?"""

from collections.abc import Collection

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.models import Image
from classifier.plans.errors import PlanError
from classifier.plans.recipes import Kind
from oralsite.projects.models import Project


class KindNeeded(PlanError):
    """A form asks the question itself, and a command adds its flag."""

    def __init__(self) -> None:
        super().__init__(
            _(
                "This project has both histology and photographs, and a model learns from one kind of image. "
                "Choose the kind: histology or photograph."
            )
        )


def images_of(project: Project, kind: Kind = Kind.AUTO) -> QuerySet[Image]:
    """Without those of excluded cases."""
    images = project.images.filter(case__in=project.cases.included())
    return images if kind is Kind.AUTO else images.filter(kind=kind)


def kinds_in(project: Project, sites: Collection[str] = ()) -> list[Kind]:
    images = images_of(project).filter(case__patient__site__name__in=sites) if sites else images_of(project)
    return sorted(map(Kind, images.order_by().values_list("kind", flat=True).distinct()))


def settle_kind(project: Project, chosen: Kind, usual: Kind = Kind.AUTO, sites: Collection[str] = ()) -> Kind:
    """The user's choice, or else the only kind that there is, or else the `usual` one.

    So a preset for histology still runs in a project that has only photographs.
    """
    if chosen is not Kind.AUTO:
        return chosen
    present = kinds_in(project, sites)
    if len(present) == 1:
        return present[0]
    if present and usual is Kind.AUTO:
        raise KindNeeded
    return usual
