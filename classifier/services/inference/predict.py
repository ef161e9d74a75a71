"""A model on one picture or region. It loads torch: not for the web process."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from shapely.geometry.base import BaseGeometry

from annotations.geometry.patches import PatchRule, patch_corners
from annotations.imaging.picture import Picture
from annotations.models import ImageKind
from classifier.engine.arrays import Pixels
from classifier.models import OperatingPoint, Predictor
from classifier.plans.domain import Caution, Domain, ImageFacts
from classifier.plans.familiarity import Verdict
from classifier.plans.heat import Evidence, stitch
from classifier.plans.recipes import SampleKind
from classifier.plans.votes import is_positive, unit_score
from classifier.plans.windows import Window, covering, grid_windows, square_around
from classifier.services.datasets.blank_tiles import tissue_among
from classifier.services.datasets.sampling import DRAWN, SQUARES
from classifier.services.familiarity.checker import Checker
from classifier.services.predictors.origins import require_fit
from classifier.services.training.loading import load_final_fit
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
    """A picture, and what is known of it. `site` and `image` are ids."""

    picture: Picture
    facts: ImageFacts
    site: int | None = None
    image: int | None = None


class Scorer:
    def __init__(self, predictor: Predictor, point: OperatingPoint, progress: Progress) -> None:
        fit = require_fit(predictor)
        self.predictor, self.model = predictor, load_final_fit(fit, predictor.project_id)
        self.plan, self.microns_per_pixel = fit.plan, fit.samples.microns_per_pixel
        self.point, self.checker = point, Checker(predictor, progress)

    def whole(self, subject: Subject, progress: Callable[[float], None] = lambda share: None) -> ScoredBox:
        picture, facts = subject.picture, subject.facts
        box = Window(0, 0, picture.width, picture.height)
        windows = [box]
        if self.plan.samples in SQUARES:
            windows = grid_windows(box.width, box.height, self._side(facts))
            if (facts.kind or self.predictor.domain["kinds"][0]) == ImageKind.HISTOLOGY:
                windows = tissue_among(picture, windows)
        found = self._score(subject, box, windows, progress)
        return replace(found, cautions=found.cautions + [Caution.UNDRAWN] * (self.plan.samples in DRAWN))

    def region(self, subject: Subject, shape: BaseGeometry, *, cutout: bool) -> ScoredBox:
        picture, plan = subject.picture, self.plan
        box, side = covering(*shape.bounds), self._side(subject.facts)
        if plan.samples not in SQUARES:
            windows = [box]
        elif side > min(picture.width, picture.height):
            windows = []
        elif cutout:
            windows = [square_around(box, side, picture.width, picture.height)]
        else:
            rule = PatchRule(side, plan.stride if plan.samples is SampleKind.PATCHES else 100, plan.share)
            windows = [
                Window(x, y, side, side) for x, y in patch_corners(shape, rule, picture.width, picture.height)
            ]
        if windows:
            corners = np.array([(w.x, w.y, w.x + w.width, w.y + w.height) for w in windows])
            box = covering(*corners.min(axis=0)[:2], *corners.max(axis=0)[2:])
        return self._score(subject, box, windows, lambda share: None)

    def _side(self, facts: ImageFacts) -> int:
        """As many microns as a training sample spanned, where both scales are known."""
        if self.microns_per_pixel and facts.microns_per_pixel:
            return max(1, round(self.plan.size * self.microns_per_pixel / facts.microns_per_pixel))
        return self.plan.size

    def _score(
        self, subject: Subject, box: Window, windows: list[Window], progress: Callable[[float], None]
    ) -> ScoredBox:
        cautions, size = Domain(**self.predictor.domain).cautions(subject.facts), self.plan.size
        if not windows:
            return ScoredBox(box, cautions)
        probabilities = []

        def read(one: Window) -> Pixels:
            return subject.picture.read(one.x, one.y, one.width, one.height, (size, size))

        def pixels() -> Iterator[Pixels]:
            for done, one in enumerate(windows):
                progress(done / len(windows))
                yield read(one)

        def maps() -> Iterator[tuple[Window, Evidence]]:
            # Each is stitched in and dropped, so a slide needs no more memory than a field.
            for one, explained in zip(windows, self.model.explain(pixels()), strict=True):
                probabilities.append(explained.probabilities)
                yield replace(one, x=one.x - box.x, y=one.y - box.y), explained.evidence

        longest = PIXELS_A_SAMPLE * max(box.width / windows[0].width, box.height / windows[0].height)
        evidence = stitch(box.width, box.height, maps(), round(longest))
        score = unit_score(self.predictor.scores(np.array(probabilities)), self.plan.aggregation) or 0
        # A site is accepted on a validation, and that takes only images of the model's kind.
        site = None if Caution.KIND in cautions else subject.site
        verdict = self.checker.verdict(windows, read, site=site, image=subject.image)
        found = ScoredBox(box, cautions, len(windows), score, evidence=evidence, verdict=verdict)
        if verdict.familiar is False:
            return found
        positive = is_positive(score, self.point.threshold)
        grades = np.mean(probabilities, axis=0).tolist() if self.predictor.grades else None
        call = self.predictor.call(positive, grades)
        return replace(found, call=call, positive=positive, probabilities=grades)
