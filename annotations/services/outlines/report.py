"""What an import of outlines is told, and what it tells."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any


class Decision(StrEnum):
    """About a region that an import would change."""

    HOLD = "hold"
    ACCEPT = "accept"
    KEEP_BOTH = "keep-both"


@dataclass(frozen=True)
class OutlineChoices:
    """`labels` gives a class its label's name: empty for no label, and None to leave its shapes out.

    `decisions` go by each change's key, and `otherwise` holds for the rest.
    """

    labels: dict[str, str | None] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)
    unrotated: bool = False
    resized: str = ""
    decisions: dict[str, str] = field(default_factory=dict)
    otherwise: str = Decision.HOLD


@dataclass(frozen=True)
class OutlineRemark:
    """About one shape; without `shape`, about all of an image's; without `image` too, about a file."""

    file: str
    reason: str
    image: str = ""
    image_id: int | None = None
    shape: int | None = None


@dataclass(frozen=True)
class ChangeLine:
    """A change to a region, in words. `record` names its image, and `new` is empty for a removal."""

    record: str
    field: str
    old: str
    new: str
    set_by: str
    reason: str
    key: str
    file: str
    image: str
    image_id: int


@dataclass
class OutlineReport:
    added: int = 0
    known: int = 0
    replaced: int = 0
    import_id: int | None = None
    new_labels: list[str] = field(default_factory=list)
    skipped: list[OutlineRemark] = field(default_factory=list)
    repaired: list[OutlineRemark] = field(default_factory=list)
    to_check: list[OutlineRemark] = field(default_factory=list)
    changes: list[ChangeLine] = field(default_factory=list)
    held: list[ChangeLine] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)
