import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from threadpoolctl import ThreadpoolController

from classifier.engine.bags import Bag, Block
from classifier.engine.errors import EngineError
from classifier.engine.slide import background, fitting
from classifier.engine.slide.background import Background, Survey
from classifier.engine.slide.scorer import SlideScorer
from classifier.engine.training import Keep, Watcher
from classifier.engine.weight_files import require_usable
from classifier.plans.recipes import Plan
from tests.classifier.engine.slide.bags import WIDTH, bag_of, features_of, slides, task, trained

LABELS = [0, 1] * 50
HOLDOUT = task(range(40), range(40, 100))
FIVE = (False, False, True, True, True)


@pytest.mark.parametrize(("focus", "strength"), [(4, 1.5), (100, 0.25)])
def test_it_finds_a_small_focus_and_a_faint_change_that_is_widespread(focus, strength):
    [outcome] = trained(slides(LABELS, focus=focus, strength=strength), HOLDOUT)
    assert roc_auc_score(LABELS[40:], outcome.test[:, 1]) > 0.95
    assert balanced_accuracy_score(LABELS[40:], outcome.test[:, 1] >= 0.5) > 0.85


def test_the_highest_tile_lies_in_the_focus_and_ordinary_tiles_speak_against():
    [outcome] = trained(slides(LABELS), HOLDOUT)
    maps = list(outcome.evidence)[1::2]
    assert np.mean([np.nanargmax(one) < 4 for one in maps]) > 0.9
    assert all(np.nanmedian(one) < 0 for one in maps)
    assert np.isnan(maps[0][-1]).all()
    assert not np.isnan(maps[0][:-1]).any()


def test_labels_without_meaning_give_chance_and_no_confidence():
    examples, scores = slides([0] * 200, tiles=30), []
    for seed in range(5):
        labels = np.random.default_rng(seed).permutation([0, 1] * 100)
        [outcome] = trained(replace(examples, labels=labels), task(range(60), range(60, 200)))
        scores.append(roc_auc_score(labels[60:], outcome.test[:, 1]))
        assert np.abs(outcome.test[:, 1] - 0.5).mean() < 0.2
    assert np.mean(scores) == pytest.approx(0.5, abs=0.06)


def test_a_rare_side_is_called_as_readily_as_the_common_one():
    labels = [0, 0, 0, 0, 1] * 60
    [outcome] = trained(slides(labels, tiles=40, strength=0.7), task(range(150), range(150, 300)))
    truth, called = np.array(labels[150:], bool), outcome.test[:, 1] >= 0.5
    assert called[truth].mean() == pytest.approx((~called[~truth]).mean(), abs=0.2)


def test_slides_outside_a_training_have_no_say_in_it(monkeypatch):
    examples, other = slides(LABELS), slides([1] * 100, seed=1, strength=9)
    changed = replace(
        examples,
        bags=[*examples.bags[:40], *other.bags[40:]],
        labels=np.concatenate([examples.labels[:40], other.labels[40:]]),
    )
    [alone] = trained(examples, HOLDOUT)
    _, in_company = trained(changed, task(range(20, 100)), HOLDOUT)
    monkeypatch.setattr(fitting, "DETECTORS_AT_ONCE", 1)
    _, apart = trained(changed, task(range(20, 100)), HOLDOUT)
    for outcome in (in_company, apart):
        assert logit(outcome.train) == pytest.approx(logit(alone.train), abs=0.01)


def test_the_slides_of_one_patient_do_not_vouch_for_each_other():
    """Each is there thrice, with a diagnosis that means nothing."""
    once = slides([0] * 30, tiles=10)
    examples = replace(
        once, bags=once.bags * 3, labels=np.array([0, 1] * 45), patients=np.tile(np.arange(30), 3)
    )
    [by_patient] = trained(examples, task(range(90)))
    [by_slide] = trained(replace(examples, patients=np.arange(90)), task(range(90)))
    assert np.abs(logit(by_patient.train)).mean() < np.abs(logit(by_slide.train)).mean() / 2


@pytest.mark.parametrize("unordered", [False, True])
def test_five_grades_are_told_apart(unordered):
    labels = list(range(5)) * 30
    examples = slides(labels, positive=FIVE, tiles=40, focus=8)
    [outcome] = trained(examples, task(range(100), range(100, 150)), grades=True, unordered=unordered)
    assert np.mean(outcome.test.argmax(axis=1) == labels[100:]) > 0.8
    assert next(iter(outcome.evidence)).shape == (5, 10, 5)


