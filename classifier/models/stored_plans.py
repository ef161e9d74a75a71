from django.db import models
from django.utils.functional import cached_property

from classifier.plans.recipes import Plan


class HasPlan(models.Model):
    """A model that oralsite's engine trained, here or elsewhere."""

    stored_plan = models.JSONField(help_text="Every choice that defines it.")

    class Meta:
        abstract = True

    @cached_property
    def plan(self) -> Plan:
        return Plan.from_json(self.stored_plan)
