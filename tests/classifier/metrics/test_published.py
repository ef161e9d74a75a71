import numpy as np
import pytest

from classifier.metrics import D_CHANCE_BAND, Counts, figure_of_merit, performance
from tests.classifier.metrics.published import assert_holds, assert_meets, expected, sheet

TABLE_8 = ["mlp_4", "mlp_11", "mlp_13", "resnet18", "evaluator_1", "evaluator_2", "evaluator_3"]


@pytest.mark.parametrize("rater", TABLE_8)
def test_table_8_of_the_histology_paper(rater):
    [row] = sheet("histology_table8", rater=rater)
    cells = [int(row[cell]) for cell in ("tp", "fn", "tn", "fp")]
    result = performance(np.repeat([1, 1, 0, 0], cells), np.repeat([1, 0, 0, 1], cells), range(31))
    answers = expected("histology_table8")[rater]
    assert result.counts == Counts(*cells)
    for name in ("sensitivity", "specificity", "accuracy", "ppv", "npv"):
        assert_meets(getattr(result, name), answers[name], "wilson95")
        assert getattr(result, name).n == answers[name]["n"]
    assert result.d.value == pytest.approx(answers["figure_of_merit_d"]["value"], abs=1e-6)
    assert f"{100 * result.d.value:.2f}" == answers["figure_of_merit_d"]["printed_percent"]


@pytest.mark.parametrize("name", ["proportion_0_of_15", "proportion_1_of_1"])
def test_wilson_at_none_and_at_all(name):
    answer = expected("edge_cases")[name]
    units = np.arange(answer["n"])
    assert_meets(performance(units >= 0, units < answer["x"], units).sensitivity, answer, "wilson95")


def test_landmarks_of_d():
    answers = expected("histology_paper")["d_landmarks"]
    assert figure_of_merit(1, 1) == pytest.approx(answers["perfect"])
    assert (answers["always_positive"], answers["coin_toss"]) == pytest.approx(D_CHANCE_BAND)


def area(rows):
    truth = [int(row["truth"]) for row in rows]
    return performance(
        truth, truth, [row["case"] for row in rows], [float(row["rating"]) for row in rows]
    ).auc


@pytest.mark.parametrize(
    ("name", "statistic", "where"),
    [
        ("asah", "auc_delong", {}),
        ("cad_vs_radiologists", "auc_delong", {}),
        ("vandyke", "modality2_auc_delong", {"modality": "2"}),
    ],
)
def test_delong_matches_proc(name, statistic, where):
    for rater, answer in expected(name)[statistic].items():
        assert_holds(area(sheet(name, rater=rater, **where)), answer)


@pytest.mark.parametrize("name", ["vandyke", "franken"])
@pytest.mark.parametrize("modality", ["1", "2"])
def test_auc_of_tied_ratings(name, modality):
    for rater, answer in enumerate(expected(name)["reader_auc"][f"modality{modality}"], start=1):
        assert area(sheet(name, rater=str(rater), modality=modality)).value == pytest.approx(answer, abs=1e-6)
