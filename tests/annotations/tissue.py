"""Pictures whose right answer is known."""

import numpy as np
import shapely

from tests.factories import add_image

LESION = shapely.Point(300, 250).buffer(110) | shapely.Point(420, 300).buffer(70)
BORDER_Y = 300


def _grainy(mask, inside, outside):
    grain = np.random.default_rng(0).normal(0, 6, (*mask.shape, 3))
    return np.clip(np.where(mask[..., None], inside, outside) + grain, 0, 255).astype(np.uint8)


def add_section(project):
    """800 by 600: purple epithelium above BORDER_Y, pink connective tissue below."""
    y = np.indices((600, 800))[0]
    return add_image(
        project, diagnosis="severe", pixels=_grainy(y < BORDER_Y, (140, 90, 170), (235, 170, 200))
    )


def add_mouth(project, lesion=LESION):
    """800 by 600: a white patch on red mucosa."""
    y, x = np.indices((600, 800)) + 0.5
    pixels = _grainy(shapely.contains_xy(lesion, x, y), (230, 215, 205), (190, 85, 95))
    return add_image(project, diagnosis="severe", pixels=pixels)


def overlap(one, other):
    return (one & other).area / (one | other).area
