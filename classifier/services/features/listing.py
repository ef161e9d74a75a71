"""What is stored, counted over the slides that someone may see."""

from dataclasses import dataclass

from django.db.models import Count, Max, QuerySet, Sum

from classifier.models import FeatureSet, SlideFeatures
from classifier.services.features.estimates import bytes_of_a_tile


@dataclass(frozen=True)
class StoredSet:
    feature_set: FeatureSet
    slides: int
    tiles: int
    damaged_tiles: int

    @property
    def bytes(self) -> int:
        return self.tiles * bytes_of_a_tile(self.feature_set.encoder.width)

    @property
    def exported_bytes(self) -> int:
        """In single precision."""
        return 2 * self.bytes

    def as_json(self) -> dict[str, object]:
        chosen, encoder = self.feature_set, self.feature_set.encoder
        return {
            "id": chosen.pk,
            **{name: getattr(encoder, name) for name in ("backbone", "pooling", "views", "width")},
            **{name: getattr(chosen, name) for name in ("size", "microns")},
            **{name: getattr(self, name) for name in ("slides", "tiles", "damaged_tiles", "bytes")},
        }


def stored_sets(slides: QuerySet[SlideFeatures]) -> list[StoredSet]:
    """The newest first. A set without any of these slides is left out."""
    totals = slides.order_by("-feature_set").values_list("feature_set")
    rows = list(totals.annotate(Count("image", distinct=True), Sum("tiles"), Sum("damaged_tiles")))
    sets = FeatureSet.objects.select_related("encoder").in_bulk([row[0] for row in rows])
    return [StoredSet(sets[pk], *counts) for pk, *counts in rows]


def latest_of_each_image(slides: QuerySet[SlideFeatures]) -> QuerySet[SlideFeatures]:
    """An image whose scale was corrected has a grid from before, which earlier datasets still use."""
    latest = slides.order_by().values("feature_set", "image").annotate(latest=Max("pk")).values("latest")
    return slides.filter(pk__in=latest).select_related("image", "feature_set__encoder").order_by("image")
