"""The job that ends an experiment. It loads the baselines' solver, which pages must not."""

from django.utils.translation import gettext as _

from classifier.models import Experiment
from classifier.services.evaluation.performance import score_experiment
from classifier.services.evaluation.seen_copies import mark_seen_copies
from classifier.services.familiarity.measuring import measure
from classifier.services.training.baselines import fit_baselines
from oralsite.jobs.models import Job
from oralsite.progress import Progress, part_of


def finish_experiment(job: Job, progress: Progress) -> None:
    experiment = Experiment.objects.get(job=job)
    fit_baselines(job, experiment, part_of(progress, 0, 0.4))
    measure(experiment, part_of(progress, 0.4, 0.8), job)
    progress(0.8, _("Scoring the held-out patients"))
    mark_seen_copies(experiment)
    results = score_experiment(experiment)
    Experiment.objects.filter(job__in=job.while_running()).update(stored_results=results.as_json())
