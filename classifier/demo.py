"""The demo's models. They are queued and trained like any other."""

from django.db import transaction

from annotations.demo_follow_up import KI67
from classifier.models import Experiment, Origin
from classifier.services.combining.requests import Request
from classifier.services.combining.starting import start_combination
from classifier.services.datasets.planning import make_plan
from classifier.services.training.experiments import draft_experiment, start_draft
from oralsite.demo import HISTOLOGY, demo_lead
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue_whole
from oralsite.progress import Progress
from oralsite.projects.models import Project

COMBINED_PRESET = "histology-cutouts"
# The two get the same folds, so the demo has a pair to compare.
HISTOLOGY_PRESETS = (COMBINED_PRESET, "histology-texture")
QUICKEST = "resnet18"  # a third of the default's work, and the drawn pictures need no better
COMBINATION = "Risk from histology, Ki-67 and tobacco"


def queue_demo_training(project: Project, progress: Progress) -> None:
    standing = Experiment.objects.filter(project=project).exclude(job__status__in=Job.UNSUCCESSFUL)
    for preset in HISTOLOGY_PRESETS if project.name == HISTOLOGY else ("drawn-regions",):
        plan = make_plan(project, preset, backbone=QUICKEST)
        if standing.filter(stored_plan__recipe=plan.recipe.value).exists():
            continue
        draft, lead = draft_experiment(project, plan), demo_lead()
        with transaction.atomic():
            then = (
                enqueue_whole("demo-risk", project=project, actor=lead) if preset == COMBINED_PRESET else None
            )
            start_draft(project=project, draft=draft, name="", actor=lead, parent=then)


def queue_demo_combination(job: Job, progress: Progress) -> None:
    """It runs when the training that is its part has finished."""
    project = job.project
    if not project.predictors.filter(origin=Origin.COMBINED).exists():
        models, version = [Experiment.objects.get(job__parent=job)], project.follow_up_versions.last()
        request = Request(models, [KI67, "tobacco"], horizon_years=5, version=version, name=COMBINATION)
        start_combination(project=project, request=request, actor=demo_lead())
