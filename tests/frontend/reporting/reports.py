"""A report's words and tables, without drawing its charts."""

from frontend.reporting.report import facts, models
from frontend.reporting.report.methods import paragraphs
from frontend.reporting.results.dashboard import Dashboard
from raters.analysis.caveats import caveats
from raters.analysis.filters import Filters
from raters.analysis.headline import headline
from raters.analysis.history.record import History
from raters.analysis.study import Analysis


class Report:
    def __init__(self, study, viewer=None, **filters):
        study.refresh_from_db()
        analysis = Analysis(study, Filters(**filters), viewer)
        dashboard, history = Dashboard(analysis), History(analysis)
        self.paragraphs = paragraphs(dashboard, history)
        self.methods = " ".join(text for _title, text in self.paragraphs)
        self.caveats, self.headline = " ".join(caveats(analysis)), headline(analysis)
        tables = [facts.flow(analysis), facts.cohort(history), facts.reads(dashboard, history)]
        tables += [facts.guidelines(history), *facts.amendments(history), *models.tables(history)]
        self.tables = {one.key: [[cell.text for cell in row] for row in one.rows] for one in tables}

    def fact(self, name):
        return next(row[1] for rows in self.tables.values() for row in rows if row[0] == name)
