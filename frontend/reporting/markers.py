"""Each rater and model keeps one colour and one marker, in charts and in tables."""

from collections.abc import Sequence
from dataclasses import dataclass

# Okabe and Ito's colours for raters, Tol's dark ones for models. Shapes are SVG paths within -1 to 1.
# The counts of colours and of shapes share no factor, so a pair comes round again only after all others.
RATER_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#999933")
RATER_SHAPES = (
    "M-.9,0A.9,.9 0 1 0 .9,0A.9,.9 0 1 0 -.9,0Z",
    "M-.8,-.8H.8V.8H-.8Z",
    "M0,-1L1,.8H-1Z",
    "M0,-1.1L1.1,0L0,1.1L-1.1,0Z",
    "M0,1L1,-.8H-1Z",
    "M1,0L-.8,1V-1Z",
)
MODEL_COLOURS = ("#332288", "#882255", "#222222")
MODEL_SHAPES = (
    "M0,-1.3L.36,-.5L1.24,-.4L.58,.19L.76,1.05L0,.61L-.76,1.05L-.58,.19L-1.24,-.4L-.36,-.5Z",
    "M-.35,-1.1H.35V-.35H1.1V.35H.35V1.1H-.35V.35H-1.1V-.35H-.35Z",
    "M-.55,-1L0,-.45L.55,-1L1,-.55L.45,0L1,.55L.55,1L0,.45L-.55,1L-1,.55L-.45,0L-1,-.55Z",
    "M-1,-1H1L.25,0L1,1H-1L-.25,0Z",
    "M0,-1.1L1.05,-.34L.65,.9H-.65L-1.05,-.34Z",
)


@dataclass(frozen=True)
class Marker:
    name: str
    colour: str
    shape: str


def rater_marker(name: str, place: int) -> Marker:
    return Marker(name, _nth(RATER_COLOURS, place), _nth(RATER_SHAPES, place))


def model_marker(name: str, place: int) -> Marker:
    return Marker(name, _nth(MODEL_COLOURS, place), _nth(MODEL_SHAPES, place))


def plain_marker(name: str) -> Marker:
    """For a baseline or a consensus."""
    return Marker(name, "#6b7280", "M-1,0L-.5,-.87H.5L1,0L.5,.87H-.5Z")


def _nth(options: Sequence[str], place: int) -> str:
    return options[place % len(options)]
