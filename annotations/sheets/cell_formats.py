"""A workbook's number as its format shows it, but never rounded: 230045 under 00-0000 is “23-0045”."""

import math
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, time

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel

TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|e[+-]|.', re.IGNORECASE)
CONDITION = re.compile(r"\[(<=|>=|<|>|=)(\d+\.?\d*)\]")
COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
DIGITS = ("0", "#", "?")
WHOLE_VALUE = ("general", "@")
# Excel takes a case number such as 03-23 for a month.
MONTH = re.compile(r"(mm?|yy|yyyy)([-/.])(mm?|yy|yyyy)")


class CellFormat:
    def __init__(self, code: str, epoch: datetime) -> None:
        self.epoch, self.is_date, self.is_duration = epoch, is_date_format(code), is_timedelta_format(code)
        self.sections: list[list[str]] = [[]]
        for token in TOKEN.findall(code):
            if token == ";":
                self.sections.append([])
            else:
                self.sections[-1].append(token)
        self.month = MONTH.fullmatch("".join(map(_literal, self.sections[0])).lower())
        self.is_plain = code.lower() in ("", "0", *WHOLE_VALUE)

    def text(self, text: str) -> str:
        tokens = self.sections[-1]
        return _around(tokens, text) if "@" in tokens and not self.is_plain else text

    def number(self, value: float) -> str:
        plain = f"{value:.15g}"
        if self.is_plain or not math.isfinite(value):
            return plain
        if self.is_date:
            with suppress(OverflowError, ValueError):
                return self._date(from_excel(value, self.epoch, timedelta=self.is_duration))
            return plain
        tokens = next((one for one in self.sections if _applies(one, value)), [])
        kinds = {token.lower() for token in tokens}
        if "%" in kinds:
            return f"{value * 100:.15g}%"
        if value < 0 or "e" in plain or kinds & {"e+", "e-"} or {"?", "/"} <= kinds:
            return plain
        if kinds.intersection(WHOLE_VALUE):
            return _around(tokens, plain)
        return _in_digits(tokens, plain) if kinds.intersection(DIGITS) else plain

    def _date(self, value: object) -> str:
        if not (self.month and isinstance(value, datetime) and value.day == 1 and value.time() == time()):
            return date_shown(value)
        parts = {"m": str(value.month), "mm": f"{value:%m}", "yy": f"{value:%y}", "yyyy": f"{value:%Y}"}
        return "".join(parts.get(part, part) for part in self.month.groups())


def date_shown(value: object) -> str:
    """In ISO order, since the order that Excel shows depends on the computer."""
    return str(value.date() if isinstance(value, datetime) and value.time() == time() else value)


def _applies(tokens: list[str], value: float) -> bool:
    conditions = filter(None, map(CONDITION.fullmatch, tokens))
    return all(COMPARISONS[one[1]](value, float(one[2])) for one in conditions)


def _literal(token: str) -> str:
    # Colours, padding, and the thousands separator, which depends on the computer.
    if token[0] in "[_*,":
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')


def _around(tokens: list[str], value: str) -> str:
    return "".join(value if token.lower() in WHOLE_VALUE else _literal(token) for token in tokens)


def _in_digits(tokens: list[str], plain: str) -> str:
    whole, _point, fraction = plain.partition(".")
    point = tokens.index(".") if "." in tokens else len(tokens)
    places = [index for index, token in enumerate(tokens[:point]) if token in DIGITS]
    if not places:
        return plain
    shown = ["" if token in (*DIGITS, ".") else _literal(token) for token in tokens]
    for index in reversed(places):
        digit, whole = (whole, "") if index == places[0] else (whole[-1:], whole[:-1])
        shown[index] = digit or "0" * (tokens[index] == "0")
    # A whole number under 0.00 is a quantity. Under 00.000 it is a code.
    if fraction or tokens[:point].count("0") > 1:
        fraction = fraction.ljust(tokens[point:].count("0"), "0")
    shown[places[-1]] += f".{fraction}" if fraction else ""
    return "".join(shown)
