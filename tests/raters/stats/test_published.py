"""Every statistic against R's answers, from the sheets as `oralsite stats` reads them."""

from types import SimpleNamespace

import numpy as np
import pytest

from classifier.metrics import Estimate
from classifier.metrics.agreement.cohen import cohen_kappa
from classifier.metrics.agreement.weights import Weights
from classifier.metrics.clusters import Clusters
from raters.stats import Sitting, agreement
from raters.stats.consensus import dawid_skene
from raters.stats.mcnemar import mcnemar
from raters.stats.multi_reader import Verdict, analyse, between_conditions, model_against_panel
from raters.stats.pairs import compare_pairs
from raters.stats.scoreboard import score
from raters.stats.variability import spread
from tests.classifier.metrics.published import assert_holds, assert_meets, assert_same_error, expected, sheet
from tests.raters.stats.tables import published

PANELS = [
    "holmquist",
    "holmquist_incomplete",
    "fleiss1971",
    "krippendorff",
    "anaesthetists",
    "mitotic_figures",
]


def close(value):
    return pytest.approx(value, abs=1e-6)


def rows_of(panel, pair):
    return tuple(panel.names.index(name) for name in pair.split("-"))


def assert_coefficients(found, answers):
    answers = answers | {"percent_agreement": answers["percent_agreement_pairwise"]}
    held = found.keys() & answers.keys()
    assert len(held) >= 4
    for name in held:
        assert found[name].value == close(answers[name]["value"]), name
        if error := answers[name].get("se") or answers[name].get("se_irrCAC"):
            assert found[name].se == close(error), name


@pytest.mark.parametrize("name", PANELS)
def test_the_panels_coefficients(name):
    assert_coefficients(agreement.on_grades(published(name).panel()), expected(name))


def test_coefficients_on_positive_against_negative():
    panel, answers = published("holmquist", "345").panel(), expected("holmquist_binary_ge3")
    assert_coefficients(agreement.on_calls(panel), answers)
    for pair, answer in answers["cohen_kappa_unweighted"].items():
        assert_same_error(agreement.pairs_on_calls(panel)[rows_of(panel, pair)], answer)


@pytest.mark.parametrize("weights", Weights)
def test_cohens_kappa_for_each_pair_and_for_a_rater_with_themself(weights):
    panel = published("holmquist").panel()
    found = agreement.pairs_on_grades(panel, weights)
    for pair, answer in expected("holmquist")[f"cohen_kappa_{weights}"].items():
        assert_same_error(found[rows_of(panel, pair)], answer)

    again = list(agreement.with_themselves(published("anaesthetists")))
    answers = expected("anaesthetists")["intra_rater_1"][f"cohen_kappa_{weights}"]
    assert [f"{one.first.condition}-{one.second.condition}" for one in again] == list(answers)
    for one, answer in zip(again, answers.values(), strict=True):
        assert_same_error(one.kappa[weights], answer)


@pytest.mark.parametrize("weights", [Weights.LINEAR, Weights.QUADRATIC])
def test_a_grade_that_nobody_gave_keeps_its_place_in_the_weights(weights):
    grades = published("holmquist").panel().grades[:2]
    first, second = grades[:, (grades != 3).all(axis=0)]
    answer = expected("holmquist")["cohen_A_B_without_slides_either_graded_4"][weights]
    assert_same_error(cohen_kappa(first, second, weights.matrix(5), np.arange(len(first))), answer)


def test_dawid_skene():
    fitted = dawid_skene(published("holmquist", "345").panel().calls, 2)
    answer = expected("holmquist_binary_ge3")["dawid_skene"]
    found = [fitted.log_likelihood, fitted.prevalence[1], *fitted.errors[:, 1, 1], *fitted.errors[:, 0, 0]]
    wanted = [answer["log_likelihood"], answer["prevalence"], *answer["sensitivity"], *answer["specificity"]]
    assert found == pytest.approx(wanted, abs=1e-3)


def test_sensitivity_specificity_and_mcnemar_of_five_pathologists():
    panel, answers = published("mitotic_figures").panel(), expected("mitotic_figures")
    for measure in ("sensitivity", "specificity"):
        for rater, answer in answers[measure].items():
            found = score(panel, panel.names.index(rater)).performance
            assert_meets(getattr(found, measure), answer, "wilson95")
    for pair, answer in answers["mcnemar_correctness"].items():
        [found] = compare_pairs(panel, [rows_of(panel, pair)])
        assert found.differences["accuracy"].p == close(answer["p_exact"])


