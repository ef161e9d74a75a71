"""Imported reads in sentences: what their importer declared, and “not recorded” for the rest."""

from collections.abc import Iterator

from django.utils.timezone import localdate
from django.utils.translation import gettext as _

from frontend.reporting.numbers import long_date
from raters.analysis.history.reading import ImportedReads
from raters.analysis.study import Analysis
from raters.models import Medium


def sentences(analysis: Analysis, sheets: ImportedReads) -> Iterator[str]:
    days = dict.fromkeys(long_date(localdate(at)) for at in sheets.imported_at)
    yield _(
        "Reads (n = %(reads)d) by %(raters)d of the raters were imported on %(days)s, and described as "
        "“%(source)s”."
    ) % (vars(sheets) | {"days": ", ".join(days), "source": analysis.quoted(sheets.source)})
    yield from _declared(sheets)
    if sheets.by_unblinded:
        yield _(
            "Some of them (n = %(by_unblinded)d) are by raters who had access to the reference diagnoses in "
            "oralsite."
        ) % vars(sheets)
    if sheets.repeats:
        yield _("They include repeats (n = %(repeats)d); whether those were hidden is not recorded.") % vars(
            sheets
        )
    if sheets.aided:
        yield _("They include aided reads (n = %(aided)d); what help was given is not recorded.") % vars(
            sheets
        )


def _declared(sheets: ImportedReads) -> Iterator[str]:
    media = {
        Medium.GLASS: _("They were declared to be made on glass slides."),
        Medium.SCREEN: _("They were declared to be made on a screen."),
        Medium.PRINT: _("They were declared to be made on printed pictures."),
        Medium.PATIENT: _("They were declared to be made on the patients themselves."),
    }
    yield media[Medium(sheets.medium)] if sheets.medium else _("What the raters looked at is not recorded.")
    yield _dates(sheets)
    yield {
        True: _("The raters were declared blind to the reference."),
        False: _("The raters were declared not blind to the reference."),
        None: _("Whether the raters were blind to the reference is not recorded."),
    }[sheets.blinded]
    yield {
        True: _("The raters were declared not to know each other's answers."),
        False: _("The raters were declared to know each other's answers."),
        None: _("Whether the raters knew each other's answers is not recorded."),
    }[sheets.independent]
    yield {
        True: _("The study's designers were declared to have seen these answers."),
        False: _("The study's designers were declared not to have seen these answers."),
        None: _("Whether the study's designers saw these answers is not recorded, so they count as seen."),
    }[sheets.answers_seen]


def _dates(sheets: ImportedReads) -> str:
    first, last = sheets.read_from, sheets.read_until
    days = {"first": first and long_date(first), "last": last and long_date(last)}
    if first and first == last:
        return _("Their reading was dated %(first)s.") % days
    if first and last:
        return _("Their reading was dated %(first)s to %(last)s.") % days
    if first:
        return _("Their reading was dated from %(first)s; its end is not recorded.") % days
    if last:
        return _("Their reading was dated up to %(last)s; its start is not recorded.") % days
    return _("When they were made is not recorded.")
