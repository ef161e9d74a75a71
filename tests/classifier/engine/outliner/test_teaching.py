from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapely import Polygon, box

from classifier.engine.errors import EngineError
from classifier.engine.outliner import photographs
from classifier.engine.outliner.folds import Folds
from classifier.engine.outliner.model import load
from classifier.engine.outliner.teaching import teach
from tests.classifier.engine.outliner.lessons import LESION, TISSUES, TUMOUR, dice, silently, taught_model
from tests.classifier.engine.outliner.painted import disc, layers, lesson, painted


def two_fields():
    return [lesson(0, *layers(300)), lesson(1, *layers(500))]


def two_photographs():
    return [lesson(at, disc(300 + 300 * at, 400, 60 + 60 * at), histology=False) for at in range(2)]


@pytest.mark.parametrize(("lessons", "settings"), [(two_fields, TISSUES), (two_photographs, LESION)])
def test_two_images_teach_and_the_same_again_from_the_cache(by_colour, lessons, settings):
    first, again = (teach(lessons(), settings, by_colour, silently) for _round in range(2))
    assert min(min(one.dice) for one in first.held_out) > 0.9
    assert [size for size, _dice in first.curve] == [1]
    assert first == again


def test_teaching_again_reads_no_pixels_of_a_field(by_colour):
    teach(two_fields(), TISSUES, by_colour, silently)
    teach(lessons := two_fields(), TISSUES, by_colour, silently)
    assert [one.scene.picture.reads for one in lessons] == [[], []]


def test_a_damaged_cache_only_costs_time(by_colour):
    first = teach(two_fields(), TISSUES, by_colour, silently)
    for path in by_colour.cache.rglob("*.npy"):
        path.write_bytes(path.read_bytes()[:200])
    assert teach(two_fields(), TISSUES, by_colour, silently) == first


def test_one_person_teaches_but_has_no_dice(by_colour):
    taught = teach([replace(one, person=7) for one in two_fields()], TISSUES, by_colour, silently)
    assert (taught.held_out, taught.curve) == ([None, None], [])
    found = load(taught.weights, taught.settings, by_colour).outline(painted(*layers(400)))
    assert dice(layers(400)[0], found.polygons[0]) > 0.95


def test_no_fit_is_tried_on_a_person_who_taught_it(by_colour):
    """One person's labels are swapped, in more images than all the others have."""
    swapped = [replace(one, person=9, outlines=one.outlines[::-1]) for one in two_fields() * 2]
    taught = teach([*two_fields(), *swapped], TISSUES, by_colour, silently)
    assert max(max(one.dice) for one in taught.held_out[2:]) < 0.1


def test_accepted_proposals_teach_the_outliner_but_no_fit_that_is_tried(by_colour):
    """Their labels are swapped, so that any fit which learnt from them would show it."""
    own = [replace(one, person=9, outlines=one.outlines[::-1], scored=False) for one in two_fields() * 2]
    alone, beside = (teach([*two_fields(), *more], TISSUES, by_colour, silently) for more in ([], own))
    assert [one.dice for one in beside.held_out[:2]] == [one.dice for one in alone.held_out]
    assert beside.weights != alone.weights


def test_the_curve_ends_on_the_held_out_dice_and_skips_unscored_lessons(by_colour):
    lessons, shares = [lesson(at, *layers(200 + 50 * at)) for at in range(8)], []
    lessons[3] = replace(lessons[3], scored=False)
    taught = teach(lessons, TISSUES, by_colour, lambda share, _words: shares.append(share))
    assert [size for size, _dice in taught.curve] == [3, 6]
    assert taught.curve[-1][1] == pytest.approx([one and np.mean(one.dice) for one in taught.held_out])
    assert taught.held_out[3] is taught.curve[0][1][3] is None
    assert shares == sorted(shares)
    assert shares[-1] < 1


@pytest.mark.parametrize("persons", [[4, 4, 9], [1, 2, 1, 3, 1, 4, 5, 6, -7], list(range(300))])
def test_folds_keep_each_person_whole_and_stages_grow(persons):
    folds = Folds.of(persons)
    assert len({(person, group[0]) for person, group in zip(persons, folds.groups, strict=True)}) == len(
        {*persons}
    )
    assert list(folds.stages()) == sorted(folds.stages())
    last = max(folds.stages().values())
    assert len(folds.teaching(0, last)) == sum(fold != 0 for fold, _stage in folds.groups)


@pytest.mark.parametrize(("background", "least", "most"), [(True, 0, 0.05), (False, 0.95, 1)])
def test_undrawn_parts_are_background_only_if_said_so(by_colour, background, least, most):
    lessons = [lesson(at, *layers(250 + 50 * at, height=500)) for at in range(2)]
    taught = teach(lessons, replace(TISSUES, background=background), by_colour, silently)
    held_out, undrawn = taught.held_out[0], box(0, 550, 1000, 800)
    proposed = shapely.union_all([one for some in held_out.outlines.polygons for one in some])
    assert least <= (proposed & undrawn).area / undrawn.area <= most
    assert min(held_out.dice) > 0.85


