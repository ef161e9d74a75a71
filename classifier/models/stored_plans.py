from django.db import models
from django.utils.functional import cached_property

from classifier.plans.recipes import Plan
from classifier.plans.votes import odds, threshold_for, with_odds_times


class HasPlan(models.Model):
    """A model that oralsite's engine trained, here or elsewhere."""

    threshold: float
    stored_plan = models.JSONField(help_text="Every choice that defines it.")

    class Meta:
        abstract = True

    @cached_property
    def plan(self) -> Plan:
        return Plan.from_json(self.stored_plan)

    @property
    def prior_odds(self) -> float:
        """What calibration multiplied the odds at its threshold by: 1 for a model without calibration."""
        return odds(self.threshold) / odds(self.plan.threshold)

    def threshold_at(self, miss_cost: float) -> float:
        if miss_cost == self.plan.miss_cost:
            return self.threshold
        return with_odds_times(threshold_for(miss_cost), self.prior_odds)
