"""Outlines over an image's thumbnail, as SVG paths."""

from collections.abc import Iterable
from dataclasses import dataclass

import shapely

from annotations.geometry.repair import Outline
from annotations.models import Image, Label
from classifier.models import Outliner, Proposal, TaughtImage
from frontend.pages.workspace.views import UNLABELLED

DETAIL = 600  # steps along the image's longer side


@dataclass(frozen=True)
class Stroke:
    path: str
    colour: str
    proposed: bool


def of_proposal(proposal: Proposal) -> list[Stroke]:
    return _strokes(proposal.image, ((one.outline, one.label) for one in proposal.shapes), proposed=True)


def of_taught(row: TaughtImage, outliner: Outliner) -> list[Stroke]:
    drawn, proposed = (
        zip(some, outliner.labels, strict=True) for some in (row.outlines, row.proposed_outlines)
    )
    return _strokes(row.image, drawn, proposed=False) + _strokes(row.image, proposed, proposed=True)


def _strokes(
    image: Image, outlines: Iterable[tuple[Outline, Label | None]], *, proposed: bool
) -> list[Stroke]:
    tolerance, paths = max(image.width, image.height) / DETAIL, dict[str, str]()
    for outline, label in outlines:
        colour = label.colour if label else UNLABELLED
        for ring in shapely.get_rings(shapely.get_parts(outline.simplify(tolerance))):
            corners = " ".join(f"{x:.0f},{y:.0f}" for x, y in ring.coords)
            paths[colour] = f"{paths.get(colour, '')}M{corners}Z"
    return [Stroke(path, colour, proposed) for colour, path in paths.items()]
