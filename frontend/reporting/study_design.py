"""A study's design in words: for its review, its page and its report."""

from django.utils.translation import gettext as _

from annotations.models import ImageKind
from classifier.models import Experiment
from raters import clinical
from raters.models import Aid, Comparison, Shown, Study, StudyUnit
from raters.services.design.selection import Selection


def design_facts(study: Study) -> list[tuple[str, str]]:
    facts = {
        _("One answer for"): study.get_unit_display(),
        _("Chosen"): chosen(study),
        _("Raters see"): seen(study),
        _("Counts as positive"): ", ".join(study.positive),
        _("Counts as negative"): ", ".join(study.negative),
        _("Checklist"): study.checklist and _("%(count)d features") % {"count": len(study.checklist)},
        _("Each case is read by"): study.raters_per_case or _("every rater"),
        _("Rounds"): rounds(study),
        _("Hidden repeats"): study.repeats,
        _("Practice cases"): study.practice,
        _("The model's help"): study.aid != Aid.NONE and study.get_aid_display(),
        _("Model"): study.model
        and _("%(name)s, positive from a score of %(threshold).3g")
        % {"name": study.model, "threshold": study.threshold},
        _("Primary comparison"): primary(study),
    }
    if study.is_draft:
        facts[_("Raters")] = ", ".join(map(str, study.raters.select_related("user"))) or _("None yet")
    return [(name, str(value)) for name, value in facts.items() if value]


def chosen(study: Study) -> str:
    selection, parts = Selection(**study.selection), []
    if selection.locked_by:
        model = Experiment.objects.filter(pk=selection.locked_by, project=study.project).first()
        parts.append(
            _("locked test patients of “%(name)s”") % {"name": model} if model else _("locked test patients")
        )
    if selection.sites:
        names = study.cases.values_list("case__patient__site__name", flat=True).order_by().distinct()
        parts.append(_("from %(sites)s") % {"sites": ", ".join(sorted(names))})
    if selection.references:
        parts.append(_("with the reference %(grades)s") % {"grades": " / ".join(selection.references)})
    if selection.kind:
        parts.append(_("image kind: %(kind)s") % {"kind": ImageKind(selection.kind).label.lower()})
    sample = _("a random sample of %(size)d, stratified by reference and site (seed %(seed)d)")
    return "; ".join([sample % vars(selection) if selection.size else _("all that were eligible"), *parts])


def seen(study: Study) -> str:
    if study.unit == StudyUnit.REGION:
        parts = [_("a crop around the region")]
    else:
        parts = [_("the cutouts") if study.shown == Shown.CUTOUTS else _("whole images")]
    parts += [_("unlabelled outlines")] * study.guides
    return ", ".join(parts + [clinical.label(name).lower() for name in study.clinical])


def rounds(study: Study) -> str:
    count = study.unaided_rounds + (study.aid == Aid.ALONGSIDE)
    washout = _("%(count)d, with a washout of %(days)d days") % {"count": count, "days": study.washout_days}
    return washout if count > 1 else "1"


def primary(study: Study) -> str:
    if study.comparison == Comparison.NONE:
        return _("None")
    text = f"{study.get_comparison_display()}: {measure_name(study.measure)}"
    margin = _(", with a non-inferiority margin of %(points)g points") % {"points": study.margin or 0}
    return text + margin * bool(study.margin)


def measure_name(measure: str) -> str:
    return "AUC" if measure == "auc" else str(Study(measure=measure).get_measure_display()).lower()
