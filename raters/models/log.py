"""What was done to a study after it opened. Every result lists these."""

from django.db import models

from oralsite.projects.models import User
from raters.models.studies import OfStudy, Study


class Amendment(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="amendments")
    change = models.TextField()
    reason = models.CharField(max_length=500)
    after_answers = models.BooleanField(help_text="Answers could be seen by then.")
    of_comparison = models.BooleanField(default=False)
    before = models.JSONField(null=True, help_text="The comparison that it replaced, where that is known.")
    after = models.JSONField(null=True, help_text="The comparison that it set.")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    objects = OfStudy.as_manager()

    class Meta:
        ordering = ["pk"]


class InterimLook(models.Model):
    """Lets one lead see the answers given up to this moment."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="looks")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    reason = models.CharField(max_length=500)
    at = models.DateTimeField()

    objects = OfStudy.as_manager()

    class Meta:
        ordering = ["pk"]