def test_holes_are_kept_and_glass_is_left(by_colour):
    model = taught_model([lesson(at, disc(400 + 100 * at, 400, 250)) for at in range(2)], TUMOUR, by_colour)
    ring, tissue = disc(500, 400, 350) - disc(450, 400, 150), box(0, 0, 750, 800)
    ((found,),) = model.outline(painted(ring, tissue=tissue)).polygons
    assert len(found.interiors) == 1
    assert dice(ring & tissue, [found]) > 0.93
    assert (found - tissue).area < 0.005 * found.area
    assert shapely.get_num_coordinates(found) < 70


@pytest.mark.parametrize(("lessons", "settings"), [(two_fields, TISSUES), (two_photographs, LESION)])
@pytest.mark.parametrize("size", [(1, 1), (20, 13), (6000, 3)])
def test_any_shape_of_image_is_outlined(by_colour, lessons, settings, size):
    model, whole = taught_model(lessons(), settings, by_colour), box(0, 0, *size)
    found = model.outline(painted(whole, size=size, histology=settings.histology))
    assert dice(whole, found.polygons[0]) > 0.9


def test_a_proposal_of_nothing_is_the_least_certain(by_colour):
    empty = lesson(2, Polygon(), histology=False)
    taught = teach([*two_photographs(), empty], LESION, by_colour, silently)
    assert taught.held_out[2].dice == (None,)
    assert taught.held_out[2].outlines.polygons == ((),)
    assert taught.held_out[2].outlines.certainty == 0 < taught.held_out[0].outlines.certainty


def test_lessons_without_tissue_teach_no_label(by_colour):
    lessons = [lesson(at, *layers(300 + at), tissue=box(-9, -9, -1, -1)) for at in range(2)]
    assert taught_model(lessons, TISSUES, by_colour).outline(painted(*layers(400))).polygons == ((), ())


def test_a_label_that_fills_the_field_gets_no_border(by_colour):
    model, whole = taught_model(two_fields(), TISSUES, by_colour), box(0, 0, 1000, 800)
    assert model.outline(painted(whole, Polygon())).polygons[1] == ()
    assert model.outline(painted(Polygon(), whole)).polygons[0] == ()


def test_a_slide_is_read_in_windows_at_the_stated_scale_and_its_glass_not_at_all(by_colour):
    lessons = [lesson(at, *layers(300 + 200 * at), microns=1) for at in range(2)]
    model = taught_model(lessons, replace(TISSUES, microns_per_pixel=2), by_colour)
    tissue = box(0, 0, 12_000, 7000)
    drawn = [one & tissue for one in layers(3000, 40_000, 30_000)]
    scene = painted(*drawn, size=(40_000, 30_000), microns=0.25, tissue=tissue)
    found = model.outline(scene)
    assert [len(some) for some in found.polygons] == [1, 1]
    assert min(map(dice, drawn, found.polygons)) > 0.97
    assert all(x < 12_000 and y < 7000 and max(size) <= 448 for (x, y, *_), size in scene.picture.reads)
    assert min(box_[2] / size[0] for box_, size in scene.picture.reads) == pytest.approx(8, rel=0.01)
    with pytest.raises(EngineError, match="too large"):
        model.outline(painted(*drawn, size=(400_000, 300_000), microns=0.25))


def test_a_slide_teaches_by_a_few_tiles_among_them_its_border(by_colour):
    size = 60_000, 40_000
    slide = lesson(0, *layers(20_500, *size), size=size, microns=0.5)
    taught = teach([slide, lesson(1, *layers(400), microns=2)], TISSUES, by_colour, silently)
    assert len({box_ for box_, _size in slide.scene.picture.reads}) == 12
    assert min(taught.held_out[0].dice) > 0.95


def test_more_photographs_keep_no_more_samples(by_colour, monkeypatch):
    counts, fit = [], photographs.fit_logistic
    monkeypatch.setattr(photographs, "ALL_SAMPLES", 600)
    monkeypatch.setattr(
        photographs,
        "fit_logistic",
        lambda some: counts.append(sum(len(one.tokens) for one in some)) or fit(some),
    )
    taught_model(two_photographs() * 20, LESION, by_colour)
    assert 0 < max(counts) <= 600


def test_other_pretrained_weights_are_refused(by_colour):
    taught = teach(two_fields(), TISSUES, by_colour, silently)
    with pytest.raises(EngineError, match="not those that this outliner was taught on"):
        load(taught.weights, replace(taught.settings, backbone_sha256="1" * 64), by_colour)
