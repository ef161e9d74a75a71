"""What a reader must know beside a study's results."""

from collections.abc import Iterator

from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from oralsite.projects.scales import Scale
from raters.analysis import late_answers, model_caveats, own_references, provenance_notes
from raters.analysis.history.record import History
from raters.analysis.study import Analysis
from raters.stats import Standard


def caveats(analysis: Analysis) -> Iterator[str]:
    study, panel = analysis.study, analysis.panel
    if study.erased_patients:
        yield ngettext(
            "%(count)d patient was erased, so figures may differ from those reported before.",
            "%(count)d patients were erased, so figures may differ from those reported before.",
            study.erased_patients,
        ) % {"count": study.erased_patients}
    if not analysis.ratings.entries:
        return
    history = History(analysis)
    yield from _about_the_design(history)
    yield from _about_the_reads(history)
    yield from late_answers.caveats(analysis)
    if panel.standard is Standard.CONSENSUS:
        yield _("This consensus was made from the raters' own reads, which flatters them beside a model.")
    yield from own_references.caveats(analysis)
    if analysis.filters.positive and not study.references_are_grades:
        yield _("The reference was made on another scale, so it does not follow this mapping of grades.")
    table = analysis.ratings.table
    if inversion := Scale(tuple(table.scale), tuple(table.positive)).inversion:
        yield _("“%(milder)s” counts as positive, but the worse “%(worse)s” as negative.") % {
            "milder": inversion[0],
            "worse": inversion[1],
        }
    yield from provenance_notes.caveats(history)
    yield from model_caveats.caveats(analysis)


def _about_the_design(history: History) -> Iterator[str]:
    comparison, cases = history.comparison, history.cases
    if history.analysis.study.is_open:
        yield _("An interim look: the study is still open, and answers given since your look are hidden.")
    if comparison.interim_looks:
        yield _("Interim looks before closing: %(interim_looks)d.") % vars(comparison)
    if comparison.amendments:
        yield _(
            "Amendments: %(amendments)d, of which %(late_amendments)d after answers could be seen."
        ) % vars(comparison)
    if doubtful := len(comparison.doubtful_amendments):
        yield _(
            "Other amendments that may have followed the imported answers, which are undated: %(count)d."
        ) % {"count": doubtful}
    if cases.traits_frozen_at:
        yield _(
            "Subgroups, sites and patients were frozen on %(day)s, when this study was upgraded from an "
            "earlier version of oralsite, and not at its opening."
        ) % {"day": date_format(cases.traits_frozen_at, "j F Y")}
    if cases.merged_since:
        yield _(
            "Some of these patients have since been merged with another. The results group the cases as "
            "before, and leave out any prediction from a fit that saw the other."
        )


def _about_the_reads(history: History) -> Iterator[str]:
    analysis, reading = history.analysis, history.reading
    if unblinded := [name for name in analysis.unblinded if history.counts.by_rater[name].made]:
        yield _("Unblinded: %(names)s had access to the reference diagnoses.") % {
            "names": ", ".join(unblinded)
        }
    if reading.exposed and not analysis.filters.without_exposed:
        yield _(
            "Reads of a case that the rater knew, from annotating it, its reference, a practice case of its "
            "patient, or a model's call in another study: %(exposed)d."
        ) % vars(reading)
    if reading.here.after_access:
        yield _("Reads made after their rater had access to other raters' answers: %(after_access)d.") % vars(
            reading.here
        )
    if imported := history.counts.total.imported:
        yield _("Reads made elsewhere and imported, whose blinding oralsite cannot vouch for: %(count)d.") % {
            "count": imported
        }
    if sighted := sum(one.reads for one in reading.imported if one.blinded is False):
        yield _("Imported reads that were declared not blind to the reference: %(count)d.") % {
            "count": sighted
        }
    if shared := sum(one.reads for one in reading.imported if one.independent is False):
        yield _("Imported reads by raters who knew each other's answers: %(count)d.") % {"count": shared}
    if any(one != analysis.study.threshold for one, _count in reading.here.aided_by_threshold):
        yield _("Some aided reads were made with calls at another threshold than the study has now.")
    if count := history.calls_taken_back:
        yield _(
            "Cases whose patient the aiding model turned out to have seen: %(count)d. Calls that were shown "
            "before that came to light can flatter the aid."
        ) % {"count": count}
    elif reading.here.aided_without_call:
        yield _(
            "Aided reads in which the model gave no call, as the case was unfamiliar to it: "
            "%(aided_without_call)d. They count as aided."
        ) % vars(reading.here)
    if missing := history.counts.total.missing:
        yield _("Reads missing: %(count)d. Each figure uses the reads that there are.") % {"count": missing}