def test_a_grade_that_no_training_slide_has_is_never_named():
    labels = [0, 2, 3] * 10 + [1, 4]
    [outcome] = trained(slides(labels, positive=FIVE, tiles=40), task(range(30), [30, 31]), grades=True)
    assert outcome.test[:, [1, 4]].max() < 1e-6


@pytest.mark.parametrize("labels", [[0, 1], [0, 0, 0, 1], [0, 0, 1, 1]])
def test_a_handful_of_tiny_slides_is_enough_to_run(labels):
    [outcome] = trained(slides(labels, tiles=2, strength=5), task(range(len(labels))))
    assert outcome.train.argmax(axis=1).tolist() == labels


def test_slides_that_are_all_alike_get_even_odds():
    examples = replace(slides([0, 1] * 3), bags=[bag_of(np.ones((5, WIDTH)))] * 6)
    [outcome] = trained(examples, task(range(6)))
    assert outcome.train == pytest.approx(0.5, abs=1e-3)


def test_one_side_alone_is_refused():
    with pytest.raises(EngineError, match="both positive and negative"):
        trained(slides([0, 0, 1]), task([0, 1], [2]))


def test_stored_weights_give_the_same_scores_however_a_slide_is_cut_into_blocks():
    examples = slides(LABELS)
    [outcome] = trained(examples, replace(HOLDOUT, keep=Keep.FINAL))
    scorer, plan = SlideScorer.from_bytes(outcome.weights), Plan().with_options(recipe="slide")
    features = np.concatenate([block.features for block in examples.bags[40].blocks()])
    assert scorer.explain(bag_of(features, block=7)).probabilities == pytest.approx(outcome.test[0], abs=1e-4)
    require_usable(outcome.weights, plan, 2)
    with pytest.raises(EngineError, match="of another model"):
        require_usable(outcome.weights, plan, 3)
    with pytest.raises(EngineError, match="takes 24 features and was given 5"):
        scorer.explain(bag_of(features[:, :5]))


def test_a_tile_shows_the_log_odds_of_a_slide_of_such_tiles():
    [outcome] = trained(slides(LABELS), HOLDOUT)
    scorer, features = SlideScorer.from_bytes(outcome.weights), features_of(np.random.default_rng(0), 1)
    alike = scorer.explain(bag_of(features[[13] * 50])).probabilities
    assert scorer.explain(bag_of(features)).evidence[1, 3] == pytest.approx(logit(alike[1]), abs=1e-3)


def test_the_discriminant_is_that_of_the_shrunk_covariance():
    survey = Survey.of(slides([0] * 6).bags, lambda: None)
    difference, tiles = np.linspace(-1, 1, WIDTH, dtype=np.float32), survey.tiles[survey.slides < 4]
    covariance = np.cov(tiles.T, bias=True)
    variances = covariance.diagonal() + 0.01 * covariance.diagonal().mean()
    [found] = Background(survey, np.arange(6)[None] < 4).solve(difference[None])
    assert found == pytest.approx(np.linalg.solve(covariance + np.diag(variances), difference), abs=1e-3)


def test_progress_runs_forward_to_the_end():
    shares = []
    watcher = Watcher(lambda share, message: shares.append(share))
    for outcome in trained(slides(LABELS[:10]), task(range(8), [8, 9]), task(range(10)), watcher=watcher):
        list(outcome.evidence)
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_learning_keeps_to_one_blas_thread_and_gives_the_others_back():
    blas, seen = ThreadpoolController().select(user_api="blas"), set()

    def threads():
        return {library["num_threads"] for library in blas.info()}

    watcher = Watcher(lambda share, message: seen.update(threads()))
    with blas.limit(limits=2):
        trained(slides(LABELS[:10]), task(range(10)), watcher=watcher)
        assert (seen, threads()) == ({1}, {2})


def test_memory_follows_neither_the_number_of_slides_nor_their_features(monkeypatch):
    monkeypatch.setattr(background, "TILES", 500)
    features = np.random.default_rng(0).normal(size=(100, 1000)).astype(np.float16)

    def peak(count, blocks):
        bag = Bag(
            (1, 1),
            100 * blocks,
            lambda: (Block(np.zeros((100, 2), np.intp), features) for _ in range(blocks)),
        )
        examples = replace(slides([0, 1] * (count // 2), tiles=1), bags=[bag] * count)
        tracemalloc.start()
        trained(examples, task(range(count), keep=Keep.NOTHING))
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    usual = peak(6, 1)
    assert peak(60, 1) < 1.25 * usual
    assert peak(6, 10) < 1.25 * usual
