import numpy as np

from classifier.engine.outliner.rim import settled


def settle(leads, rims):
    """Each row has its lead of the first label over the second, and its score for the rim."""
    lead, rim = (np.repeat(np.float32(one)[:, None], 30, 1) for one in (leads, rims))
    scores = np.dstack([0 * lead, 0.5 + lead / 2, 0.5 - lead / 2])
    return settled(scores, rim, np.zeros(lead.shape, bool), 4, 1)[:, 0].tolist()


RIM = [0] * 12 + [0.8] * 2 + [0] * 10
RIGHT = [1] * 14 + [2] * 10


def test_keratin_without_a_basal_layer_is_not_connective_tissue():
    assert settle([-0.8] * 5 + [0.8] * 9 + [-0.8] * 10, RIM) == RIGHT


def test_a_stain_that_shifts_both_labels_still_gives_the_border():
    assert settle([0.7] * 14 + [0.15] * 10, RIM) == RIGHT


def test_a_shift_puts_no_second_border_behind_the_rim():
    assert settle([0.18] * 12 + [0.7] * 2 + [0.12] * 10, RIM) == RIGHT


def test_a_ridge_keeps_the_connective_tissue_on_both_sides():
    assert (
        settle([-0.8] * 8 + [0.8] * 4 + [-0.8] * 8, [0] * 8 + [0.8] * 4 + [0] * 8)
        == [2] * 8 + [1] * 4 + [2] * 8
    )


def test_without_any_rim_the_labels_stay_as_scored():
    assert settle([-0.1] * 5 + [0.1] * 9 + [-0.8] * 10, [0.02] * 24) == [2] * 5 + RIGHT[5:]


def test_a_deep_piece_is_not_judged_by_its_rim():
    assert settle([-0.8] * 20 + [0.8] * 14 + [-0.8] * 10, [0] * 20 + RIM) == [2] * 20 + RIGHT
