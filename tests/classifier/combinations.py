"""Cases without images, whose age and Ki-67 tell something of the diagnosis and of the outcome."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from annotations.models import Case, Patient
from annotations.services.follow_up.recording import Course, record_follow_ups
from classifier.models import Combination
from classifier.services.combining.documents import figures_of
from classifier.services.combining.requests import request_by_name
from classifier.services.combining.starting import start_combination
from classifier.services.combining.validating import validate_combination
from classifier.services.importing.planning import Options
from classifier.services.importing.saving import import_predictions
from classifier.services.validation.choosing import Wanted
from oralsite.projects.services.projects import site_named
from tests.factories import run_jobs

YEAR = 365.25


def add_cases(project, count=60, site="North", seed=0):
    """Every second one is positive."""
    random, place = np.random.default_rng(seed), site_named(project, site)
    patients = Patient.objects.bulk_create(
        Patient(
            project=project,
            site=place,
            pseudonym=f"{site}-{number}",
            age=round(random.normal(52 + 10 * (number % 2), 8)),
            sex=random.choice(["female", "male"]),
        )
        for number in range(count)
    )
    return Case.objects.bulk_create(
        Case(
            project=project,
            patient=patient,
            code=patient.pseudonym,
            reference=project.scale[-(number % 2)],
            extra={
                "ki67": f"{random.normal(20 + 8 * (number % 2), 6):.1f}",
                "shoe": str(random.normal(40, 3)),
            },
        )
        for number, patient in enumerate(patients)
    )


def follow(project, cases, seed=0):
    """Ki-67 raises the hazard of transformation, and age that of death."""
    random, courses = np.random.default_rng(seed), {}
    for case in cases:
        event = YEAR + random.exponential(5 * YEAR / np.exp((float(case.extra["ki67"]) - 24) / 6))
        death = random.exponential(20 * YEAR / np.exp((case.patient.age - 57) / 10))
        days = round(min(event, death, random.uniform(2, 12) * YEAR))
        ends = {"transformation": round(event), "death": round(death)}
        happened = next(({name: days} for name, day in ends.items() if day == days), {})
        courses[case.pk] = Course(days, treatment=("excision", "observation")[case.pk % 2], **happened)
    record_follow_ups(project=project, courses=courses, actor=None)


def import_scores(project, scores, name="Elsewhere", **options):
    """`scores` is by case."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "scores.csv")
        path.write_text("case,score\n" + "".join(f"{case.code},{score}\n" for case, score in scores.items()))
        return import_predictions(
            project=project, path=path, name=name, options=Options(**options), actor=None
        ).model


def telling_scores(project, cases, seed=1):
    random = np.random.default_rng(seed)
    return {
        one: 1 / (1 + np.exp(-random.normal(0.7 if one.reference in project.positive else -0.7)))
        for one in cases
    }


def start(project, **asked):
    return start_combination(project=project, request=request_by_name(project, **asked), actor=None)


def combine(project, **asked):
    started = start(project, **asked)
    run_jobs()
    combination = Combination.objects.get(pk=started.pk)
    assert combination.is_finished, combination.development.job.error
    return combination


def validate(combination, version=None, **wanted):
    cohort = validate_combination(
        combination=combination, wanted=Wanted(**wanted), version=version, actor=None
    )
    run_jobs()
    cohort.job.refresh_from_db()
    assert cohort.job.status == "done", cohort.job.error
    return figures_of(cohort)
