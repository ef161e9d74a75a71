"""A project of five grades, and models of each origin whose predictions are given."""

from django.utils import timezone

from classifier.models import (
    AcceptedSite,
    Dataset,
    Learner,
    Prediction,
    Predictor,
    Sample,
    Validation,
)
from classifier.services.datasets.cohort import freeze_cohort
from oralsite.projects.scales import TEMPLATES
from tests.classifier.sheets import import_sheet, sheet_of
from tests.raters.studies import add_model

GRADES = list(TEMPLATES["who"].grades)
NONE, MILD, MODERATE, SEVERE, CARCINOMA = GRADES


def give_five_grades(project):
    project.scale, project.positive = GRADES, GRADES[1:]
    project.save()


def likely(grade):
    """Probabilities that favour it."""
    return [0.6 if one == grade else 0.1 for one in GRADES]


def add_graded_model(project, grades, name="Ordinal"):
    """Trained here. In its folds it gave each case that grade."""
    model = add_model(project, {case: 1 - likely(one)[0] for case, one in grades.items()}, name=name)
    Predictor.objects.filter(pk=model.pk).update(grades=GRADES)
    Dataset.objects.filter(pk=model.dataset_id).update(grades=GRADES)
    for case, grade in grades.items():
        Prediction.objects.filter(fit__experiment=model, sample__case=case).update(
            probabilities=likely(grade)
        )
    return Predictor.objects.get(pk=model.pk)


def add_validation(model, grades, unfamiliar=()):
    target = {name: getattr(model, name) for name in ("unit", "scale", "positive", "grades")}
    dataset = Dataset.objects.create(project=model.project, kind="grid", size=32, left_out={}, **target)
    validation = Validation.objects.create(
        predictor=model, name="Later", dataset=dataset, threshold=0.5, finished_at=timezone.now()
    )
    model.experiment.fits.get_or_create(learner=Learner.MODEL, fold=None, training_accuracy=1)
    window = {"x": 0, "y": 0, "width": 32, "height": 32}
    for case, grade in grades.items():
        sample = Sample.objects.create(
            dataset=dataset, case=case, image=case.images.first(), reference_version=1, **window
        )
        validation.scores.create(
            sample=sample,
            score=1 - likely(grade)[0],
            probabilities=likely(grade) if model.grades else None,
            distance=2 if case in unfamiliar else 0.5,
        )
    freeze_cohort(dataset)
    return validation


def accept(validation, site):
    AcceptedSite.objects.create(
        predictor=validation.predictor, site=site, validation=validation, reason="Stain"
    )


def add_imported_model(project, said, header, name="Vendor", **choices):
    return import_sheet(
        project, sheet_of(said, *said.values(), header=header), name=name, choices=choices
    ).model
