"""What a combination achieved on one cohort: a sentence, and the blocks that bear it out."""

from collections.abc import Iterator

import numpy as np
from django.utils.translation import gettext as _

from annotations.models import Treatment
from annotations.models.records import Sex
from classifier.metrics.net_benefit import THRESHOLDS
from classifier.metrics.simultaneous import simultaneous
from classifier.services.combining.coefficients import terms_in
from classifier.services.combining.figures import Figures
from classifier.services.evaluation.best_of import best_of
from frontend.reporting.blocks import Block, Cell, Chart, Column, column, count, figure, table
from frontend.reporting.charts.curves import calibration, decision_curves
from frontend.reporting.charts.ratios import beside_line
from frontend.reporting.glossary import TERMS
from frontend.reporting.markers import Marker, model_marker, plain_marker, rater_marker
from frontend.reporting.numbers import digits, limits
from raters.analysis.headline import Headline

CHANCE = 0.5
TABLED_THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5)


def finding(figures: Figures) -> Headline:
    whole = figures.rank()
    if not whole.defined:
        return Headline(_("These cases cannot tell how good the model is."), _(whole.why))
    said = {
        "value": digits(whole.value, "decimal"),
        "limits": limits(whole, "decimal"),
        "n": whole.n,
        "positive": figures.combination.side(True),
    }
    sentence = (
        _("The model ranks the risk of %(n)d held-out cases with a C of %(value)s (%(limits)s).")
        if figures.risk
        else _(
            "The model tells positive from negative in %(n)d held-out cases with an AUC of %(value)s "
            "(%(limits)s)."
        )
    )
    detail = [] if whole.numbers[1] > CHANCE else [_("That is not clearly better than guessing.")]
    detail += _against_best_part(figures)
    if (tried := best_of(figures.cohort).tried) > 1:
        detail.append(
            _(
                "%(tried)d models were tried on these patients. If you picked this one for its result, "
                "report %(limits)s."
            )
            % {"tried": tried, "limits": limits(simultaneous(whole, tried, (0, 1)), "decimal")}
        )
    return Headline(sentence % said, " ".join(detail))


def _against_best_part(figures: Figures) -> Iterator[str]:
    if not (best := figures.best_part) or not (lead := best.where_present.lead).defined:
        return
    _value, low, high = lead.numbers
    if low > 0:
        said = _("It beats its best part, “%(name)s” (%(alone)s), by %(lead)s (%(limits)s).")
    elif high < 0:
        said = _(
            "Its best part alone, “%(name)s” (%(alone)s), does better: the difference is %(lead)s "
            "(%(limits)s)."
        )
    else:
        said = _(
            "It is not clear that it beats its best part, “%(name)s” (%(alone)s): the difference is %(lead)s "
            "(%(limits)s)."
        )
    numbers = {"alone": digits(best.where_present.alone.value, "decimal"), "lead": digits(lead.value, "fine")}
    yield said % (numbers | {"name": best.part, "limits": limits(lead, "fine")})
    if best.lacking:
        yield _("That is on the %(n)d cases that have that part, where the whole has %(whole)s.") % {
            "n": lead.n,
            "whole": digits(best.where_present.whole.value, "decimal"),
        }


def blocks(figures: Figures, link: str = "") -> list[Block]:
    """`link` starts the address of the list of its cases."""
    if not figures.calls:
        return list(_ratios(figures))
    return [
        *_parts(figures, link),
        *_ratios(figures),
        *_calls(figures, link),
        *_usefulness(figures),
        *_groups(figures),
    ]


def _measure(figures: Figures) -> Column:
    return column("c_index" if figures.risk else "auc", "")


def _parts(figures: Figures, link: str) -> Iterator[Block]:
    measure, whole, every = _measure(figures), _("All parts together"), link and f"{link}show=all"
    alone = [(one.part.label, one.rank) for one in figures.parts] if len(figures.parts) > 1 else []
    if spec := beside_line([(whole, figures.rank()), *alone], measure.title, CHANCE, lead=1):
        note = _(
            "On the same held-out cases. The dashed line is guessing. A part that tells nothing can fall on "
            "either side of it."
        )
        yield Chart("parts", _("The model, and each part alone"), spec, note, half=True)
    rows = [[Cell(whole), figure(figures.rank(), "fine", every), "", ""]]
    rows += [
        [
            one.part.label,
            figure(one.rank, "fine", every),
            figure(one.adds, "fine") if one.adds else "",
            count(one.lacking),
        ]
        for one in figures.parts
    ]
    columns = [_("Part"), measure, column("adds", ""), _("Cases that lack it")]
    note = _(
        "Cases are ranked within each fold. Those that lack a part tie in it, which lowers its figure alone."
    )
    yield table("adds", _("Each part alone, and what it adds"), columns, rows, note, half=True)
    rows = [
        [one.part.label, *(figure(each, "fine") for each in vars(one.where_present).values())]
        for one in figures.parts
        if one.lacking
    ]
    if rows:
        title = _("%(measure)s on the cases that have a part") % {"measure": measure.title}
        yield table("present", title, [_("Part"), _("Alone"), whole, _("Difference")], rows)


