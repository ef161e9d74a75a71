"""Ratings tables: small ones written one character per unit, and the published ones."""

from raters.sheets.table import read_ratings
from raters.stats import NOT_READ, Call, Kind, Rating, RatingsTable, Unit
from tests.shared_data import shared

SCALE = ("none", "mild", "severe")
MARKS = {"n": "none", "m": "mild", "s": "severe", "+": Call.POSITIVE, "-": Call.NEGATIVE}
MARKS |= {"?": None, " ": NOT_READ}


def table(reference=None, *, patients=None, scale=SCALE, more=(), **answers):
    """A dot is no row at all, a space a blank cell, and a question mark no answer."""
    units = [
        Unit(str(n), str(n), str(patients[n] if patients else n), reference=reference and MARKS[reference[n]])
        for n in range(max(map(len, answers.values()), default=0))
    ]
    rows = [
        Rating(str(unit), rater, MARKS[mark])
        for rater, marks in answers.items()
        for unit, mark in enumerate(marks)
        if mark != "."
    ]
    raters = {name: Kind.MODEL if name.startswith("model") else Kind.HUMAN for name in answers}
    return RatingsTable(units, raters, [*rows, *more], scale, scale[1:])


def panel(*arguments, **answers):
    return table(*arguments, **answers).panel()


def published(name, positive="", models=()):
    return read_ratings(shared(f"ratings/{name}.csv"), positive=list(positive), models=models)[0]
