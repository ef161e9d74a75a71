"""A finished model's check on new samples. It loads torch: not for the web process."""

from collections.abc import Sequence
from functools import cached_property

from classifier.engine.arrays import Features
from classifier.engine.familiarity.summary import Summary, nearest_rows
from classifier.engine.feeding import read_ahead
from classifier.models import AcceptedSite, FamiliarityCheck, Predictor, Sample, Unchecked
from classifier.plans.familiarity import Verdict, is_familiar, unit_distance
from classifier.services.datasets.examples import Read
from classifier.services.familiarity.measuring import measure
from classifier.services.familiarity.sample_features import (
    Described,
    SampleFeatures,
    training_samples,
)
from oralsite.progress import Progress

NEAREST = 4
MOST_WINDOWS = 256  # of one picture. More would hardly move their median.


class Checker:
    """A model that has no check yet gets it here. Where none can be made, `unchecked` says why."""

    def __init__(self, predictor: Predictor, progress: Progress = lambda share, message: None) -> None:
        self.predictor, check = predictor, measure(predictor, progress)
        self.source = SampleFeatures(predictor.project_id, lambda share, message: None)
        self.unchecked = check.unchecked or self._why_unusable(check)
        stored = None if self.unchecked else check.stored_summary
        self.summary = Summary.from_bytes(bytes(stored)) if stored else None
        self._sites: dict[int, tuple[set[int], Summary | None]] = {}

    def distances(self, samples: Sequence[Sample]) -> list[float | None]:
        """Of frozen samples of one dataset, in units of the limit."""
        if self.summary is None:
            return [None] * len(samples)
        return self.source.of(samples).distances(self.summary)

    def nearest(self, samples: Sequence[Sample]) -> list[int]:
        """The ids of the training samples that are most like these frozen ones, taken together."""
        return self._nearest(self.source.of(samples).features) if self.summary else []

    def verdict(self, reads: Sequence[Read], *, site: int | None = None, image: int | None = None) -> Verdict:
        """On some samples of a picture, taken together. `site` and `image` are ids, where it has any."""
        if self.summary is None or self.source.extractor is None or not reads:
            return Verdict()
        features = self.source.extractor.features(read_ahead(reads[:: -(-len(reads) // MOST_WINDOWS)]))
        distance = unit_distance(self.summary.distances(features).tolist())
        if is_familiar(distance):
            return Verdict(distance)
        if self._is_accepted(features, site, image):
            return Verdict(distance, accepted=True)
        return Verdict(distance, nearest=self._nearest(features))

    def site_distances(self, samples: Sequence[Sample], site: int) -> list[float | None]:
        """Of one image's frozen samples, from those on which its site was accepted. None where none apply."""
        applies = self.summary and site in self._acceptances
        summary = self._accepted_at(site, samples[0].image_id) if applies else None
        return self.source.of(samples).distances(summary) if summary else [None] * len(samples)

    def _why_unusable(self, check: FamiliarityCheck) -> str:
        if (extractor := self.source.extractor) is None:
            return Unchecked.NO_WEIGHTS
        return "" if extractor.network.weights_sha256 == check.network else Unchecked.OTHER_WEIGHTS

    def _is_accepted(self, features: Features, site: int | None, image: int | None) -> bool:
        """A lead accepted the images that the validation saw there, and not whatever the site may send."""
        if site is None or site not in self._acceptances:
            return False
        summary = self._accepted_at(site, image)
        return summary is None or bool(is_familiar(unit_distance(summary.distances(features).tolist())))

    def _accepted_at(self, site: int, image: int | None) -> Summary | None:
        """None for one of those very images, and where they are too few to compare with."""
        if site not in self._sites:
            dataset = self._acceptances[site].validation.dataset
            frozen = dataset.samples.select_related("image", "case")
            samples = [one for one in frozen if dataset.sites[one.case_id].pk == site]
            summary = self.source.of(samples).summary()
            self._sites[site] = {one.image_id for one in samples}, summary
        images, summary = self._sites[site]
        return None if image in images else summary

    @cached_property
    def _acceptances(self) -> dict[int, AcceptedSite]:
        accepted = AcceptedSite.objects.filter(predictor=self.predictor.pk).in_force()
        return {one.site_id: one for one in accepted.select_related("validation__dataset")}

    @cached_property
    def _training(self) -> tuple[list[Sample], Described]:
        samples = training_samples(self.predictor)
        return samples, self.source.of(samples)

    def _nearest(self, wanted: Features) -> list[int]:
        samples, known = self._training
        rows = nearest_rows(wanted, known.features, known.persons, NEAREST)
        return [samples[owner].pk for owner in known.owners[rows]]
