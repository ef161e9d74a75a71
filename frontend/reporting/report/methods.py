"""The methods paragraphs, written from what the study and its models really did."""

from collections.abc import Iterator
from importlib.metadata import version

from django.utils.translation import gettext as _

from frontend.reporting.report import cases, comparison, consensus, imports, models, reading
from frontend.reporting.results.dashboard import Dashboard
from raters.analysis import late_answers, own_references
from raters.analysis.history.record import History
from raters.analysis.labels import SCORED_AGAINST
from raters.analysis.study import Analysis
from raters.models import Aid
from raters.stats import Standard


def paragraphs(dashboard: Dashboard, history: History) -> list[tuple[str, str]]:
    analysis = dashboard.analysis
    parts = [
        (
            _("Cases"),
            [*cases.sentences(history), *own_references.sentences(analysis), *_departures(dashboard)],
        ),
        (_("Reading"), [*reading.sentences(history), *late_answers.caveats(analysis)]),
        *((_("Imported reads"), list(imports.sentences(one))) for one in history.reading.imported),
        (_("Adjudication"), list(consensus.sentences(analysis))),
        (_("Models"), list(models.sentences(analysis))),
        (_("Primary comparison"), list(comparison.sentences(history))),
        (_("Statistics"), list(_statistics(analysis))),
    ]
    return [(title, " ".join(sentences)) for title, sentences in parts if sentences]


def _departures(dashboard: Dashboard) -> Iterator[str]:
    if departures := dashboard.departures:
        yield _("This report departs from the planned analysis. Its filters: %(filters)s.") % {
            "filters": "; ".join(departures)
        }


def _statistics(analysis: Analysis) -> Iterator[str]:
    study, units = analysis.study, analysis.ratings.table.units
    if not analysis.filters.sitting:
        yield _("Unless stated, each rater's first unaided read of a case is used.")
    if analysis.has_standard:
        yield str(SCORED_AGAINST[analysis.panel.standard])
        if analysis.panel.standard in (Standard.MAJORITY, Standard.DAWID_SKENE):
            yield _("A rater's own read was no part of their standard.")
        yield (
            _("“Cannot assess” counts as wrong.")
            if analysis.panel.declined_is_wrong
            else _("“Cannot assess” is left out, and also reported as wrong.")
        )
        yield _(
            "Intervals are two-sided 95%: Wilson's for proportions and F1; DeLong's for AUC, widened to "
            "Newcombe's score interval below 40 patients a class; and for D a seeded bootstrap of patients, "
            "or combined Wilson limits where errors are few. Pairs were compared on their shared cases by "
            "exact McNemar and paired DeLong tests, with Bonett and Price's intervals and Holm's correction."
        )
        if analysis.models or study.aid != Aid.NONE:
            yield _(
                "The panel was compared by the Obuchowski-Rockette method with jackknife covariances, with "
                "readers and cases random."
            )
    yield _(
        "Agreement is given as Cohen's and Fleiss' kappa, Gwet's AC and Krippendorff's alpha, the last three "
        "with Gwet's standard errors."
    )
    if len({unit.patient for unit in units}) < len(units):
        yield _(
            "Some patients gave several cases, so intervals and tests cluster by patient; McNemar's test "
            "then becomes an exact sign-flip test of each patient's net difference."
        )
    yield _("Computed with oralsite %(version)s.") % {"version": version("oralsite")}
