"""A model on one picture or region. It loads torch: not for the web process."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from django.utils.translation import gettext as _
from shapely.geometry.base import BaseGeometry

from annotations.imaging.picture import Picture
from annotations.imaging.tissue.finding import find_tissue
from annotations.imaging.tissue.mask import TissueMask
from annotations.models import Image, ImageKind
from annotations.services.tissue.masks import tissue_of
from classifier.engine.training import Probabilities
from classifier.models import OperatingPoint, Predictor
from classifier.models.pairing import HasOutliner
from classifier.plans.choices import TissueRule
from classifier.plans.domain import Caution, Domain, ImageFacts
from classifier.plans.familiarity import Verdict
from classifier.plans.heat import Evidence, stitch
from classifier.plans.outlining import Scene
from classifier.plans.recipes import SampleKind
from classifier.plans.tiling import Tiling
from classifier.plans.votes import is_positive, unit_score
from classifier.plans.windows import Window, covering, grid_windows, side_at
from classifier.services.datasets.examples import Read
from classifier.services.datasets.sampling import DRAWN, SQUARES
from classifier.services.datasets.slide_samples import tiling_of
from classifier.services.datasets.tissue_samples import TissueGrid
from classifier.services.familiarity.checker import Checker
from classifier.services.inference.brightness_rule import darker_than_glass
from classifier.services.inference.placing import Placer, windows_in
from classifier.services.outlining.scenes import scene_of
from classifier.services.predictors.origins import require_fit
from classifier.services.predictors.pairing import by_worst_region
from classifier.services.training.explaining import Explainer
from oralsite.progress import Progress

PIXELS_A_SAMPLE = 32  # of a stored heat map: twice the cells of the finest network


@dataclass(frozen=True)
class ScoredBox:
    box: Window
    cautions: list[Caution]
    samples: int = 0
    score: float | None = None
    call: str | None = None  # None too where it is unfamiliar
    positive: bool | None = None
    probabilities: list[float] | None = None  # of each grade, where the model tells them apart
    evidence: Evidence | None = None
    verdict: Verdict = field(default_factory=Verdict)


@dataclass(frozen=True)
class Subject:
    """A picture, and what is known of it. `site` is an id, and a file has no `image`."""

    picture: Picture
    facts: ImageFacts
    site: int | None = None
    image: Image | None = None

    @cached_property
    def tissue(self) -> TissueMask:
        return (
            tissue_of(self.image) if self.image else find_tissue(self.picture, self.facts.microns_per_pixel)
        )

    def scene(self, *, histology: bool) -> Scene:
        if self.image:
            return scene_of(self.image)
        return Scene("", self.picture, self.facts.microns_per_pixel, self.tissue if histology else None)


class Scorer:
    def __init__(
        self, predictor: Predictor, point: OperatingPoint, pairing: HasOutliner, progress: Progress
    ) -> None:
        fit = require_fit(predictor)
        self.predictor, self.explainer = predictor, Explainer(fit, predictor.project_id)
        self.plan, self.microns_per_pixel = fit.plan, fit.samples.microns_per_pixel
        self.slide_microns = fit.slide_microns
        self.point, self.checker = point, Checker(predictor, progress)
        self.placer = Placer(fit, pairing.outliner, pairing.outliner_labels) if pairing.outliner else None
        self.by_worst_region = bool(self.placer) and by_worst_region(predictor)

    def whole(self, subject: Subject, progress: Callable[[float], None] = lambda share: None) -> ScoredBox:
        if self.plan.of_slides:
            return self._slide(subject, self._tiling(subject), progress)
        if self.placer:
            return self._as_proposed(self.placer, subject, progress)
        box = Window(0, 0, subject.picture.width, subject.picture.height)
        windows = [box]
        if self.plan.samples in SQUARES:
            windows = self._tiles(subject)
        found = self._score(subject, box, windows, progress)
        return replace(found, cautions=found.cautions + [Caution.UNDRAWN] * (self.plan.samples in DRAWN))

    def region(self, subject: Subject, shape: BaseGeometry, *, cutout: bool) -> ScoredBox:
        if self.plan.of_slides:
            return self._part_of_slide(subject, shape)
        windows = windows_in(shape, self.plan, self._side(subject.facts), subject.picture, cutout=cutout)
        return self._score(
            subject, _around(windows) if windows else covering(*shape.bounds), windows, lambda share: None
        )

    def _as_proposed(self, placer: Placer, subject: Subject, progress: Callable[[float], None]) -> ScoredBox:
        outliner, cutouts = placer.outliner, self.plan.samples is SampleKind.CUTOUTS
        whole = Window(0, 0, subject.picture.width, subject.picture.height)
        if subject.facts.kind not in ("", outliner.kind):
            return ScoredBox(whole, [Caution.NOT_OUTLINED])
        scene = subject.scene(histology=outliner.settings.histology)
        regions = placer.windows(scene, lambda share: progress(share / 2))
        if not (windows := [one for some in regions for one in some]):
            return ScoredBox(
                whole, [*self._cautions(subject), Caution.NO_BORDER if cutouts else Caution.NO_OUTLINE]
            )
        parts = list(map(len, regions)) if self.by_worst_region and not cutouts else []
        return self._score(subject, _around(windows), windows, lambda share: progress((1 + share) / 2), parts)

    def _tiles(self, subject: Subject) -> list[Window]:
        picture, side = subject.picture, self._side(subject.facts)
        if (subject.facts.kind or self.predictor.domain["kinds"][0]) != ImageKind.HISTOLOGY:
            return grid_windows(picture.width, picture.height, side)
        if self.plan.tissue_rule is TissueRule.BRIGHTNESS:
            return darker_than_glass(picture, grid_windows(picture.width, picture.height, side))
        return list(TissueGrid.of(subject.tissue, side).windows())

    def _side(self, facts: ImageFacts) -> int:
        return side_at(self.plan.size, self.microns_per_pixel, facts.microns_per_pixel)

    def _tiling(self, subject: Subject) -> Tiling:
        name = subject.image.name if subject.image else _("This slide")
        return tiling_of(subject.tissue, self._side(subject.facts), name)

    def _slide(self, subject: Subject, tiling: Tiling, progress: Callable[[float], None]) -> ScoredBox:
        if not tiling.count:
            return ScoredBox(
                Window(0, 0, subject.picture.width, subject.picture.height), self._cautions(subject)
            )
        piece = self.explainer.slide(subject.picture, tiling, subject.image)
        [(found, _colour)] = self.explainer.explain([piece], progress)
        readable = np.count_nonzero(~np.isnan(np.atleast_3d(found.evidence)[..., 0]))
        scored = ScoredBox(tiling.window, self._cautions(subject), int(readable), evidence=found.evidence)
        return self._called(subject, scored, [found.probabilities], piece.reads)

    def _part_of_slide(self, subject: Subject, shape: BaseGeometry) -> ScoredBox:
        """The tiles whose centres lie inside, as if they were all of its tissue."""
        tiling = self._tiling(subject).within(shape)
        if not tiling.count:
            return ScoredBox(covering(*shape.bounds), self._cautions(subject))
        found = self._slide(subject, tiling, lambda share: None)
        assert found.evidence is not None
        (top, left), (bottom, right) = tiling.places.min(axis=0), tiling.places.max(axis=0) + 1
        box = covering(*(one * tiling.side for one in (left, top, right, bottom)))
        return replace(found, box=box, evidence=found.evidence[top:bottom, left:right])

    def _score(
        self,
        subject: Subject,
        box: Window,
        windows: list[Window],
        progress: Callable[[float], None],
        parts: Sequence[int] = (),
    ) -> ScoredBox:
        """`parts` counts the windows of each region, where the worst region decides."""
        if not windows:
            return ScoredBox(box, self._cautions(subject))
        pieces = [self.explainer.window(subject.picture, one) for one in windows]
        probabilities: list[Probabilities] = []

        def maps() -> Iterator[tuple[Window, Evidence]]:
            # Each is stitched in and dropped, so a slide needs no more memory than a field.
            found = self.explainer.explain(pieces, lambda done: progress(done / len(pieces)))
            for one, (explained, _colour) in zip(windows, found, strict=True):
                probabilities.append(explained.probabilities)
                yield replace(one, x=one.x - box.x, y=one.y - box.y), explained.evidence

        longest = PIXELS_A_SAMPLE * max(
            max(box.width / one.width, box.height / one.height) for one in windows
        )
        evidence = stitch(box.width, box.height, maps(), round(longest))
        scored = ScoredBox(box, self._cautions(subject), len(windows), evidence=evidence)
        ends = accumulate(parts or [len(windows)], initial=0)
        spans = [slice(start, stop) for start, stop in pairwise(ends)]
        worst = spans[int(np.argmax([self._pooled(probabilities[span]) for span in spans]))]
        return self._called(subject, scored, probabilities[worst], [one.reads[0] for one in pieces[worst]])

    def _pooled(self, probabilities: list[Probabilities]) -> float:
        return unit_score(self.predictor.scores(np.array(probabilities)), self.plan.aggregation) or 0

    def _cautions(self, subject: Subject) -> list[Caution]:
        return Domain(**self.predictor.domain).cautions(subject.facts, self.slide_microns)

    def _called(
        self, subject: Subject, found: ScoredBox, probabilities: list[Probabilities], reads: Sequence[Read]
    ) -> ScoredBox:
        score = self._pooled(probabilities)
        # A site is accepted on a validation, and that takes only images of the model's kind.
        site = None if Caution.KIND in found.cautions else subject.site
        verdict = self.checker.verdict(reads, site=site, image=subject.image.pk if subject.image else None)
        found = replace(found, score=score, verdict=verdict)
        if verdict.familiar is False:
            return found
        positive = is_positive(score, self.point.threshold)
        grades = np.mean(probabilities, axis=0).tolist() if self.predictor.grades else None
        call = self.predictor.call(positive, grades)
        return replace(found, call=call, positive=positive, probabilities=grades)


def _around(windows: Sequence[Window]) -> Window:
    corners = np.array([(one.x, one.y, one.x + one.width, one.y + one.height) for one in windows])
    return covering(*corners.min(axis=0)[:2], *corners.max(axis=0)[2:])
