"""Which columns of a ratings sheet hold the follow-up, and what the words under `event` stand for."""

import re
from enum import Enum

from annotations.sheets.columns import headed, which_twin
from annotations.sheets.questions import OpenQuestion
from annotations.sheets.text import letters, words
from oralsite.translation import gettext as _
from raters.sheets.choices import UNUSED, Layout
from raters.sheets.grades import spelling

UNITS = "days weeks months years dias semanas meses anos".split()  # noqa: SIM905
TIMES = "time followup followuptime futime timetoevent survivaltime tempo tiempo seguimento seguimiento"
SPELLINGS = {
    "time": " ".join(
        [f"{one} {' '.join(f'{one}{unit} {one}in{unit}' for unit in UNITS)}" for one in TIMES.split()] + UNITS
    ),
    "event": "event evento transformation transformed malignanttransformation transformacao transformacion "
    "recurrence recidiva status outcome desfecho desenlace",
    "death": "death died dead obito morte muerte",
    "treatment": "treatment tratamento tratamiento",
}


class Said(Enum):
    """What a cell under `event` says. The value matches its words."""

    NOTHING = (
        r"0|no|n|f|false|falso|nao|none|censor(ed)?|censurad[oa]|alive|viv[oa]|well|stable|nothing( yet)?|"
        r"nenhum|ninguno|lost( to follow ?up)?|ned|(event|disease|cancer) free|"
        r"(no|not|non|sem|sin) (event\w*|transform\w+|recur\w+|recidiva|progress\w+|cancer|malignan\w+|yet)"
    )
    EVENT = r"1|yes|y|t|true|verdade[i]?ro|sim|si|evento?"
    TRANSFORMATION = (
        r"(malignant )?transform\w+( maligna)?|progress\w+|progresion|cancer|carcinoma|o?scc|malignan(t|cy)"
    )
    RECURRENCE = r"recur\w+|recorrencia|recidiva|relapsed?"
    DEATH = r"death|died|dead|deceased|obito|morte|mort[oa]|muert[eoa]|fallecid[oa]|competing( event| risk)?"


def said_by(cell: str) -> Said | None:
    text = spelling(cell)
    text = text if re.fullmatch(r"[-\d.]+", text) else words(text)
    return next((one for one in Said if re.fullmatch(one.value, text)), None)


def find_follow_up(layout: Layout) -> None:
    """It takes both columns: a “time” alone is how long a read took, and a “status” may be a form's."""
    found = {role: _columns(layout, role) for role in SPELLINGS}
    if not (found["time"] and found["event"]):
        if chosen := layout.column("time") or layout.column("event"):
            text = _("Follow-up needs a column for the time and one for the event. Its columns: %(columns)s.")
            missing = "event" if found["time"] else "time"
            raise layout.question(text, chosen, [(missing, one) for one in [*layout.free[-4:], ""]])
        return
    for role, twins in found.items():
        if twins and (question := which_twin(layout.sheet, role, twins)):
            raise OpenQuestion(question)
        layout.roles |= dict.fromkeys(twins[1:], UNUSED) | dict.fromkeys(twins[:1], role)


def _columns(layout: Layout, role: str) -> list[str]:
    if role in layout.settled:
        return layout.columns(role)
    found = [one for each in headed(layout.sheet, SPELLINGS[role]) for one in each if one in layout.free]
    if named := [one for one in found if letters(one) == role]:
        return list(dict.fromkeys(named))
    speaks = [one for one in found if role != "event" or any(map(said_by, layout.answers(one)))]
    return [one for one in dict.fromkeys(speaks) if not layout.holds_dates(one)]
