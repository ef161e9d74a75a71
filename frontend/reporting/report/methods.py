"""The methods paragraphs, written from what the study and its models really did."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from frontend.reporting.report import (
    cases,
    comparison,
    consensus,
    imports,
    models,
    outcome,
    reading,
    statistics,
)
from frontend.reporting.results.dashboard import Dashboard
from raters.analysis import late_answers, own_references
from raters.analysis.history.record import History


def paragraphs(dashboard: Dashboard, history: History) -> list[tuple[str, str]]:
    analysis = dashboard.analysis
    parts = [
        (
            _("Cases"),
            [*cases.sentences(history), *own_references.sentences(analysis), *_departures(dashboard)],
        ),
        (_("Reading"), [*reading.sentences(history), *late_answers.caveats(analysis)]),
        *((_("Imported reads"), list(imports.sentences(analysis, one))) for one in history.reading.imported),
        (_("Adjudication"), list(consensus.sentences(analysis))),
        *models.paragraphs(outcome.with_risk_models(history)),
        (_("Primary comparison"), list(comparison.sentences(history))),
        (_("Follow-up"), list(outcome.sentences(analysis))),
        (_("Statistics"), list(statistics.sentences(analysis))),
    ]
    return [(title, " ".join(sentences)) for title, sentences in parts if sentences]


def _departures(dashboard: Dashboard) -> Iterator[str]:
    if departures := dashboard.departures:
        yield _("This report departs from the planned analysis. Its filters: %(filters)s.") % {
            "filters": "; ".join(departures)
        }
