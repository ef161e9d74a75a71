"""A final refit on what it has not seen: frozen samples, or parts of any picture. Not for the web process."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from annotations.imaging.picture import Picture
from annotations.models import Image
from classifier.engine.arrays import Features, Pixels
from classifier.engine.bags import Bag
from classifier.engine.calibration import Calibrated
from classifier.engine.colour import pooled_colour
from classifier.engine.feeding import read_ahead
from classifier.engine.training import Explained
from classifier.models import Sample
from classifier.plans.tiling import Tiling
from classifier.plans.windows import Window
from classifier.services.datasets.examples import Read, first_readable, sources_of
from classifier.services.features.bags import SlideBags
from classifier.services.training.final_fit import FinalFit
from classifier.services.training.loading import load_final_fit
from oralsite.progress import Progress

Report = Callable[[float], None]  # how many pieces are done; a part of one, inside a slide


@dataclass(frozen=True)
class Piece:
    """What a model scores at once: one sample's pixels, or a whole slide."""

    reads: Sequence[Read]  # those pixels, or a handful of the slide's tiles
    bag: Callable[[Progress], Bag] | None = None  # of a slide


class Explainer:
    def __init__(self, fit: FinalFit, project_id: int) -> None:
        self.plan, self.project_id, self.model = fit.plan, project_id, load_final_fit(fit, project_id)

    def frozen(self, sample: Sample) -> Piece:
        reads, tiling = [one.read for one in sources_of(sample, self.plan.size)], sample.tiling
        return Piece(reads, partial(self._frozen_bag, sample, tiling) if tiling else None)

    def window(self, picture: Picture, one: Window) -> Piece:
        return Piece([self._read(picture, one)])

    def slide(self, picture: Picture, tiling: Tiling, image: Image | None) -> Piece:
        """The features of a project's `image` are kept."""
        reads = first_readable([self._read(picture, one) for one in tiling.handful])
        if image:
            return Piece(reads, partial(self._bags.of, image, tiling))
        return Piece(reads, partial(self._bags.of_picture, picture, tiling))

    def explain(self, pieces: Iterable[Piece], report: Report) -> Iterator[tuple[Explained, Features]]:
        """Each with its colour. Pixels are read once and dropped, so memory does not grow with the pieces."""
        waiting: deque[Piece] = deque()
        colours: deque[Features] = deque()

        def reads() -> Iterator[Callable[[], tuple[Pixels, Features]]]:
            for piece in pieces:
                waiting.append(piece)
                yield partial(_seen, piece)

        def seen() -> Iterator[tuple[int, Piece, Pixels]]:
            for done, (pixels, colour) in enumerate(read_ahead(reads())):
                report(done)
                colours.append(colour)
                yield done, waiting.popleft(), pixels

        if self.plan.of_slides:
            explained: Iterator[Explained] = (
                self._of_slide(piece, done, report) for done, piece, _ in seen()
            )
        else:
            explained = self.model.explain(pixels for _done, _piece, pixels in seen())
        return ((one, colours.popleft()) for one in explained)

    def _frozen_bag(self, sample: Sample, tiling: Tiling, progress: Progress) -> Bag:
        """What it lacks is recorded for reports, since features can be deleted."""
        bag = self._bags.of(sample.image, tiling, progress)
        Sample.objects.filter(pk=sample.pk).update(damaged_tiles=tiling.count - bag.count)
        return bag

    def _of_slide(self, piece: Piece, done: int, report: Report) -> Explained:
        assert piece.bag
        return self.model.explain_bag(piece.bag(lambda share, message: report(done + share)))

    def _read(self, picture: Picture, one: Window) -> Read:
        return partial(picture.read, one.x, one.y, one.width, one.height, (self.plan.size, self.plan.size))

    @cached_property
    def _bags(self) -> SlideBags:
        """With the model's own network: a second copy of a large one might not fit in memory."""
        from classifier.engine.slide.recipe import SlideModel

        model = self.model.model if isinstance(self.model, Calibrated) else self.model
        assert isinstance(model, SlideModel)
        return SlideBags(self.project_id, self.plan, model.network)


def _seen(piece: Piece) -> tuple[Pixels, Features]:
    pixels = [read() for read in piece.reads]
    return pixels[0], pooled_colour(pixels)
