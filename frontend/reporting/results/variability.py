"""How much raters differ: from the models' spread, from each other, and from themselves."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from classifier.metrics.proportion import Proportion
from frontend.reporting.blocks import Block, Cell, Chart, Column, column, count, figure, table
from frontend.reporting.charts.intervals import spreads, with_intervals
from frontend.reporting.charts.matrices import kappa_map
from frontend.reporting.glossary import TERMS
from frontend.reporting.numbers import Style, digits
from frontend.reporting.results.analysis import Analysis
from raters.stats import AIDED, Sitting, agreement, variability
from raters.stats.weights import Weights


def blocks(analysis: Analysis) -> Iterator[Block]:
    if analysis.has_standard and len(analysis.rows) > 1:
        yield from _spread(analysis)
    if len(analysis.rows) > 1:
        yield from _pairs(analysis)
    yield _coefficients(analysis)
    yield from _features(analysis)
    yield from _themselves(analysis)
    yield from _habits(analysis)


def _spread(analysis: Analysis) -> Iterator[Block]:
    groups = {_("Raters"): analysis.panel.humans, _("Models"): analysis.models}
    scored = {
        name: [(analysis.markers[row], analysis.scores[row].performance) for row in rows]
        for name, rows in groups.items()
        if rows
    }
    yield Chart(
        "spread",
        _("The spread of raters beside the spread of models"),
        spreads(scored),
        _("Each marker is one rater or model."),
    )
    rows = []
    for name, members in scored.items():
        for measure in variability.MEASURES:
            found = variability.spread([one for _marker, one in members], measure)
            style: Style = "fine" if measure == "d" else "percent"
            plain = [Cell(digits(one, style), value=one) for one in (found.mean, found.lowest, found.highest)]
            if found.sd.defined:
                rows.append(
                    [
                        name,
                        column(measure, "" if measure == "d" else "%").title,
                        *plain,
                        figure(found.sd, style, analysis.link()),
                    ]
                )
    if rows:
        columns = [_("Group"), _("Measure"), _("Mean"), _("Lowest"), _("Highest"), column("sd", "")]
        yield table(
            "spreads", _("Spread within each group"), columns, rows, _("Here n counts raters or models.")
        )


def _pairs(analysis: Analysis) -> Iterator[Block]:
    panel = analysis.panel
    on_calls = {
        pair: one
        for pair, one in agreement.pairs_on_calls(panel).items()
        if set(pair) <= set(analysis.scores)
    }
    spec = kappa_map(
        [panel.names[row] for row in analysis.rows],
        {(panel.names[a], panel.names[b]): one for (a, b), one in on_calls.items()},
    )
    note = _("Cohen’s kappa on positive against negative: 1 is full agreement, and 0 is chance.")
    yield Chart("kappa", _("Who agrees with whom"), spec, note, half=len(analysis.rows) <= 12)
    graded = {
        one: agreement.pairs_on_grades(panel, one) for one in _weights(analysis) if len(panel.positive) > 2
    }
    rows = [
        [analysis.who(first), analysis.who(second), figure(kappa, "decimal", link)]
        + [
            figure(found[first, second], "decimal", link) if (first, second) in found else Cell("–")
            for found in graded.values()
        ]
        for (first, second), kappa in on_calls.items()
        for link in [analysis.link(who=first, versus=second)]
    ]
    columns = [
        _("First"),
        _("Second"),
        Column(_("Positive against negative"), "cohen"),
        *map(_weights_column, graded),
    ]
    yield table("kappas", _("Cohen’s kappa for each pair"), columns, rows, folded=True)


def _coefficients(analysis: Analysis) -> Block:
    names = {
        "percent_agreement": _("Raw agreement"),
        "fleiss_kappa": _("Fleiss’ kappa"),
        "fleiss_kappa_linear": _("Fleiss’ kappa, linear weights"),
        "fleiss_kappa_quadratic": _("Fleiss’ kappa, quadratic weights"),
        "gwet_ac1": _("Gwet’s AC1"),
        "gwet_ac2_linear": _("Gwet’s AC2, linear weights"),
        "gwet_ac2_quadratic": _("Gwet’s AC2, quadratic weights"),
        "krippendorff_alpha_nominal": _("Krippendorff’s alpha, nominal"),
        "krippendorff_alpha_ordinal": _("Krippendorff’s alpha, ordinal"),
        "krippendorff_alpha_interval": _("Krippendorff’s alpha, interval"),
    }
    found = {_("Positive against negative"): agreement.on_calls(analysis.panel)}
    if len(analysis.panel.positive) > 2:
        found = {_("On all grades"): agreement.on_grades(analysis.panel), **found}
    rows = [
        [
            names[key],
            *(
                figure(each[key], "decimal", analysis.link()) if key in each else "–"
                for each in found.values()
            ),
        ]
        for key in next(iter(found.values()))
    ]
    note = _("Among the human raters only. Agreement does not say who is right.")
    return table(
        "agreement",
        _("The panel’s agreement"),
        [Column(_("Coefficient"), "coefficients"), *found],
        rows,
        note,
        half=len(analysis.rows) <= 12,
    )


def _features(analysis: Analysis) -> Iterator[Block]:
    panel, names, rows = analysis.panel, ["percent_agreement", "fleiss_kappa", "gwet_ac1"], []
    for place, feature in enumerate(analysis.study.checklist):
        ticks, link = agreement.feature_ticks(panel, place), analysis.link(feature=place)
        reads = (ticks >= 0).sum(axis=0)
        seen = Proportion((ticks == 1).sum(axis=0)[reads > 0] / reads[reads > 0], panel.clusters(reads > 0))
        found = agreement.among(panel, ticks, 2, names).values()
        rows.append(
            [
                feature,
                figure(seen.estimate(if_empty=_("Nothing was assessed.")), link=link),
                *(figure(one, "decimal", link) for one in found),
            ]
        )
    if rows:
        columns = [
            _("Feature"),
            _("Ticked, %"),
            _("Raw agreement"),
            column("kappa", ""),
            Column(_("Gwet’s AC1"), "coefficients"),
        ]
        yield table(
            "features",
            _("Agreement on each feature"),
            columns,
            rows,
            _("For a rare feature kappa is low even when raters mostly agree; AC1 is not."),
        )


def _themselves(analysis: Analysis) -> Iterator[Block]:
    rows, weights = [], _weights(analysis)
    for one in agreement.with_themselves(analysis.ratings.table):
        row, (first, second) = analysis.panel.names.index(one.rater), (one.first, one.second)
        if (
            first.condition == second.condition
            and not first.repeat
            and (not second.repeat or first.round == second.round)
        ):
            kappas = [figure(one.kappa[each], "decimal", analysis.link(who=row)) for each in weights]
            rows.append([analysis.who(row), _sitting(first), _sitting(second), *kappas])
    if rows:
        columns = [_("Rater"), _("First"), _("Again"), *map(_weights_column, weights)]
        yield table(
            "self", _("Each rater against themself"), columns, rows, _("Cohen’s kappa on all grades.")
        )


def _habits(analysis: Analysis) -> Iterator[Block]:
    panel, humans = analysis.panel, analysis.panel.humans
    leanings = [(analysis.markers[row], variability.leaning(panel, row)) for row in humans]
    times = [(analysis.markers[row], variability.reading_time(panel, row)) for row in humans]
    leaning, time = str(TERMS["leaning"][0]), _("Median seconds for a case")
    if spec := with_intervals(leanings, leaning, "decimal"):
        yield Chart(
            "leaning",
            _("Who over-grades, and who under-grades"),
            spec,
            _("Right of the line, a rater grades higher than the others."),
            half=True,
        )
    if spec := with_intervals(times, time, "plain"):
        yield Chart(
            "time",
            _("Reading time"),
            spec,
            _("While the case was on screen. A pause counts for a minute at most."),
            half=True,
        )
    rows = [
        [
            analysis.who(row),
            count(int((panel.grades[row] != -1).sum()), link),
            figure(lean, "decimal", link),
            figure(seconds, "plain", link),
        ]
        for row, (_marker, lean), (_same, seconds) in zip(humans, leanings, times, strict=True)
        for link in [analysis.link(who=row)]
    ]
    if rows:
        yield table(
            "habits",
            _("Each rater’s habits"),
            [_("Rater"), _("Reads"), column("leaning", ""), time],
            rows,
            folded=True,
        )


def _weights(analysis: Analysis) -> list[Weights]:
    return list(Weights) if len(analysis.panel.positive) > 2 else [Weights.UNWEIGHTED]


def _weights_column(weights: Weights) -> Column:
    titles = {
        Weights.UNWEIGHTED: _("Unweighted"),
        Weights.LINEAR: _("Linear weights"),
        Weights.QUADRATIC: _("Quadratic weights"),
    }
    return Column(titles[weights], "cohen")


def _sitting(sitting: Sitting) -> str:
    marks = [_("hidden repeat")] * sitting.repeat + [_("aided")] * (sitting.condition == AIDED)
    return ", ".join([_("Round %(number)d") % {"number": sitting.round or 1}, *marks])
