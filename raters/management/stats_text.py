"""The main figures of `oralsite stats`, for a terminal."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from raters.stats.summary import Document

MEASURES = {
    "sensitivity": gettext_lazy("Sensitivity"),
    "specificity": gettext_lazy("Specificity"),
    "accuracy": gettext_lazy("Accuracy"),
    "d": gettext_lazy("D"),
    "auc": gettext_lazy("AUC"),
    "weighted_kappa": gettext_lazy("Weighted kappa"),
    "calibration_slope": gettext_lazy("Calibration slope"),
    "calibration_intercept": gettext_lazy("Calibration intercept"),
}


def as_text(document: Document) -> str:
    positive = ", ".join(document["positive"])
    lines = [
        _("Cases: %(cases)d. Patients: %(patients)d. Intervals are 95%%.") % document,
        _("Positive: %(grades)s.") % {"grades": positive}
        if positive
        else _("Positive: not named; use --positive."),
        *document["notes"],
        *document["warnings"],
        "",
        _("Agreement among the human raters"),
        *(_line(name, figure) for name, figure in document["agreement"].items()),
    ]
    for name, figures in document["raters"].items():
        shown = {title: figures[measure] for measure, title in MEASURES.items() if measure in figures}
        if any(one["value"] is not None for one in shown.values()):
            lines += ["", name, *(_line(title, one) for title, one in shown.items())]
    contrasts = {
        _("%(name)s less the raters") % {"name": name}: found
        for name, found in document["model_less_raters"].items()
    }
    contrasts |= {_("Condition %(first)s less %(second)s") % one: one for one in document["conditions"]}
    for title, found in contrasts.items():
        lines += [
            "",
            title,
            *(_line(MEASURES[one], found[one]["difference"]) for one in MEASURES if one in found),
        ]
    if document["model_less_raters"]:
        cut = _(
            "Against a rater with few grades, a model's scores are cut into those grades. So the difference "
            "in AUC is not that of the AUCs above."
        )
        lines += ["", cut]
    return "\n".join(
        [
            *lines,
            "",
            _("--json adds pairs, spreads, predictive values, decision curves and repeated reads."),
        ]
    )


def _line(name: object, figure: Document) -> str:
    if figure["value"] is None:
        text = _("undefined. %(why)s") % {"why": _(figure["why"])}
    else:
        low, high = figure["ci95"]
        text = _("%(value).3f  (%(low).3f to %(high).3f, n = %(n)d)") % (figure | {"low": low, "high": high})
    return f"  {name!s:<30}{text}"
