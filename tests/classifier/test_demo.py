from classifier.demo import queue_demo_training
from classifier.models import Experiment
from oralsite.demo import HISTOLOGY, load_demo
from oralsite.jobs.services import cancel
from oralsite.progress import no_progress
from oralsite.projects.models import Project
from tests.classifier.cohort import add_cohort
from tests.factories import add_region


def test_the_demo_queues_its_training_once_unless_it_was_stopped(db):
    load_demo()
    project = Project.objects.get(name=HISTOLOGY)
    add_cohort(project, patients=5)
    for image in project.images.all():
        add_region(image, kind="cutout")

    for _ in range(2):
        queue_demo_training(project, no_progress)
    cancel(Experiment.objects.get(name="ResNet-18 on cutouts").job)
    queue_demo_training(project, no_progress)
    assert project.predictors.count() == 3