def test_mcnemar_on_counts():
    edges = [one for name, one in expected("edge_cases").items() if name.startswith("mcnemar")]
    for answer in [*edges, *expected("holmquist_binary_ge3")["mcnemar"].values()]:
        gains = np.repeat([1.0, -1, 0], [answer["b"], answer["c"], 4])
        assert mcnemar(gains, Clusters.of(range(len(gains)))) == close(answer["p_exact"])


@pytest.mark.parametrize("name", ["asah", "cad_vs_radiologists"])
def test_delong_alone_and_paired(name):
    panel = published(name).panel()
    for rater, answer in expected(name)["auc_delong"].items():
        assert_holds(score(panel, panel.names.index(rater)).performance.auc, answer)
    for pair, answer in expected(name)["delong_paired"].items():
        found = compare_pairs(panel, [rows_of(panel, pair)])[0].differences["auc"]
        assert_meets(found.estimate, answer | {"value": answer["difference"]})
        assert found.p == close(answer["p"])


@pytest.mark.parametrize("name", ["vandyke", "franken"])
@pytest.mark.parametrize(
    ("measure", "statistic"),
    [
        ("auc", "or_jackknife"),
        ("sensitivity", "or_sensitivity_rating_ge3"),
        ("specificity", "or_specificity_rating_ge3"),
    ],
)
def test_obuchowski_rockette_between_two_conditions(name, measure, statistic):
    table, answer = published(name, "345"), expected(name)[statistic]
    found = between_conditions(*(table.panel(Sitting(condition=one)) for one in "12"), measure)
    assert_holds(found.difference, answer | {"value": answer["difference"]})
    usual = analyse([(table.panel(Sitting(condition=one)), None) for one in "12"], measure).difference(0, 1)
    assert (usual.p, found.df, *usual.limits) == close((answer["p"], answer["df2"], *answer["ci95"]))
    assert (found.p < 0.05) == (found.verdict is not Verdict.CANNOT_TELL)
    for place, side in enumerate((found.first, found.second)):
        mean, error, limits = (answer[f"modality_{part}"][place] for part in ("means", "se", "ci95"))
        assert_holds(side, {"value": mean, "se": error, "ci95": limits})


def test_obuchowski_rockette_among_five_conditions():
    table, answer = published("mitotic_figures"), expected("mitotic_figures")["or_jackknife_5_modalities"]
    conditions = sorted(table.conditions)
    analysis = analyse([(table.panel(Sitting(condition=one)), None) for one in conditions], "auc")
    assert analysis.p_of_any_difference() == close(answer["p"])
    for pair, limits in zip(answer["comparison"], answer["ci95"], strict=True):
        assert analysis.difference(*map(conditions.index, pair.split(" - "))).limits == close(tuple(limits))


def test_a_model_against_nine_radiologists():
    panel, answers = published("cad_vs_radiologists", models=["CAD"]).panel(), expected("cad_vs_radiologists")
    found, answer = model_against_panel(panel, panel.models[0], "auc"), answers["readers_minus_model"]
    assert_meets(
        found.difference, {"value": -answer["difference"], "ci95": [-one for one in answer["ci95"][::-1]]}
    )
    assert (found.p, found.df) == pytest.approx((answer["p"], answer["df"]), rel=1e-6)
    assert_meets(found.second, answers["mean_reader_auc"])


@pytest.mark.parametrize(("prefix", "group"), [("evaluator", "evaluator_accuracy"), ("mlp", "mlp_accuracy")])
def test_the_histology_papers_spreads(prefix, group):
    shares = [
        (int(row["tp"]) + int(row["tn"])) / 31
        for row in sheet("histology_table8")
        if row["rater"].startswith(prefix)
    ]
    found = spread([SimpleNamespace(accuracy=Estimate(one, 0, 1, 31)) for one in shares], "accuracy")
    answer = expected("histology_paper")[group]
    assert (found.mean, found.sd.value) == close((answer["mean"], answer["sample_sd"]))
    assert f"{found.sd.value:.4f}" == answer["printed_sd"]