def _ratios(figures: Figures) -> Iterator[Block]:
    terms, ratio = terms_in(figures.combination), column("hazard_ratio" if figures.risk else "odds_ratio", "")
    named = [(f"{one.part.label}: {one.level}" if one.level else one.part.label, one.ratio) for one in terms]
    note = _(
        "Of the final model, fitted on all its development cases. The penalty draws each ratio a little "
        "towards 1."
    )
    if any(one.death_coefficient for one in terms):
        note = f"{note} {_('They are cause-specific: for the event among the living.')}"
    if spec := beside_line(named, ratio.title, 1, log=True):
        yield Chart(
            "ratio-chart",
            _("The weight of each term"),
            spec,
            _("The table says what each is compared with."),
            half=True,
        )
    rows = [[one.part.label, one.step, figure(one.ratio, "decimal")] for one in terms]
    title = _("Hazard ratios") if figures.risk else _("Odds ratios")
    yield table("ratios", title, [_("Part"), _("Step"), ratio], rows, note, half=True)


def _calls(figures: Figures, link: str) -> Iterator[Block]:
    cohort = figures.cohort
    found, everyone = cohort.headline.model, np.ones(len(figures.calls), dtype=bool)
    lists = {"sensitivity": "truth=positive", "specificity": "truth=negative"}
    names = ("sensitivity", "specificity", "balanced_accuracy", "ppv", "npv")
    cells = [figure(getattr(found, one), link=link and link + lists.get(one, "show=all")) for one in names]
    columns = [*map(column, names), column("auc", "")]
    said = {
        "threshold": cohort.point.threshold,
        "share": digits(figures.share_positive(everyone).value),
        "positive": figures.combination.side(True),
    }
    note = (
        _(
            "A risk of %(threshold).3g or more is positive. The figures allow for censoring, and are for an "
            "observed risk of %(share)s%%. A patient who died without the event counts as negative."
        )
        if figures.risk
        else _(
            "A score of %(threshold).3g or more is positive. The figures are for %(share)s%% of positives."
        )
    )
    title = _("Calling “%(positive)s”") % said
    yield table("calls", title, columns, [[*cells, figure(found.auc, "decimal")]], note % said)


def _usefulness(figures: Figures) -> Iterator[Block]:
    whole = model_marker(_("All parts together"), 0)
    if bins := figures.calibration_bins():
        note = _(
            "Cases in groups by their score. On the dashed line, a score of 20% comes true in 20% of cases."
        )
        yield Chart(
            "calibration", _("Calibration"), calibration({whole.name: bins}, [whole]), note, half=True
        )
    measured = [[TERMS[name][0], figure(one, "decimal")] for name, one in figures.calibration().items()]
    meanings = " ".join(f"{TERMS[name][0]}: {TERMS[name][1]}" for name in figures.calibration())
    yield table(
        "calibrated", _("Calibration in numbers"), [_("Measure"), _("Result")], measured, meanings, half=True
    )
    lines: list[tuple[Marker, np.ndarray]] = [(whole, figures.scores)]
    if best := figures.best_part:
        lines.append((rater_marker(_("Best part: %(name)s") % {"name": best.part}, 1), best.scores))
    lines.append((plain_marker(_("Call all positive")), np.ones(len(figures.scores))))
    curves = [(marker, figures.decision_curve(scores, THRESHOLDS)) for marker, scores in lines]
    if spec := decision_curves(curves):
        note = _(
            "The threshold is the chance from which you would act. The highest line there does most good, "
            "and "
            "acting on nobody scores 0."
        )
        yield Chart("decision", _("Decision curve"), spec, note)
    titles = [
        Column(_("At %(percent)d%%") % {"percent": round(100 * one)}, "net_benefit")
        for one in TABLED_THRESHOLDS
    ]
    rows = [
        [Cell(one.name, marker=one), *(figure(curve[at]) for at in TABLED_THRESHOLDS)]
        for one, curve in curves
    ]
    yield table(
        "benefit", _("Net benefit in 100 cases, by threshold"), [_("Model"), *titles], rows, folded=True
    )


def _groups(figures: Figures) -> Iterator[Block]:
    unknown, sexes, treatments = _("Not recorded"), dict(Sex.choices), dict(Treatment.choices)
    splits = {
        _("Site"): [row.site.name for row in figures.rows],
        _("Sex"): [str(sexes.get(row.sex, unknown)) for row in figures.rows],
        _("Treatment"): [str(treatments.get(row.treatment, unknown)) for row in figures.rows],
    }
    rows = [
        [
            f"{title}: {name}",
            count(int(among.sum())),
            count(int(figures.events[among].sum())),
            figure(figures.share_positive(among)),
            Cell(digits(mean), value=mean),
            figure(figures.rank(among=among), "decimal"),
        ]
        for title, names in splits.items()
        if len(set(names)) > 1
        for name in sorted(set(names))
        for among in [np.array(names) == name]
        for mean in [float(figures.scores[among].mean())]
    ]
    if rows:
        events = _("Events") if figures.risk else _("Positive")
        columns = [_("Group"), _("Cases"), events, _("Observed, %"), _("Predicted, %"), _measure(figures)]
        yield table("groups", _("By group"), columns, rows)
