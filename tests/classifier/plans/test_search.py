import pytest

from classifier.metrics import Counts
from classifier.plans.errors import PlanError
from classifier.plans.recipes import Loss, Recipe
from classifier.plans.search.design import DESIGNS, Candidate, Design
from classifier.plans.search.scores import Summary, selection_key
from classifier.plans.search.stages import SearchState, Series, Stage
from classifier.plans.search.time import Workload

# The paper's mean accuracies in its Tables 1 to 4, in ten-thousandths.
PRINTED = {
    (2, 20, "mse"): 7881, (2, 20, "ce"): 8019, (2, 50, "mse"): 8014, (2, 50, "ce"): 8143,
    (2, 100, "mse"): 8105, (2, 100, "ce"): 8086, (2, 150, "mse"): 8043, (2, 150, "ce"): 8205,
    (3, 50, "ce"): 8105, (3, 100, "mse"): 8100, (4, 100, "mse"): 8195, (5, 100, "mse"): 8071,
    (3, 150, "ce"): 8271, (4, 150, "ce"): 8110,
}  # fmt: skip


def right(count):
    return Counts(tp=count - 5000, fn=10_000 - count, tn=5000, fp=0)


def mlp(layers, width, loss, size=256):
    return Candidate(Recipe.MLP, size, layers, width, Loss(loss))


def state_of(accuracies, **options):
    found = {
        Series(Stage.SECOND if shape[0] == 2 else Stage.DEEPER, mlp(*shape)): [right(count)]
        for shape, count in accuracies.items()
    }
    return SearchState(Design(**{"resnet": False, **options}), found, training_patients=30)


def test_the_papers_tables_lead_to_its_finalists_past_a_drop_in_depth():
    state = state_of(PRINTED)
    assert state.shortlist == [mlp(2, 150, "ce"), mlp(2, 50, "ce"), mlp(2, 100, "mse")]
    assert state.finalists == [mlp(3, 150, "ce"), mlp(4, 100, "mse"), mlp(2, 50, "ce")]


def test_a_tie_goes_to_the_smaller_network():
    assert state_of(dict.fromkeys(PRINTED, 8000)).winner == mlp(2, 20, "mse")


def test_resnet_is_a_finalist_but_never_the_winner():
    state = state_of(PRINTED, resnet=True)
    resnet = state.finalists[-1]
    state.found[state.on_folds(resnet)] = [right(9900)]
    assert (resnet.recipe, state.winner) == (Recipe.FINETUNE, mlp(3, 150, "ce"))


@pytest.mark.parametrize(("half", "size"), [((9000, 6000), 256), ((8100, 8000), 128), ((7000, 9000), 256)])
def test_the_size_is_the_best_on_average_over_widths(half, size):
    accuracies = {(128, 20): half[0], (128, 50): half[1], (256, 20): 8000, (256, 50): 8000}
    found = {Series(Stage.FIRST, mlp(1, w, "mse", s)): [right(n)] for (s, w), n in accuracies.items()}
    state = SearchState(Design(first_widths=(20, 50), resnet=False), found, 30)
    assert {one.candidate.size for one in state.series(Stage.SECOND)} == {size}


def test_a_stage_is_not_finished_before_those_that_it_depends_on():
    state = state_of(PRINTED, deepest=2)
    assert state.series(Stage.DEEPER) == []
    assert not state.has_finished(Stage.DEEPER)


def test_the_curve_leaves_out_numbers_of_patients_that_a_fold_does_not_exceed():
    assert {one.patients for one in state_of(PRINTED).series(Stage.CURVE)} == {20}


def test_the_highest_d_is_kept_and_then_the_best_brier_score():
    even, lopsided, all_wrong = Counts(8, 2, 8, 2), Counts(10, 0, 6, 4), Counts(0, 10, 0, 10)
    assert selection_key(even, 0.3, 2) > selection_key(lopsided, 0.1, 1) > selection_key(all_wrong, 0.0, 1)
    assert selection_key(even, 0.2, 2) > selection_key(even, 0.3, 1) > selection_key(even, 0.3, 2)


def test_spreads_are_sample_sds_and_one_realisation_has_none():
    table_5 = [Counts(13, 3, 12, 3), Counts(13, 3, 14, 1), Counts(13, 3, 14, 1)]
    summary = Summary.of(table_5)
    assert (summary.accuracy.mean, summary.accuracy.sd) == pytest.approx((0.8495, 0.0372), abs=1e-4)
    assert summary.d.best == pytest.approx(0.9363, abs=1e-4)
    assert Summary.of(table_5[:1]).accuracy.sd is None


def test_a_design_is_stored_whole():
    design = DESIGNS["short"].with_options(size=64, widths=[8, 4], epochs=2, resnet=True)
    assert Design.from_json(design.as_json()) == design
    assert design.plan_of(Candidate(Recipe.FINETUNE, 64)).epochs == 2


@pytest.mark.parametrize("options", [{"widths": []}, {"widths": [0]}, {"size": 20}, {"tuning_share": 0}])
def test_a_design_that_cannot_work_is_refused(options):
    with pytest.raises(PlanError):
        Design().with_options(**options)


@pytest.mark.parametrize(("patients", "has_curve"), [(4, False), (5, True)])
def test_the_estimate_knows_whether_there_will_be_a_curve(patients, has_curve):
    assert (
        Workload(DESIGNS["published"].with_options(curve_patients=[4]), 100, 5, patients).has_curve
        is has_curve
    )
