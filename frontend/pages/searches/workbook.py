"""A search's tables for Excel. Figures are numbers, and shares are fractions."""

from django.utils.translation import gettext as _

from annotations.sheets.writer import Cell, Rows, write_xlsx
from classifier.plans.search.scores import Spread, Summary
from classifier.services.search.report import Report

FIGURES = ("accuracy", "sensitivity", "specificity", "d")
SPREADS = [f"{name}_{part}" for name in FIGURES for part in ("mean", "sd", "best")]


def workbook(report: Report) -> bytes:
    sheets = {_("Locked patients"): _tested(report), _("Folds"): _folds(report)}
    sheets[_("Fewer patients")] = [
        ["model", "patients", *SPREADS, "realisations", "n"],
        *([point.model, point.patients, *_summary(point.summary)] for point in report.curve),
    ]
    return write_xlsx(sheets)


def _tested(report: Report) -> Rows:
    estimates = [f"{name}{part}" for name in FIGURES for part in ("", "_low", "_high")]
    rows: list[list[Cell]] = [["model", "caveat", "tp", "fn", "tn", "fp", *estimates]]
    for one in report.tested:
        counts, figures = one.performance.counts, [getattr(one.performance, name) for name in FIGURES]
        parts = [part for figure in figures for part in (figure.value, figure.low, figure.high)]
        rows.append([one.model, report.caveat, counts.tp, counts.fn, counts.tn, counts.fp, *parts])
    return rows


def _folds(report: Report) -> Rows:
    rows: list[list[Cell]] = [["table", "unit", "model", "size", "chosen", *SPREADS, "realisations", "n"]]
    for table in report.tables:
        rows += [
            [table.title, str(table.unit), row.model, row.size, int(row.chosen), *_summary(row.summary)]
            for row in table.rows
        ]
    return rows


def _summary(summary: Summary) -> list[Cell]:
    spreads: list[Spread] = [getattr(summary, name) for name in FIGURES]
    return [
        *(part for one in spreads for part in (one.mean, one.sd, one.best)),
        summary.realisations,
        summary.n,
    ]
