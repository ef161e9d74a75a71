"""The sentences of Methods on how the figures were computed. Each stands only where its method was used."""

from collections.abc import Iterator
from importlib.metadata import version

from django.utils.translation import gettext as _

from raters.analysis.baselines import baselines
from raters.analysis.comparisons import aided_panels, models_against_panel
from raters.analysis.labels import GRADED_AGAINST, SCORED_AGAINST
from raters.analysis.model_caveats import about_calls, models_tried, predicted_late
from raters.analysis.study import Analysis
from raters.stats import UNAIDED, Standard
from raters.stats.scoreboard import score_majority
from raters.stats.summary import about_scoring


def sentences(analysis: Analysis) -> Iterator[str]:
    units = analysis.ratings.table.units
    if not analysis.filters.sitting and analysis.panel.humans:
        yield (
            _("Unless stated, each rater's first unaided read of a case is used.")
            if analysis.ratings.table.baseline == UNAIDED
            else _("No read was unaided, so each rater's first aided read of a case is used.")
        )
    if analysis.has_standard and analysis.rows:
        yield from _scoring(analysis)
        yield from _comparisons(analysis)
        yield from _models(analysis)
    if len(analysis.panel.humans) > 1:
        yield _(
            "Agreement is given as Cohen's and Fleiss' kappa, Gwet's AC and Krippendorff's alpha, the last "
            "three with Gwet's standard errors, and all with limits on Fisher's z."
        )
    if len({unit.patient for unit in units}) < len(units):
        yield _(
            "Some patients gave several cases, so intervals and tests cluster by patient; McNemar's test "
            "then becomes an exact sign-flip test of each patient's net difference."
        )
    yield _("Computed with oralsite %(version)s.") % {"version": version("oralsite")}


def _scoring(analysis: Analysis) -> Iterator[str]:
    panel = analysis.panel
    yield str(SCORED_AGAINST[panel.standard])
    if panel.standard in (Standard.MAJORITY, Standard.DAWID_SKENE):
        yield _(
            "A rater's own read was no part of their standard. Where the others tied, a ruling decided, if "
            "there was one."
        )
    if panel.declined_is_wrong:
        yield _("“Cannot assess” counts as wrong.")
    elif any(one.left_out.cannot_assess for one in analysis.scores.values()):
        yield _("“Cannot assess” is left out, and also reported as wrong.")
    if (voted := score_majority(panel)) and voted.ties:
        yield _("Ties (n = %(count)d) count as half right for the raters' majority.") % {"count": voted.ties}
    yield from about_scoring(panel)
    yield _(
        "Intervals are two-sided 95%: Wilson's for proportions and F1; DeLong's for AUC, widened to hold "
        "Newcombe's score interval; and for balanced accuracy and D a seeded bootstrap of patients, or "
        "combined Wilson limits where errors are few."
    )
    if panel.compares_grades:
        yield from _grades(analysis)


def _grades(analysis: Analysis) -> Iterator[str]:
    panel = analysis.panel
    yield str(GRADED_AGAINST[panel.standard])
    yield _(
        "That is given as Cohen's kappa with quadratic weights over the whole scale, with Fleiss, Cohen and "
        "Everitt's standard error, or the jackknife's where that is larger, and limits on Fisher's z."
    )
    if sum(map(panel.gives_grades, analysis.rows)) > 1 or aided_panels(analysis):
        yield _("Differences in weighted kappa are paired, and come from a jackknife over patients.")
    if any(panel.gives_grades(row) and panel.has_scores(row) for row in analysis.models):
        yield _("A model's grade is its likeliest one on the side that it called.")
    for row in analysis.models:
        if not panel.gives_grades(row):
            yield _("“%(name)s” gave no grade of this scale, so it has no weighted kappa.") % {
                "name": panel.names[row]
            }
    if panel.declined_is_wrong:
        yield _("For weighted kappa, “cannot assess” counts as the grade that lies furthest off.")


def _comparisons(analysis: Analysis) -> Iterator[str]:
    if len(analysis.rows) > 1:
        yield _(
            "Pairs were compared on their shared cases by exact McNemar and paired DeLong tests, with Bonett "
            "and Price's intervals and Holm's correction."
        )
    contrasts = [one for each in models_against_panel(analysis).values() for one in each.values()]
    if any(one.difference.defined for one in contrasts) or aided_panels(analysis):
        yield (
            _(
                "The panel was compared by the Obuchowski-Rockette method with jackknife covariances, with "
                "readers and cases random. No interval is narrower than that for these raters alone, or "
                "than MOVER's from each side's score limits."
            )
            if len(analysis.panel.humans) > 1
            else _(
                "With one rater, a comparison holds for that rater only. Its interval is the widest of the "
                "jackknife's, MOVER's and Bonett and Price's."
            )
        )
    if len(analysis.rows) > 1 or aided_panels(analysis):
        yield _("Where an interval was widened, the panel's p-value or Holm's was raised in step with it.")
    if aided_panels(analysis):
        yield _("Each rater's first aided read of a case was paired with their latest unaided read by then.")
    if contrasts and any(map(analysis.panel.has_scores, analysis.models)):
        yield _(
            "To compare AUCs, a model's scores were cut into each rater's grades, in the shares in which "
            "that rater used them."
        )


def _models(analysis: Analysis) -> Iterator[str]:
    panel = analysis.panel
    if not analysis.models:
        return
    if any(panel.variance_factor(row, panel.calls[row] >= 0) > 1 for row in analysis.models):
        yield _(
            "Intervals on cross-validated scores include the variance between fits (Nadeau and Bengio), "
            "except those of a single proportion."
        )
    if not all(panel.folds[row].comparable for row in analysis.models):
        yield _("Where sites were tested against each other, a model's AUC compares cases within a site.")
    yield from about_calls(analysis)
    yield from predicted_late(analysis)
    yield from models_tried(analysis)
    if any(baselines(analysis).values()):
        yield _("Baselines were fitted on the same patients as their model, and called at equal costs.")
    if any(map(panel.has_probabilities, analysis.models)):
        yield _(
            "Calibration slope and intercept come from logistic regression on the logit of the score, and "
            "net benefit follows Vickers and Elkin."
        )
