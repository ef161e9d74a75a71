"""What a reader must know beside a study's results."""

from collections.abc import Iterator

from django.db.models import Count, Q
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from classifier.services.predictors.origins import provider_of
from raters.analysis.study import Analysis
from raters.models import Read
from raters.services.closing.visibility import visible_reads
from raters.stats import Standard
from raters.stats.multi_reader import FEWEST_READERS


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
    if study.is_open:
        yield _("An interim look: the study is still open, and answers given since your look are hidden.")
    if looks := study.looks.count():
        yield _("Interim looks before closing: %(count)d.") % {"count": looks}
    if amended := study.amendments.count():
        late = study.amendments.filter(after_answers=True).count()
        yield _("Amendments: %(count)d, of which %(late)d after answers could be seen.") % {
            "count": amended,
            "late": late,
        }
    if unblinded := analysis.unblinded:
        yield _("Unblinded: %(names)s had access to the reference diagnoses.") % {
            "names": ", ".join(unblinded)
        }
    marked = Read.objects.exclude(exposure="", read_import=None)
    reads = (
        visible_reads(study, analysis.viewer)
        .filter(pk__in=marked)
        .aggregate(known=Count("pk", ~Q(exposure="")), imported=Count("pk", ~Q(read_import=None)))
    )
    if reads["known"] and not analysis.filters.without_exposed:
        yield (
            _("Reads of a case that the rater had annotated, or whose reference they had seen: %(known)d.")
            % reads
        )
    if reads["imported"]:
        yield (
            _("Reads made elsewhere and imported, whose blinding oralsite cannot vouch for: %(imported)d.")
            % reads
        )
    if missing := analysis.unread.total():
        yield _("Reads missing: %(count)d. Each figure uses the reads that there are.") % {"count": missing}
    if 0 < len(panel.humans) < FEWEST_READERS:
        yield _("With fewer than five raters, little can be said about raters in general.")
    if panel.standard is Standard.CONSENSUS:
        yield _("This consensus was made from the raters' own reads, which flatters them beside a model.")
    if analysis.filters.positive and not study.references_are_grades:
        yield _("The reference was made on another scale, so it does not follow this mapping of grades.")
    yield from _about_models(analysis)


def _about_models(analysis: Analysis) -> Iterator[str]:
    study, called = analysis.study, {analysis.panel.names[row] for row in analysis.models}
    positive = analysis.ratings.table.positive if study.references_are_grades else study.reference_positive
    guided = []
    for name, model in analysis.ratings.models.items():
        values = {"name": name, "grades": ", ".join(model.positive)}
        if name not in called:
            yield _("“%(name)s” has no held-out prediction for these cases, and is left out.") % values
            continue
        datasets = provider_of(model).datasets()
        if any(one.guided_unblinded for one in datasets):
            guided.append(f"“{name}”")
        if any(one.erased_patients for one in datasets):
            yield _("“%(name)s” was trained before a patient was erased.") % values
        if set(model.positive) != set(positive) & set(study.reference_scale):
            yield _("“%(name)s” was trained to call other grades positive: %(grades)s.") % values
    if guided:
        yield ngettext(
            "%(names)s was guided by unblinded annotation, which can flatter a model.",
            "%(names)s were guided by unblinded annotation, which can flatter a model.",
            len(guided),
        ) % {"names": ", ".join(guided)}
