"""A model against the panel, and the panel with help against without."""

from functools import partial

from raters.stats import AIDED, Sitting, Standard
from raters.stats.multi_reader import Verdict, between_conditions, model_against_panel
from raters.stats.pairs import compare_pairs
from raters.stats.scoreboard import score
from tests.simulations.panels import Design
from tests.simulations.situations import Situation, Target, covers


def judged(contrast, what, gap, worse=Target.FALSE_WORSE):
    """A model that is truly worse by the margin must not pass for no worse."""
    found = {(what, Target.COVERS): covers(contrast.difference, gap)}
    if gap == 0:
        found[what, Target.FALSE_BETTER] = contrast.verdict is Verdict.BETTER
        found[what, worse] = contrast.verdict is Verdict.WORSE
    elif gap < 0:
        found[what, Target.FALSE_NO_WORSE] = contrast.is_non_inferior(-gap)
    if abs(gap) >= 0.15:
        found[what, Target.FOUND] = contrast.verdict is (Verdict.BETTER if gap > 0 else Verdict.WORSE)
    return found


def against_panel(design, measures, rng):
    panel, found = design.table(rng).panel(), {}
    worse = Target.KNOWN_LIMIT if design.probit_sd else Target.FALSE_WORSE
    for measure in measures:
        contrast = model_against_panel(panel, 0, measure)
        found |= judged(contrast, measure, round(design.model - design.rater, 6), worse)
        if measure == "accuracy" and not design.leaning_sd:
            found["raters' mean", Target.COVERS] = covers(contrast.second, design.rater)
    return found


def against_one(design, rng):
    [pair] = compare_pairs(design.table(rng).panel(), [(0, 1)])
    area = pair.differences["auc"].estimate
    found = {(name, Target.COVERS): covers(one.estimate, 0) for name, one in pair.differences.items()}
    return found | {("auc", Target.FALSE_BETTER): (area.low or 0) > 0}


def aided(design, gain, measure, rng):
    table = design.table(rng, aided_gain=gain)
    return judged(
        between_conditions(table.panel(Sitting(condition=AIDED)), table.panel(), measure), measure, gain
    )


def against_the_others(design, rng):
    """In place of a reference that the raters made themselves."""
    return judged(
        model_against_panel(design.table(rng).panel(standard=Standard.MAJORITY), 0, "accuracy"), "accuracy", 0
    )


def best_of_all(design, rng):
    panel = design.table(rng).panel()
    best = max(panel.models, key=lambda row: score(panel, row).performance.accuracy.value)
    own = score(panel, best).performance.balanced_accuracy
    found = judged(model_against_panel(panel, best, "accuracy"), "accuracy", design.model - design.rater)
    return found | {("its own balanced accuracy", Target.COVERS): covers(own, design.model)}


def panel_of(title, design, *measures):
    return Situation(title, partial(against_panel, design, measures or ["accuracy"]))


SITUATIONS = [
    panel_of("Scores against 2 grades, 120 cases", Design(120, 0.8, 0.8), "auc"),
    panel_of("Scores against 3 grades, 60 cases", Design(60, 0.85, 0.85, grades=3), "auc"),
    panel_of("Scores against 5 grades, 40 cases, AUC 0.98", Design(40, 0.93, 0.93, grades=5), "auc"),
    panel_of(
        "Scores against 2 grades, raters who lean, 200 cases, 25% positive",
        Design(200, 0.8, 0.8, leaning_sd=0.6, prevalence=0.25),
        "auc",
    ),
    Situation(
        "Scores against one rater's 2 grades, 40 cases", partial(against_one, Design(40, 0.85, 0.85, 1))
    ),
    panel_of(
        "Near the ceiling: 60 cases, 0.90 against 0.95",
        Design(60, 0.9, 0.95),
        *("sensitivity", "accuracy", "balanced_accuracy"),
    ),
    panel_of("Near the ceiling: 60 cases, 0.85 against 0.95", Design(60, 0.85, 0.95), "sensitivity"),
    panel_of(
        "Near the ceiling: 80 cases, 20% positive, 0.92 against 0.97",
        Design(80, 0.92, 0.97, prevalence=0.2),
        *("sensitivity", "balanced_accuracy", "auc"),
    ),
    Situation(
        "Near the ceiling: help that costs 5 points, 60 cases",
        partial(aided, Design(60, 0.9, 0.95, models=0), -0.05, "sensitivity"),
    ),
    panel_of("Two equal raters, 60 cases", Design(60, 0.8, 0.8, raters=2)),
    panel_of("Two unequal raters, 200 cases", Design(200, 0.8, 0.8, raters=2, rater_sd=0.08)),
    panel_of("Three unequal raters, 200 cases", Design(200, 0.8, 0.8, raters=3, rater_sd=0.08)),
    panel_of("Four unequal raters, 200 cases", Design(200, 0.8, 0.8, raters=4, rater_sd=0.08)),
    panel_of("Five unequal raters, 120 cases", Design(120, 0.8, 0.8, rater_sd=0.08), "accuracy", "auc"),
    panel_of("Five unequal raters, 400 cases", Design(400, 0.8, 0.8, rater_sd=0.08)),
    panel_of(
        "Five unequal raters, 3 for each of 100 cases", Design(100, 0.8, 0.8, rater_sd=0.05, raters_each=3)
    ),
    panel_of("Five unequal raters, 30 patients × 4", Design(30, 0.75, 0.85, rater_sd=0.05, units_each=4)),
    Situation(
        "Five unequal raters, useless help",
        partial(aided, Design(80, 0.8, 0.8, rater_sd=0.08), 0, "accuracy"),
    ),
    panel_of("Skewed raters, three around 0.93, 300 cases", Design(300, 0.93, 0.93, raters=3, probit_sd=0.5)),
    panel_of("Skewed raters, five around 0.90, 120 cases", Design(120, 0.9, 0.9, probit_sd=0.5)),
    panel_of("Skewed raters, five around 0.88, 400 cases", Design(400, 0.88, 0.88, probit_sd=0.4)),
    panel_of("One rater with 3 reads among 100", Design(100, 0.8, 0.8, reads=(3,))),
    Situation(
        "Against the consensus of the other raters, 100 cases",
        partial(against_the_others, Design(100, 0.8, 0.8)),
    ),
    Situation(
        "The best of ten equal models, 60 cases", partial(best_of_all, Design(60, 0.8, 0.8, models=10))
    ),
    panel_of(
        "A true gap: 0.90 against 0.75, 120 cases", Design(120, 0.9, 0.75, rater_sd=0.05), "accuracy", "auc"
    ),
    panel_of("A true gap: 0.85 against 0.70, 120 cases", Design(120, 0.85, 0.7, rater_sd=0.05)),
    panel_of("A true gap: 0.75 against 0.90, 120 cases", Design(120, 0.75, 0.9, rater_sd=0.05)),
]
