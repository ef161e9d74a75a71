"""One model from other models' scores and from fields, and the cases that it was fitted and tested on."""

from typing import Self

from django.db import models
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from annotations.models import Case, Patient, Treatment
from annotations.sheets.follow_up.course import DAYS_PER_YEAR
from classifier.models.declarations import Learnt
from classifier.models.predictors import Predictor
from oralsite.jobs.models import Job
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Site, User
from oralsite.projects.roles import SEE_RESULTS


class Combinations(ProjectQuerySet["Combination"]):
    roles = SEE_RESULTS


class Combination(Predictor):
    """It predicts the diagnosis, or with a horizon the risk. Its scale then names the two outcomes."""

    horizon_years = models.FloatField(null=True)
    risk_rule = models.JSONField(null=True, help_text="Who counts as at risk, and for what.")
    stored_stacks = models.JSONField(null=True, help_text="The final regressions, once it has finished.")
    other_patients = models.ManyToManyField(
        Patient, related_name="combinations", help_text="A part learnt from them, and they are in no fold."
    )

    objects = Combinations.as_manager()  # type: ignore[misc]

    @property
    def is_finished(self) -> bool:
        return self.stored_stacks is not None

    @property
    def horizon_days(self) -> float | None:
        return self.horizon_years and self.horizon_years * DAYS_PER_YEAR

    @cached_property
    def development(self) -> "CombinedCohort":
        return self.cohorts.get(is_validation=False)


class OfCombination(ProjectQuerySet):
    project_path = "combination__project"
    roles = SEE_RESULTS


class Part(models.Model):
    """A model or a field. Its place among its combination's parts is that of its value in each case."""

    combination = models.ForeignKey(Combination, models.CASCADE, related_name="parts")
    model = models.ForeignKey(Predictor, models.RESTRICT, null=True, related_name="combined_in")
    field = models.TextField(blank=True, help_text="Its name, as commands and routes give it.")
    definition = models.JSONField(null=True, help_text="Of a field that is not built in, as it was read.")
    label = models.TextField()
    unit = models.TextField(blank=True)
    levels = models.JSONField(default=list, help_text="Of a choice: each key with its label, the base first.")
    is_probability = models.BooleanField(default=False)
    refitted = models.BooleanField(default=False, help_text="It is trained again without each fold.")
    learnt_from = models.CharField(
        max_length=20, choices=Learnt, blank=True, help_text="Empty where oralsite knows it itself."
    )

    objects = OfCombination.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.label


class WhyUncombined(models.TextChoices):
    EXCLUDED = "excluded", _("Excluded")
    LEARNT = "learnt", _("The model, or a part that cannot be refitted, learnt from the patient")
    LOCKED = "locked", _("Locked patient")
    NO_REFERENCE = "no_reference", _("No reference diagnosis")
    NO_FOLLOW_UP = "no_follow_up", _("No follow-up")
    CARCINOMA = "carcinoma", _("Carcinoma at the start")
    EARLY = "early", _("Transformation within the window")
    NO_PART = "no_part", _("Lacks every part")


class CombinedCohorts(OfCombination):
    def finished(self) -> Self:
        return self.exclude(finished_at=None)


class CombinedCohort(models.Model):
    """The cases of a combination's folds, or those of one validation of it, as they were frozen."""

    combination = models.ForeignKey(Combination, models.CASCADE, related_name="cohorts")
    is_validation = models.BooleanField()
    name = models.CharField(_("name"), max_length=120, blank=True)
    sha256 = models.CharField(max_length=64, blank=True, help_text="Of a validation: what was asked of it.")
    threshold = models.FloatField(help_text="Of the operating point that was in force.")
    follow_up_version = models.CharField(max_length=120, blank=True, help_text="Empty for that of the day.")
    left_out = models.JSONField(help_text="How many cases, by reason.")
    maybe_seen = models.BooleanField(default=False, help_text="Nobody knows whom some part learnt from.")
    locked_patients = models.PositiveIntegerField(default=0, help_text="With any, it is a look at them.")
    erased_patients = models.PositiveIntegerField(default=0, help_text="How many were erased afterwards.")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="combined_cohort")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    objects = CombinedCohorts.as_manager()

    class Meta:
        ordering = ["pk"]

    @property
    def key(self) -> str:
        """Names its results in the address of its model's page."""
        return f"validation-{self.pk}" if self.is_validation else "nested"

    @property
    def omissions(self) -> list[tuple[str, int]]:
        return [(str(why.label), self.left_out[why]) for why in WhyUncombined if why in self.left_out]


class CombinedCases(ProjectQuerySet["CombinedCase"]):
    project_path = "cohort__combination__project"
    roles = SEE_RESULTS


class CombinedCase(models.Model):
    keeps_its_site = True

    cohort = models.ForeignKey(CombinedCohort, models.CASCADE, related_name="rows")
    case = models.ForeignKey(Case, models.CASCADE, related_name="+")
    site = models.ForeignKey(Site, models.RESTRICT, related_name="+")
    link = models.PositiveIntegerField(null=True, help_text="The same for patients who shared a picture.")
    locked = models.BooleanField(default=False)
    age = models.PositiveSmallIntegerField(null=True)
    sex = models.CharField(max_length=20, blank=True)
    reference = models.CharField(max_length=80, blank=True)
    reference_version = models.PositiveIntegerField()
    days = models.FloatField(null=True, help_text="For a risk: to the event, the death or the last contact.")
    event = models.BooleanField(default=False)
    died = models.BooleanField(default=False)
    treatment = models.CharField(max_length=20, choices=Treatment, blank=True)
    fold = models.PositiveIntegerField(null=True, help_text="Empty in a validation.")
    values = models.JSONField(help_text="Of each part. Null where the case lacks it.")
    unfamiliar = models.BooleanField(default=False, help_text="A part is lacking since it withheld its call.")
    scored = models.JSONField(null=True, help_text="Its score, and those of the parts.")

    objects = CombinedCases.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint("cohort", "case", name="one_combined_row_per_case")]

    @property
    def person(self) -> int:
        """One number for each patient, or for all who count as one."""
        return self.case.patient_id if self.link is None else -self.link
