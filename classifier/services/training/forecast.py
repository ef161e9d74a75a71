"""What a plan of whole slides will cost, told from a few of them, so that thousands take no longer."""

from dataclasses import dataclass, replace

from annotations.models import Tissue
from classifier.models import Sample
from classifier.plans.recipes import Plan
from classifier.plans.windows import evenly
from classifier.services.datasets.examples import slides_in
from classifier.services.datasets.sampling import Selection, take_samples
from classifier.services.datasets.slide_samples import (
    readable_at,
    require_slides_within_limits,
    usual_scale,
)
from classifier.services.datasets.supply import learnable_images
from classifier.services.features.estimates import EmbeddingEstimate, estimate_embedding
from oralsite.projects.models import Project

MOST_COUNTED = 24  # slides


@dataclass(frozen=True)
class Forecast:
    embedding: EmbeddingEstimate | None  # None while no slide is known to hold tissue
    counted: list[Sample]  # the slides that it was told from
    off_scale: int  # slides that have no scale, or a much coarser one
    waiting: int  # slides whose tissue is yet to be found

    @property
    def is_rough(self) -> bool:
        return self.embedding is not None and self.embedding.slides > len(self.counted)


def forecast(project: Project, plan: Plan) -> Forecast:
    every = learnable_images(project, plan).exclude(case__reference="")
    require_slides_within_limits(plan, every)
    images = readable_at(every, plan.microns)
    total, scale = images.count(), plan.microns or usual_scale(images)
    found = Tissue.objects.current().filter(image__in=images).order_by("image")
    areas = {
        pk: area * (microns or scale or 1) ** 2
        for pk, area, microns in found.values_list("image", "area", "image__microns_per_pixel")
    }
    # From the smallest to the largest, so that the few are like the whole.
    ranked = sorted((pk for pk in areas if areas[pk]), key=areas.__getitem__)
    chosen, selection = evenly(ranked, MOST_COUNTED), Selection(plan, scale)
    take_samples(project, selection, images.filter(pk__in=chosen))
    embedding = None
    if selection.samples:
        few, growth = estimate_embedding(project, plan, slides_in(selection.samples)), total / len(areas)
        factor = growth * sum(areas[pk] for pk in ranked) / sum(areas[pk] for pk in chosen)
        embedding = replace(
            few,
            slides=round(few.slides * growth * len(ranked) / len(chosen)),
            tiles=round(few.tiles * factor),
            stored_tiles=round(few.stored_tiles * factor),
        )
    return Forecast(embedding, selection.samples, every.count() - total, total - len(areas))
