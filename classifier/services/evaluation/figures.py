"""Figures in plain text, for the command line and for model cards."""

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from classifier.metrics import Estimate
from classifier.models import Unit

MAIN_FIGURES = {
    "balanced_accuracy": _("Balanced accuracy"),
    "sensitivity": _("Sensitivity"),
    "specificity": _("Specificity"),
    "auc": _("AUC"),
}
PER_UNIT = {
    Unit.CASE: _("Per case"),
    Unit.IMAGE: _("Per image"),
    Unit.REGION: _("Per region"),
    Unit.SAMPLE: _("Per sample"),
}


def figure(estimate: Estimate) -> str:
    if not estimate.defined:
        return gettext("undefined")
    return gettext("%(value).3f (%(low).3f to %(high).3f), n=%(n)d") % vars(estimate)
