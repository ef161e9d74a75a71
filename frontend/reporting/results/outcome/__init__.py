"""Whose grades foretold what became of the cases."""

from collections.abc import Iterator

from frontend.reporting.blocks import Block
from frontend.reporting.results.dashboard import Dashboard
from frontend.reporting.results.outcome import concordance, curves, flow, treatments
from frontend.reporting.results.outcome.view import OutcomeView
from raters.analysis.outcome.followed import followed


def blocks(dashboard: Dashboard) -> Iterator[Block]:
    if not (found := followed(dashboard.analysis)):
        return
    view = OutcomeView(dashboard, found)
    if found.cohort.graders:
        yield from curves.blocks(view)
    if found.cohort.graders and found.cohort.times.event.any():
        yield from concordance.blocks(view)
    yield from treatments.blocks(view)
    yield flow.block(view)
