"""With the pretrained network. The outlines are stand-ins, and those of the border are model-labelled."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
import torch
from scipy.stats import spearmanr

from classifier.engine.backbones.inputs import normalised
from classifier.engine.outliner.model import method_for
from classifier.engine.outliner.tokens import TokenReader
from classifier.engine.outliner.weights import LAYERS
from classifier.engine.training import Folders
from tests.classifier.engine.networks import noise
from tests.classifier.engine.outliner.lessons import (
    LESION,
    TISSUES,
    border_figures,
    dice,
    fields,
    masked,
    scene_of,
    taught_model,
)
from tests.shared_data import shared

pytestmark = pytest.mark.slow


def test_tokens_are_those_of_the_network_itself():
    reader, pixels = TokenReader.load(None), noise(0, 518, 518)
    network = reader.network
    batch = normalised(torch.from_numpy(pixels).to(network.device).permute(2, 0, 1)[None], network.backbone)
    layers = network.model.get_intermediate_layers(batch, [one - 1 for one in LAYERS], norm=True)
    expected = torch.cat(layers, -1).view(37, 37, -1).cpu()
    np.testing.assert_allclose(reader.of_pixels(pixels), expected, atol=0.02, rtol=0.002)


def test_four_fields_teach_the_border_of_the_other_two(tmp_path):
    """The hardest split: the two fields that look alike are held out together, as are the two with glass."""
    figures, reader = [], TokenReader.load(None, tmp_path)
    for pair in ((1, 2), (3, 5), (0, 4)):
        model = taught_model(
            [one for at, one in enumerate(fields()) if at not in pair], TISSUES, Folders(tmp_path)
        )
        model = replace(model, method=method_for(model.settings, reader))
        figures += [border_figures(model, at) for at in pair]
    found, right, cutouts = np.transpose(figures)
    assert found.mean() > 0.9
    assert right.mean() > 0.85
    assert np.median(cutouts) >= 5

    # The tissue mask takes this corner, which is glass with debris on it, for tissue.
    dirty, corner = (
        scene_of(shared("carcinoma-full/images/Normal_400x_12.jpg"), histology=True),
        (200, 900, 400, 400),
    )
    assert dirty.tissue.shares([corner])[0] > 0.9
    outlined = shapely.union_all([one for some in model.outline(dirty).polygons for one in some])
    assert not outlined.intersects(shapely.box(200, 900, 600, 1300))
    assert outlined.contains(shapely.box(900, 100, 1900, 900))


def test_a_few_wounds_teach_others_and_the_poor_proposals_are_the_less_certain(tmp_path):
    model, unseen = taught_model(masked("wounds")[:8], LESION, Folders(tmp_path)), masked("wounds")[30:42]
    found = [model.outline(one.scene) for one in unseen]
    overlaps = [dice(one.outlines[0], own.polygons[0]) for one, own in zip(unseen, found, strict=True)]
    assert np.mean(overlaps) > 0.7
    assert spearmanr(overlaps, [one.certainty for one in found]).statistic > 0.3
