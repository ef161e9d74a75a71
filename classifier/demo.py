"""The demo's models. They are queued and trained like any other."""

from classifier.models import Experiment
from classifier.services.datasets.planning import make_plan
from classifier.services.training.experiments import start_experiment
from oralsite.demo import HISTOLOGY, demo_lead
from oralsite.jobs.models import Job
from oralsite.progress import Progress
from oralsite.projects.models import Project

# The two get the same folds, so the demo has a pair to compare.
HISTOLOGY_PRESETS = ("histology-cutouts", "histology-texture")
QUICKEST = "resnet18"  # a third of the default's work, and the drawn pictures need no better


def queue_demo_training(project: Project, progress: Progress) -> None:
    standing = Experiment.objects.filter(project=project).exclude(job__status__in=Job.UNSUCCESSFUL)
    for preset in HISTOLOGY_PRESETS if project.name == HISTOLOGY else ("drawn-regions",):
        plan = make_plan(project, preset, backbone=QUICKEST)
        if not standing.filter(stored_plan__recipe=plan.recipe.value).exists():
            start_experiment(project=project, plan=plan, actor=demo_lead())
