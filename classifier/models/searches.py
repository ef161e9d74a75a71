from collections import defaultdict

from django.db import models
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _

from classifier.metrics import Counts
from classifier.models.datasets import Dataset
from classifier.models.experiments import Experiment
from classifier.models.splits import Split
from classifier.plans.search.design import Candidate, Design
from classifier.plans.search.scores import MISS_COSTS, selection_key
from classifier.plans.search.stages import CountsBySeries, SearchState, Series, Stage
from oralsite.jobs.models import Job, Status
from oralsite.projects.access import ProjectQuerySet
from oralsite.projects.models import Project, User
from oralsite.projects.roles import SEE_RESULTS

LONGEST_NAME = 40  # so that a finalist's name has room for it


class Searches(ProjectQuerySet["Search"]):
    roles = SEE_RESULTS


class Search(models.Model):
    """The histology paper's search for a network. Its finalists are experiments."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="searches")
    name = models.CharField(_("name"), max_length=LONGEST_NAME)
    stored_design = models.JSONField(help_text="Every choice that defines it.")
    dataset = models.ForeignKey(Dataset, models.RESTRICT, related_name="searches")
    half_dataset = models.ForeignKey(
        Dataset, models.RESTRICT, null=True, related_name="+", help_text="The same places at half the size."
    )
    split = models.ForeignKey(Split, models.RESTRICT, related_name="searches")
    finalists = models.ManyToManyField(Experiment, related_name="searches")
    training_patients = models.PositiveIntegerField(help_text="In the smallest fold, with those who tune.")
    estimated_seconds = models.FloatField()
    job = models.OneToOneField(Job, models.RESTRICT, related_name="search")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Searches.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def design(self) -> Design:
        return Design.from_json(self.stored_design)

    @property
    def is_finished(self) -> bool:
        return self.job.status == Status.DONE

    @property
    def has_stopped(self) -> bool:
        return self.job.status in Job.UNSUCCESSFUL

    def dataset_of(self, size: int) -> Dataset:
        return self.half_dataset if self.half_dataset and size != self.dataset.size else self.dataset

    def found(self) -> dict[int, CountsBySeries]:
        """By the cost of a miss."""
        found: dict[int, dict[Series, list[Counts]]] = {cost: defaultdict(list) for cost in MISS_COSTS}
        for trial in self.trials.all():
            series = trial.series
            for cost in MISS_COSTS:
                found[cost][series].append(trial.counts_at(cost))
        return {cost: dict(each) for cost, each in found.items()}

    def state(self) -> SearchState:
        return SearchState(self.design, self.found()[1], self.training_patients)


class Trials(ProjectQuerySet["Trial"]):
    project_path = "search__project"
    roles = SEE_RESULTS

    def of(self, series: Series) -> "Trials":
        return self.filter(stage=series.stage, candidate=series.candidate.key, patients=series.patients)


class Trial(models.Model):
    """One realisation of one candidate, over all its folds. It keeps no weights, and names no patient."""

    search = models.ForeignKey(Search, models.CASCADE, related_name="trials")
    stage = models.CharField(max_length=20)
    candidate = models.CharField(max_length=40)
    patients = models.PositiveIntegerField(help_text="How many each fit learnt from; 0 for all.")
    realisation = models.PositiveIntegerField()
    counts = models.JSONField(help_text="TP, FN, TN and FP, by the cost of a miss.")
    brier = models.FloatField(help_text="Per sample.")

    objects = Trials.as_manager()

    class Meta:
        ordering = ["realisation", "pk"]
        constraints = [
            models.UniqueConstraint(
                "search", "stage", "candidate", "patients", "realisation", name="one_trial_per_realisation"
            )
        ]

    @property
    def series(self) -> Series:
        return Series(Stage(self.stage), Candidate.from_key(self.candidate), self.patients)

    def counts_at(self, miss_cost: int) -> Counts:
        return Counts(*self.counts[str(miss_cost)])

    @property
    def selection_key(self) -> tuple[float, float, int]:
        return selection_key(self.counts_at(1), self.brier, self.realisation)
