"""What the ratings table is made of: units, and what each rater or model said about them."""

from collections.abc import Mapping
from enum import Enum, StrEnum
from typing import NamedTuple

# A blank cell: the rater was given the unit and has not answered. It counts the same as having no row.
NOT_READ = ""
UNAIDED, AIDED = "unaided", "aided"


class Kind(StrEnum):
    HUMAN = "human"
    MODEL = "model"


class Call(Enum):
    """Positive or negative, whatever the scale. Not a string, so it never passes for a grade of that name."""

    NEGATIVE = False
    POSITIVE = True
    __hash__ = object.__hash__  # Enum's own is slow, and a table looks up very many


class Unit(NamedTuple):
    """`reference` is a grade, a Call where it was made on another scale, or None."""

    key: str
    case: str
    patient: str
    site: str = ""
    reference: str | Call | None = None
    reference_version: int | None = None
    consensus: str | None = None
    ruling: str | None = None


class Rating(NamedTuple):
    """`rating` is a grade, a model's Call, None for "cannot assess", or NOT_READ, perhaps with a score.

    `repeat` is 0 for a unit's first showing in a round. Bit n of `features` is the checklist's item n.
    `probabilities` are by the model's own grades, which need not be those of the scale.
    """

    unit: str
    rater: str
    rating: str | Call | None
    score: float | None = None
    round: int = 1
    condition: str = UNAIDED
    repeat: int = 0
    seconds: float | None = None
    features: int | None = None
    probabilities: Mapping[str, float] | None = None


class Sitting(NamedTuple):
    """One pass over the units. Without a round, it takes each rater's earliest read of each unit."""

    round: int | None = None
    condition: str = UNAIDED
    repeat: int = 0
