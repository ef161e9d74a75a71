"""Every statistic of a ratings table as one JSON document. Shares are fractions."""

from dataclasses import asdict
from itertools import combinations
from typing import Any

from classifier.metrics import Estimate
from classifier.metrics.curves import brier_score
from oralsite.translation import gettext as _
from raters.stats import agreement, jackknife, variability
from raters.stats.consensus import dawid_skene
from raters.stats.multi_reader import (
    FEWEST_READERS,
    Contrast,
    analyse,
    between_conditions,
    model_against_panel,
)
from raters.stats.pairs import compare_pairs
from raters.stats.panel import Panel
from raters.stats.scoreboard import Scored, score, score_majority
from raters.stats.table import RatingsTable
from raters.stats.weights import Weights

Document = dict[str, Any]
MOST_FOR_ALL_PAIRS = 40


def summarise(table: RatingsTable, panel: Panel) -> Document:
    scores = {row: score(panel, row) for row in panel.everyone}
    voted = score_majority(panel)
    groups = {"raters": panel.humans, "models": panel.models}
    return {
        "scale": list(table.scale),
        "positive": [grade for grade in table.scale if grade in table.positive],
        "cases": len(table.units),
        "patients": len({unit.patient for unit in table.units}),
        "standard": panel.standard,
        "warnings": warnings(panel),
        "agreement": _each(agreement.on_grades(panel)),
        "agreement_on_calls": _each(agreement.on_calls(panel)),
        "raters": {panel.names[row]: _scored(one) | _own(panel, row) for row, one in scores.items()},
        "majority": voted and _scored(voted),
        "spread": {
            title: {
                measure: _spread(variability.spread([scores[row].performance for row in rows], measure))
                for measure in variability.MEASURES
            }
            for title, rows in groups.items()
        },
        "pairs": _pairs(panel) if len(panel.everyone) <= MOST_FOR_ALL_PAIRS else [],
        "with_themselves": [
            {"rater": one.rater, "first": one.first._asdict(), "second": one.second._asdict()}
            | {"cohen_kappa": _each(one.kappa)}
            for one in agreement.with_themselves(table)
        ],
        "model_less_raters": {
            panel.names[row]: {
                one: _contrast(model_against_panel(panel, row, one)) for one in jackknife.MEASURES
            }
            for row in panel.models
        },
        **_conditions(table, panel),
        "dawid_skene": _dawid_skene(panel),
    }


def warnings(panel: Panel) -> list[str]:
    found = []
    if missing := int((panel.grades[panel.humans] == -1).sum()):
        found.append(
            _("Reads missing: %(count)d. Each figure uses the reads that there are.") % {"count": missing}
        )
    if 0 < len(panel.humans) < FEWEST_READERS:
        found.append(
            _("With fewer than %(count)d raters, little can be said about raters in general.")
            % {"count": FEWEST_READERS}
        )
    return found + unpaired(panel)


def unpaired(panel: Panel) -> list[str]:
    too_many = len(panel.everyone) > MOST_FOR_ALL_PAIRS
    return [
        _("Pairs are left out with more than %(limit)d raters and models.") % {"limit": MOST_FOR_ALL_PAIRS}
    ] * too_many


def _each(estimates: dict[Any, Estimate]) -> Document:
    return {str(name): one.as_json() for name, one in estimates.items()}


def _scored(scored: Scored) -> Document:
    return scored.performance.as_json() | {"left_out": asdict(scored.left_out)}


def _own(panel: Panel, row: int) -> Document:
    if panel.human[row]:
        return {"kind": "human"} | _each(
            {"leaning": variability.leaning(panel, row)} if panel.ordered else {}
        )
    if not panel.has_probabilities(row):
        return {"kind": "model"}
    truth = panel.truth(row)
    both = (truth >= 0) & (panel.calls[row] >= 0)
    brier = brier_score(truth[both] == 1, panel.scores[row][both], panel.clusters(both))
    return {"kind": "model", "brier": brier.as_json()}


def _spread(found: variability.Spread) -> Document:
    return vars(found) | {"sd": found.sd.as_json()}


def _contrast(found: Contrast) -> Document:
    return vars(found) | _each({"first": found.first, "second": found.second, "difference": found.difference})


def _pairs(panel: Panel) -> list[Document]:
    kappas = {weights: agreement.pairs_on_grades(panel, weights) for weights in Weights}
    on_calls = agreement.pairs_on_calls(panel)
    return [
        {
            "first": panel.names[pair.first],
            "second": panel.names[pair.second],
            "cohen_kappa": _each({weights: found[key] for weights, found in kappas.items() if key in found}),
            "cohen_kappa_on_calls": on_calls[key].as_json(),
            "left_out": asdict(pair.left_out),
        }
        | {
            measure: one.estimate.as_json() | {"p": one.p, "p_holm": one.holm}
            for measure, one in pair.differences.items()
        }
        for pair in compare_pairs(panel, list(combinations(panel.everyone, 2)))
        for key in [(pair.first, pair.second)]
    ]


def _conditions(table: RatingsTable, like: Panel) -> Document:
    panels = [
        [table.panel(one, like.standard, declined_is_wrong=like.declined_is_wrong) for one in two]
        for two in table.contrasts()
    ]
    contrasts = [
        {"first": other.condition, "second": baseline.condition}
        | {one: _contrast(between_conditions(after, before, one)) for one in jackknife.MEASURES}
        | {"fleiss_kappa": agreement.change_in_agreement(after, before)[2].as_json()}
        for (other, baseline), (after, before) in zip(table.contrasts(), panels, strict=True)
    ]
    together = {}
    for measure in jackknife.MEASURES if len(panels) > 1 else ():
        analysis = analyse([*((after, None) for after, _ in panels), (panels[0][1], None)], measure)[0]
        together[measure] = analysis and analysis.p_of_any_difference()
    return {"conditions": contrasts, "p_of_any_difference_between_conditions": together}


def _dawid_skene(panel: Panel) -> Document | None:
    """The fitted model's parameters, which have no intervals. It takes three raters to identify them."""
    calls = panel.calls[panel.humans]
    if len(calls) < 3 or not ((calls == 0).any() and (calls == 1).any()):
        return None
    fitted = dawid_skene(calls, 2)
    return {
        "prevalence": float(fitted.prevalence[1]),
        "log_likelihood": fitted.log_likelihood,
        "raters": {
            panel.names[row]: {"sensitivity": float(errors[1, 1]), "specificity": float(errors[0, 0])}
            for row, errors in zip(panel.humans, fitted.errors, strict=True)
        },
    }
