"""An experiment's results at the cost of a miss, and in the unit, that a page's address asks for."""

from functools import cached_property

from django import forms
from django.http import HttpRequest
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from classifier.models import Experiment, Unit
from classifier.plans.recipes import SETTINGS
from classifier.plans.results import Comparison, Results
from classifier.services.evaluation.held_out import HeldOutCall, HeldOutScores
from classifier.services.evaluation.looks import record_threshold_look
from classifier.services.evaluation.performance import results_at, tested_on_locked
from oralsite.projects.access import signed_in

LEAST_COST, MOST_COST = SETTINGS["miss_cost"].limits or (None, None)


class CostForm(forms.Form):
    cost = forms.FloatField(
        label=_("Cost of a miss, in false alarms"), required=False, min_value=LEAST_COST, max_value=MOST_COST
    )


class ResultsAtCost:
    def __init__(self, experiment: Experiment, request: HttpRequest) -> None:
        self.experiment, self.query = experiment, request.GET
        planned = experiment.plan.miss_cost
        self.form = CostForm({"cost": self.query.get("cost") or f"{planned:g}"})
        self.cost: float = (self.form.is_valid() and self.form.cleaned_data["cost"]) or planned
        self.afterwards = self.cost != planned
        self.threshold = experiment.threshold_at(self.cost)
        self.on_locked = tested_on_locked(experiment)
        record_threshold_look(experiment, self.threshold_on(locked=True), None, signed_in(request))

    @cached_property
    def results(self) -> Results:
        return results_at(self.experiment, self.cost)

    @property
    def headline(self) -> Comparison:
        return self.results.units[self.experiment.unit]

    @property
    def link(self) -> str:
        """The start of an address that keeps the cost, and drops every filter."""
        return f"?{urlencode({'cost': str(self.cost)})}&" if self.afterwards else "?"

    @property
    def unit(self) -> Unit:
        """Of the listed calls."""
        unit = self.query.get("unit", "")
        return Unit(unit if unit in self.experiment.results.units else self.experiment.unit)

    def threshold_on(self, *, locked: bool) -> float:
        # Costs are tried on the folds where there are any, which spares the locked patients.
        return self.experiment.threshold if locked and not self.on_locked else self.threshold

    def calls(self, *, locked: bool) -> list[HeldOutCall]:
        scores = HeldOutScores(self.experiment, locked=locked)
        return scores.calls(self.unit, threshold=self.threshold_on(locked=locked))
