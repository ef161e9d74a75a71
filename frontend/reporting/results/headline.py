"""What a study found, in plain words, and what a reader must know beside it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.db.models import Count, Q
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from classifier.metrics import Estimate
from frontend.reporting.blocks import p_text
from frontend.reporting.numbers import Style, digits, limits
from frontend.reporting.results.analysis import Analysis
from frontend.reporting.study_design import measure_name
from raters.models import Comparison, Read
from raters.services.closing.visibility import visible_reads
from raters.stats import AIDED, Standard
from raters.stats.agreement import among
from raters.stats.multi_reader import (
    FEWEST_READERS,
    Contrast,
    Verdict,
    between_conditions,
    model_against_panel,
)


@dataclass(frozen=True)
class Headline:
    """`primary` holds only for the comparison that was fixed in advance, as it was fixed."""

    sentence: str
    detail: str = ""
    primary: bool = False
    standing: str = ""  # why it is not the primary comparison, where there is one


def headline(analysis: Analysis) -> Headline:
    study = analysis.study
    if not analysis.ratings.entries:
        return Headline(_("No case passes these filters."))
    found = _finding(analysis)
    if study.comparison == Comparison.NONE:
        return found
    if not found.primary:
        standing = _(
            "The primary comparison cannot be computed from these reads and models, so all is exploratory."
        )
    elif study.amendments.filter(after_answers=True).exists():
        standing = _("The study was amended after answers could be seen, so even this result is exploratory.")
    elif analysis.lens.departures or study.is_open:
        standing = _("This is not the analysis that was fixed in advance, so it is exploratory.")
    else:
        return found
    return replace(found, primary=False, standing=standing)


def _finding(analysis: Analysis) -> Headline:
    study, panel = analysis.study, analysis.panel
    contrasts = [two for two in analysis.ratings.table.contrasts() if two[0].condition == AIDED]
    if study.comparison == Comparison.AID and contrasts:
        after, before = map(analysis.panel_for, contrasts[0])
        found = between_conditions(after, before, study.measure)
        if found.difference.defined:
            return _compared(
                analysis,
                found,
                _("the raters with the model's help"),
                _("the same raters without it"),
                True,
            )
    # Failing the primary model, the earliest: picking the best afterwards would flatter it.
    named = {row: analysis.ratings.models[panel.names[row]] for row in analysis.models}
    for row in sorted(named, key=lambda row: named[row].pk != study.model_id):
        if (found := model_against_panel(panel, row, study.measure)).difference.defined:
            raters = (
                _("the rater")
                if found.readers == 1
                else _("the %(count)d raters on average") % {"count": found.readers}
            )
            primary = study.comparison == Comparison.MODEL and named[row].pk == study.model_id
            return _compared(analysis, found, f"“{panel.names[row]}”", raters, primary)
    return _raters_alone(analysis)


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
    marked = Read.objects.exclude(exposure="", imported_from="")
    reads = (
        visible_reads(study, analysis.viewer)
        .filter(pk__in=marked)
        .aggregate(known=Count("pk", ~Q(exposure="")), imported=Count("pk", ~Q(imported_from="")))
    )
    if reads["known"] and not analysis.lens.chosen("unexposed"):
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
    if analysis.lens.chosen("positive") and not study.references_are_grades:
        yield _("The reference was made on another scale, so it does not follow this mapping of grades.")
    yield from _about_models(analysis)


def _about_models(analysis: Analysis) -> Iterator[str]:
    study, called = analysis.study, {analysis.panel.names[row] for row in analysis.models}
    positive = analysis.ratings.table.positive if study.references_are_grades else study.reference_positive
    guided = []
    for name, model in analysis.ratings.models.items():
        values = {"name": name, "grades": ", ".join(model.dataset.positive)}
        if name not in called:
            yield _("“%(name)s” has no held-out prediction for these cases, and is left out.") % values
            continue
        if model.dataset.guided_unblinded:
            guided.append(f"“{name}”")
        if model.dataset.erased_patients:
            yield _("“%(name)s” was trained before a patient was erased.") % values
        if set(model.dataset.positive) != set(positive) & set(study.reference_scale):
            yield _("“%(name)s” was trained to call other grades positive: %(grades)s.") % values
    if guided:
        yield ngettext(
            "%(names)s was guided by unblinded annotation, which can flatter a model.",
            "%(names)s were guided by unblinded annotation, which can flatter a model.",
            len(guided),
        ) % {"names": ", ".join(guided)}


def _compared(analysis: Analysis, found: Contrast, first: str, second: str, primary: bool) -> Headline:
    measure, margin = analysis.study.measure, analysis.study.margin
    style: Style = "decimal" if measure == "auc" else "percent"
    unit = "" if measure == "auc" else _(" points")
    values = {
        "first": first,
        "second": second,
        "measure": measure_name(measure),
        "gap": digits(abs(found.difference.value or 0), style) + unit,
        "side": _("above") if (found.difference.value or 0) > 0 else _("below"),
        "standard": analysis.standard_name,
        "n": found.difference.n,
        "own": _quoted(found.first, style),
        "theirs": _quoted(found.second, style),
        "difference": digits(found.difference.value, style) + unit,
        "limits": limits(found.difference, style),
        "p": "" if found.p is None else f", p {'' if found.p < 0.001 else '= '}{p_text(found.p)}",
        "margin": margin or 0,
    }
    if found.verdict is not Verdict.CANNOT_TELL:
        sentence = _(
            "In %(measure)s, %(first)s scored %(gap)s %(side)s %(second)s, which is more than chance "
            "explains."
        )
    elif abs(found.difference.value or 0) < 5e-4:
        sentence = _(
            "In %(measure)s, %(first)s scored the same as %(second)s, but these cases cannot tell which is "
            "really better."
        )
    else:
        sentence = _(
            "In %(measure)s, %(first)s scored %(gap)s %(side)s %(second)s, but these cases cannot tell which "
            "is really better."
        )
    detail = _(
        "On %(n)d cases, against %(standard)s: %(own)s beside %(theirs)s. The difference is %(difference)s "
        "(95%% interval %(limits)s%(p)s)."
    )
    if primary and margin:
        shown = _("Non-inferiority is shown at the margin of %(margin)g points.")
        detail += " " + (
            shown
            if found.is_non_inferior(margin / 100)
            else _("Non-inferiority is not shown at the margin of %(margin)g points.")
        )
    if (analysis.panel.calls[analysis.panel.humans] < 0).any():
        detail += " " + _("Both sides are averaged over the raters, each on the cases that they assessed.")
    if not found.generalises:
        detail += " " + _("The interval is about these raters only.")
    return Headline(sentence % values, detail % values, primary)


def _raters_alone(analysis: Analysis) -> Headline:
    panel = analysis.panel
    kappa = among(panel, panel.grades[panel.humans], len(panel.positive), ["fleiss_kappa"])["fleiss_kappa"]
    agreed = _("Among themselves, the raters reached a Fleiss’ kappa of %(kappa)s, n = %(n)d.")
    detail = agreed % {"kappa": _quoted(kappa, "decimal"), "n": kappa.n} if kappa.defined else ""
    shares = sorted(
        one for row in panel.humans if (one := analysis.scores[row].performance.accuracy.value) is not None
    )
    if not shares:
        if not (panel.grades[panel.humans] >= 0).any():
            return Headline(_("No rater gave a grade, so there is nothing to compare."))
        unscored = _(
            "No graded case has a reference, so nobody is scored. The filters can score against the other "
            "raters."
        )
        return Headline(detail, unscored) if detail else Headline(unscored, _(kappa.why))
    values = {
        "count": len(shares),
        "low": digits(shares[0]),
        "high": digits(shares[-1]),
        "standard": analysis.standard_name,
    }
    if len(shares) == 1:
        return Headline(_("The rater matched %(standard)s in %(low)s%% of cases.") % values)
    if shares[0] == shares[-1]:
        return Headline(
            _("Each of the %(count)d raters matched %(standard)s in %(low)s%% of cases.") % values, detail
        )
    return Headline(
        _("The %(count)d raters matched %(standard)s in %(low)s%% to %(high)s%% of cases.") % values, detail
    )


def _quoted(figure: Estimate, style: Style) -> str:
    return f"{digits(figure.value, style)}{'%' * (style == 'percent')} ({limits(figure, style)})"
