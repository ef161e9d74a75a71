"""A synthetic H&E section of oral mucosa, at about 200x."""

from dataclasses import dataclass

import numpy as np

from .dyes import Dyes, photograph_slide
from .fields import Points, blur, ramp
from .keratinocytes import Keratinocytes
from .nuclei import Nuclei
from .outlines import trace
from .ridges import build_architecture
from .stroma import Stroma

MOST_POINTS = 150


@dataclass(frozen=True)
class Section:
    pixels: np.ndarray  # uint8 RGB
    border: Points  # from the left side to the right; it doubles back around a drop-shaped ridge
    epithelium: Points


def draw_epithelium(
    seed: int, severity: float, stain: float = 0.0, width: int = 1280, height: int = 960
) -> Section:
    """Draw mucosa from normal (severity 0) to severely dysplastic (1), tinted pink (stain -1) to blue (1).

    Cells keep their size in pixels, so a smaller picture is a smaller field of view.
    """
    ridge_rng, cell_rng, stroma_rng, slide_rng = np.random.default_rng(seed).spawn(4)
    # Architecture and cytology each stray from the grade, as they do in the cases that raters dispute.
    architectural, cytological = np.clip(severity + ridge_rng.normal(0, 0.08, 2), 0, 1).tolist()
    tissue = build_architecture(ridge_rng, (height, width), architectural)

    nuclei = Nuclei(cell_rng, (height, width))
    cells = Keratinocytes(cell_rng, tissue, cytological)
    cells.add_nuclei(nuclei)
    dyes = Stroma(stroma_rng, tissue, cytological).draw(nuclei)
    dyes = dyes.covered_by(cells.cytoplasm(), blur(tissue.inside, 0.9))
    bare_glass = Dyes(np.zeros_like(tissue.depth), np.zeros_like(tissue.depth))
    dyes = nuclei.laid_on(dyes.covered_by(bare_glass, ramp(tissue.depth, 2, 0)))

    return Section(
        pixels=photograph_slide(slide_rng, dyes, stain),
        border=trace(tissue.border, MOST_POINTS),
        epithelium=trace(tissue.outline, MOST_POINTS),
    )
