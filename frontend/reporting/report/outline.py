"""What a study's report holds, in order."""

from dataclasses import replace

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from frontend.reporting.blocks import Block
from frontend.reporting.report import combination, facts, models, outcome
from frontend.reporting.report.heat_maps import examples
from frontend.reporting.report.layout import Outline, numbered, synthetic_note
from frontend.reporting.report.methods import paragraphs
from frontend.reporting.results.dashboard import Dashboard
from frontend.reporting.results.sections import SECTIONS, blocks_of
from raters.analysis.caveats import caveats
from raters.analysis.headline import headline
from raters.analysis.history.record import History


def outline(dashboard: Dashboard) -> Outline:
    analysis, history = dashboard.analysis, History(dashboard.analysis)
    study, found = analysis.study, headline(analysis)

    parts: dict[str, list[Block]] = {
        _("Cases and raters"): [
            facts.flow(analysis),
            facts.cohort(history),
            facts.raters(dashboard),
            facts.reads(dashboard, history),
        ]
    }
    parts |= {str(title): blocks_of(dashboard, name) for name, title in SECTIONS.items()}
    of_models = outcome.with_risk_models(history)
    parts |= combination.in_study(of_models)
    parts[_("Reporting facts")] = [
        *models.tables(of_models),
        facts.guidelines(history),
        *facts.amendments(history),
    ]
    leads = {str(SECTIONS["outcome"]): outcome.finding(analysis)}
    note, pictures = examples(analysis)
    return Outline(
        title=study.name,
        subtitle=f"{study.project.name} · {date_format(timezone.now(), 'j F Y')}",
        footer=_("For research, not diagnosis."),
        status=_("Primary comparison") if found.primary else _("Exploratory"),
        headline=found,
        caveats=synthetic_note(study.project)
        + [found.standing] * bool(found.standing)
        + list(caveats(analysis)),
        methods=paragraphs(dashboard, history),
        sections=[replace(one, lead=leads.get(one.title, "")) for one in numbered(parts)],
        heat_note=note,
        heat_maps=pictures,
    )
