"""Figures in plain text, for the command line and for model cards."""

from collections.abc import Iterator

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from classifier.metrics import Estimate, Performance
from classifier.models import Learner, Unit
from classifier.plans.results import Comparison
from classifier.services.evaluation.best_of import BestOf
from classifier.services.evaluation.by_grade import ByGrade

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


def learners_in(comparison: Comparison) -> dict[Learner, Performance]:
    """The model, and those baselines that it has."""
    return {one: found for one in Learner if (found := getattr(comparison, one.value))}


def grades_in_words(found: ByGrade) -> str:
    return gettext("Weighted kappa against the reference: %(kappa)s. Exactly the right grade: %(exact)s.") % {
        "kappa": figure(found.weighted_kappa),
        "exact": figure(found.accuracy),
    }


def remarks(best: BestOf) -> Iterator[str]:
    """What a reader of the figures must know."""
    found = best.comparison
    if not found.model.balanced_accuracy.defined:
        return
    if best.tried > 1:
        yield gettext(
            "%(tried)d models were tried on these patients. With intervals that hold for all of them at "
            "once, its balanced accuracy is %(balanced)s, and its AUC is %(auc)s."
        ) % {
            "tried": best.tried,
            "balanced": figure(found.model.balanced_accuracy),
            "auc": figure(found.model.auc),
        }
    if found.loses_to_colour:
        yield gettext("Warning: the model does not beat colour alone.")
    if found.loses_to_site:
        yield gettext("Warning: the model does not beat knowing the site alone.")
    if found.loses_to_tissue:
        yield gettext("Warning: the model does not clearly beat the amount of tissue alone.")
    if found.loses_to_count:
        yield gettext(
            "Warning: the model does not clearly beat the number of slides, regions or samples alone."
        )
