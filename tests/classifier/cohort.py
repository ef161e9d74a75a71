"""A few patients whose diagnosis shows in texture, and never in colour."""

import numpy as np

from classifier.models import Experiment
from classifier.services.datasets.planning import make_plan
from classifier.services.training.experiments import start_experiment
from oralsite.projects.scales import Scale
from oralsite.projects.services.projects import create_project
from tests.factories import add_image, run_jobs

SIDE = 32


def tissue(severe, mark=0):
    """Smooth or chequered, in the same colours. `mark` changes one pixel, since an import refuses copies."""
    rows, columns = np.indices((SIDE, SIDE))
    dark = (rows // 4 + columns // 4) % 2 if severe else rows < SIDE // 2
    pixels = np.where(dark[..., None], (60, 20, 110), (220, 170, 200)).astype(np.uint8)
    pixels[0, 0, 0] ^= mark % 256
    return pixels


def add_cohort(project, patients=4, cases_each=1):
    for number in range(patients):
        for case in range(cases_each):
            severe = number % 2
            pixels = tissue(severe, mark=number * cases_each + case)
            add_image(project, patient=f"P{number}", diagnosis=project.scale[severe], pixels=pixels)


def join_site(project, site="South", patients=4, first=100):
    """Patients like those of `add_cohort`. A case has its patient's name, such as South-0."""
    for number in range(patients):
        name, pixels = f"{site}-{first + number - 100}", tissue(number % 2, mark=first + number)
        add_image(
            project, patient=name, case=name, diagnosis=project.scale[number % 2], site=site, pixels=pixels
        )
    return project.sites.get(name=site)


def graded_project(lead, **patients):
    """So many patients of each grade. The first is negative; the higher a grade, the more is chequered."""
    grades = tuple(patients)
    project = create_project(name="Graded", scale=Scale(grades, grades[1:]), lead=lead)
    for place, grade in enumerate(grades):
        for number in range(patients[grade]):
            pixels, width = tissue(False, mark=number), SIDE * (place + 2) // (len(grades) + 1) * (place > 0)
            pixels[1:, :width] = tissue(True)[1:, :width]
            add_image(project, patient=f"{grade}-{number}", diagnosis=grade, pixels=pixels)
    return project


def add_photographs(project, patients=4):
    """Of the patients of `add_cohort`, each in a case of its own."""
    for number in range(patients):
        pixels = np.rot90(tissue(number % 2, mark=number))[..., ::-1].copy()
        image = add_image(project, patient=f"P{number}", diagnosis=project.scale[number % 2], pixels=pixels)
        project.images.filter(pk=image.pk).update(kind="photograph")


def queue(project, **options):
    quick = {"backbone": "resnet18", "samples": "grid", "size": SIDE, "protocol": "kfold:2"}
    plan = make_plan(project, **quick | options)
    return start_experiment(project=project, plan=plan, actor=None)


def train(project, **options):
    experiment = queue(project, **options)
    run_jobs()
    experiment = Experiment.objects.get(pk=experiment.pk)
    assert experiment.is_finished, experiment.job.error
    return experiment
