"""Queue a test on the locked patients. Each such look is logged."""

from django.db import transaction
from django.utils.translation import gettext as _

from classifier.models import Evaluation, Experiment
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue, enqueue_part
from oralsite.projects import audit
from oralsite.projects.models import User
from oralsite.refusal import Refusal


@transaction.atomic
def evaluate_locked(
    experiment: Experiment,
    actor: User | None,
    parent: Job | None = None,
    share: float = 1,
    *,
    known_tests: int | None = None,
) -> Evaluation:
    """Queue the scoring of the patients that were locked when the dataset was frozen, and log the look.

    `known_tests` is how many finished tests of this model the asker knew of. With more, it is not repeated.
    """
    experiment.require_finished()
    # Two requests at once take turns, so that the second finds the first one's test.
    Job.objects.select_for_update().get(pk=experiment.job_id)
    if experiment.evaluations.filter(job__status__in=Job.ACTIVE).exists():
        raise Refusal(_("This model is being tested on the locked patients already. Wait for the result."))
    if known_tests is not None and experiment.evaluations.exclude(results=None).count() > known_tests:
        raise Refusal(
            _("This model has been tested on the locked patients already, so it was not tested again.")
        )
    project = experiment.project
    patients = experiment.dataset.samples.filter(locked=True).values("case__patient").distinct().count()
    if not patients:
        raise Refusal(
            _("No patient of this experiment's data was locked. Lock test patients, then train again.")
        )
    job = (
        enqueue_part("evaluate", parent=parent, share=share)
        if parent
        else enqueue("evaluate", project=project, actor=actor)
    )
    audit.record("experiment.evaluated", project=project, actor=actor, target=experiment)
    return experiment.evaluations.create(job=job, patients=patients, created_by=actor)
