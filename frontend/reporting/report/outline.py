"""What the report holds, in order, with its tables and figures numbered."""

from collections import Counter
from dataclasses import dataclass

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from frontend.reporting.blocks import Block, Table
from frontend.reporting.report import facts, models
from frontend.reporting.report.heat_maps import Example, examples
from frontend.reporting.report.methods import paragraphs
from frontend.reporting.results.dashboard import Dashboard
from frontend.reporting.results.sections import SECTIONS, blocks_of
from raters.analysis.caveats import caveats
from raters.analysis.headline import Headline, headline
from raters.analysis.history.record import History

MOST_ROWS = 21  # of a folded table: all pairs of seven


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[tuple[str, Block]]
    note: str = ""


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
    heat_note: str
    heat_maps: list[Example]


def outline(dashboard: Dashboard) -> Outline:
    analysis, history = dashboard.analysis, History(dashboard.analysis)
    study, found, numbers = analysis.study, headline(analysis), Counter[str]()

    def section(title: str, blocks: list[Block]) -> Section:
        long = [one for one in blocks if isinstance(one, Table) and one.folded and len(one.rows) > MOST_ROWS]
        numbered = []
        for block in (one for one in blocks if one not in long):
            label = _("Table %(number)d") if isinstance(block, Table) else _("Figure %(number)d")
            numbers[label] += 1
            numbered.append((label % {"number": numbers[label]}, block))
        note = _("Too long to print, and on the dashboard: %(titles)s.") % {
            "titles": "; ".join(one.title for one in long)
        }
        return Section(title, numbered, note if long else "")

    parts: dict[str, list[Block]] = {
        _("Cases and raters"): [
            facts.flow(analysis),
            facts.cohort(history),
            facts.raters(dashboard),
            facts.reads(dashboard, history),
        ]
    }
    parts |= {str(title): blocks_of(dashboard, name) for name, title in SECTIONS.items()}
    parts[_("Reporting facts")] = [
        *models.tables(history),
        facts.guidelines(history),
        *facts.amendments(history),
    ]
    synthetic = [_("Demo: all images, patients and raters here are synthetic. None of it is a finding.")]
    note, pictures = examples(analysis)
    return Outline(
        title=study.name,
        subtitle=f"{study.project.name} · {date_format(timezone.now(), 'j F Y')}",
        footer=_("For research, not diagnosis."),
        status=_("Primary comparison") if found.primary else _("Exploratory"),
        headline=found,
        caveats=synthetic * study.project.synthetic
        + [found.standing] * bool(found.standing)
        + list(caveats(analysis)),
        methods=paragraphs(dashboard, history),
        sections=[section(title, blocks) for title, blocks in parts.items() if blocks],
        heat_note=note,
        heat_maps=pictures,
    )
