"""What every recipe takes and gives. Each is a module with `Trainer` and `load`, named in `recipes.py`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from classifier.engine.arrays import Pixels
from classifier.engine.bags import Bag
from classifier.engine.feeding import read_ahead
from classifier.plans.recipes import Plan
from classifier.plans.stopping import Stopped
from oralsite.translation import gettext as _

Result = TypeVar("Result")
Rows = NDArray[np.intp]  # positions among the examples
Probabilities = NDArray[np.float64]  # samples x classes
# Rows x columns over a sample, above zero for the positive class. With more classes, a last axis of logits.
Evidence = NDArray[np.float32]


@dataclass(frozen=True)
class Source:
    """A sample before it is decoded. `key` is a relative path that only the same pixels can have."""

    key: str
    read: Callable[[], Pixels]  # from any thread


def read_each(sources: Iterable[Source], then: Callable[[Pixels], Result]) -> Iterator[Result]:
    """What `then` makes of each sample, in order. Both decoding and `then` run ahead, on other threads."""

    def read(source: Source) -> Result:
        return then(source.read())

    return read_ahead(partial(read, source) for source in sources)


@dataclass(frozen=True)
class Examples:
    sources: Sequence[Source]
    labels: NDArray[np.intp]  # 0 is negative and 1 positive, or the place among the grades
    patients: NDArray[np.int64]
    classes: int = 2
    positive: Sequence[bool] = (False, True)  # of each class
    bags: Sequence[Bag] = ()  # where the samples are whole slides


@dataclass(frozen=True)
class Folders:
    # Shared by a project's experiments, so nothing fitted may enter it. Erasing a patient empties it.
    cache: Path
    weights: Path | None = None


class Keep(Enum):
    NOTHING = auto()
    FOLD = auto()  # weights in their most compact form, and a map for each test sample
    FINAL = auto()  # weights that `load` can use on new images


@dataclass(frozen=True, eq=False)
class Task:
    """One training. Its three sides share no patient, and `tune` and `test` may be empty."""

    train: Rows
    tune: Rows
    test: Rows
    seed: int  # of its initial weights, which the folds of one realisation have in common
    keep: Keep = Keep.NOTHING


class Point(NamedTuple):
    """Of a learning curve."""

    step: float
    train_loss: float
    tune_loss: float | None


@dataclass(frozen=True, eq=False)
class Outcome:
    """Probabilities are of the samples as they are, never turned or augmented."""

    task: Task
    train: Probabilities
    tune: Probabilities
    test: Probabilities
    weights: bytes = b""
    evidence: Iterable[Evidence] = ()  # those of slides are made one by one, and can be read only once
    curve: Sequence[Point] = ()
    stopped: Stopped | None = None


@dataclass(frozen=True)
class Watcher:
    progress: Callable[[float, str], None] = lambda share, message: None
    curve: Callable[[Task, Sequence[Point]], None] = lambda task, points: None  # all of it so far

    def fitting(self, done: int, of: int, *, after: float) -> None:
        """The fits divide what is left of the bar `after` the share that preparing the samples took."""
        self.progress(
            after + (1 - after) * done / of,
            _("Fit %(number)d of %(total)d") % {"number": done + 1, "total": of},
        )


@dataclass(frozen=True)
class Explained:
    probabilities: NDArray[np.float64]  # one for each class
    evidence: Evidence


class Model(ABC):
    """A final refit, ready for samples that it has never seen."""

    @property
    def initial_weights(self) -> str | None:
        """The SHA-256 of the pretrained weights that it was loaded on top of."""
        return None

    def require_network(self, recorded: Mapping[str, str]) -> None:
        """Refuse unless its pretrained network is built as `initial_weights` was recorded in training."""
        return

    @property
    @abstractmethod
    def parameters(self) -> int:
        """How many weights and biases a prediction uses, pretrained or not."""

    @abstractmethod
    def flops(self, sample: Pixels) -> int:
        """To score one sample, at two for each multiply-add. For torch, `flops.count_flops` counts them."""

    @abstractmethod
    def explain(self, samples: Iterable[Pixels]) -> Iterator[Explained]: ...

    def explain_bag(self, bag: Bag) -> Explained:
        raise TypeError("Only a model of whole slides takes a bag.")

    def probabilities(self, samples: Iterable[Pixels]) -> Probabilities:
        """Override this where leaving out the maps saves time."""
        return np.array([one.probabilities for one in self.explain(samples)])


@dataclass
class BaseTrainer(ABC):
    plan: Plan
    examples: Examples
    folders: Folders
    # For the record: "device", and "initial_weights" where there are any. Known once training has begun.
    facts: dict[str, object] = field(default_factory=dict, init=False)

    @property
    def ordered(self) -> Sequence[bool] | None:
        """For an ordinal model, the side of each grade."""
        return self.examples.positive if self.plan.is_ordinal and self.examples.classes > 2 else None

    @abstractmethod
    def train(self, tasks: Sequence[Task], watcher: Watcher) -> Iterator[Outcome]:
        """One outcome for each task, in any order, each as soon as it is known."""
