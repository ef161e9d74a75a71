"""A combination's own report, and its share of a study's."""

from django.utils import timezone
from django.utils.translation import gettext as _

from classifier.models import CombinedCohort
from classifier.services.combining.cautions import cautions
from classifier.services.combining.documents import figures_of
from classifier.services.combining.figures import Figures
from classifier.services.evaluation.looks import looks_at_locked
from frontend.reporting.blocks import Block
from frontend.reporting.combination import method, results
from frontend.reporting.numbers import long_date
from frontend.reporting.report.layout import Outline, numbered, synthetic_note
from raters.analysis.history.record import History


def own_outline(figures: Figures) -> Outline:
    combination, cohort = figures.combination, figures.cohort
    looks = [looks_at_locked(combination.project).in_words(combination)] if cohort.is_locked else []
    parts: dict[str, list[Block]] = {
        _("Results"): results.blocks(figures),
        _("Reporting facts"): [method.facts(cohort.stored), method.equation(combination)],
    }
    return Outline(
        title=combination.name,
        subtitle=f"{combination.project.name} · {long_date(timezone.localdate())}",
        footer=_("For research, not diagnosis."),
        status=cohort.title,
        headline=results.finding(figures),
        caveats=[*synthetic_note(combination.project), *cautions(figures), *looks],
        methods=[(_("The model"), " ".join(method.sentences(combination)))],
        sections=numbered(parts),
    )


def in_study(history: History) -> dict[str, list[Block]]:
    """Each on the cohort that most of the study's predictions came from. That may hold other cases too."""
    parts = {}
    for made in history.provenance.values():
        if made.combined:
            figures = figures_of(CombinedCohort.objects.get(pk=made.combined.cohort))
            names = {"name": made.name, "cohort": figures.cohort.title}
            title = _("The combination “%(name)s” on all of its own cases: %(cohort)s") % names
            parts[title] = [
                *results.blocks(figures),
                method.facts(figures.cohort.stored),
                method.equation(figures.combination),
            ]
    return parts
