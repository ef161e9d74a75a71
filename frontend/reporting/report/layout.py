"""What any report is made of, with its tables and figures numbered."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from frontend.reporting.blocks import Block, Table
from frontend.reporting.report.heat_maps import Example
from oralsite.projects.models import Project
from raters.analysis.headline import Headline

MOST_ROWS = 21  # of a folded table: all pairs of seven


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[tuple[str, Block]]
    note: str = ""
    lead: str = ""


@dataclass(frozen=True)
class Outline:
    title: str
    subtitle: str
    footer: str
    status: str
    headline: Headline
    caveats: list[str]
    methods: list[tuple[str, str]]
    sections: list[Section]
    heat_note: str = ""
    heat_maps: Sequence[Example] = ()


def numbered(parts: Mapping[str, list[Block]]) -> list[Section]:
    numbers = Counter[str]()

    def section(title: str, blocks: list[Block]) -> Section:
        long = [one for one in blocks if isinstance(one, Table) and one.folded and len(one.rows) > MOST_ROWS]
        labelled = []
        for block in (one for one in blocks if one not in long):
            label = _("Table %(number)d") if isinstance(block, Table) else _("Figure %(number)d")
            numbers[label] += 1
            labelled.append((label % {"number": numbers[label]}, block))
        note = _("Too long to print, and on the dashboard: %(titles)s.") % {
            "titles": "; ".join(one.title for one in long)
        }
        return Section(title, labelled, note if long else "")

    return [section(title, blocks) for title, blocks in parts.items() if blocks]


def synthetic_note(project: Project) -> list[str]:
    said = _("Demo: all images, patients, raters and outcomes here are synthetic. None of it is a finding.")
    return [said] if project.synthetic else []
