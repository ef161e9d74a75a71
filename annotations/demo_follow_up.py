"""The demo's habits, its own field and its follow-up. All follow from each picture's severity, by chance."""

from datetime import date, timedelta

import numpy as np
from django.db import transaction

from annotations.demo import severity_of
from annotations.models import Case, Treatment
from annotations.models.records import Habit, Sex
from annotations.services.fields.defining import add_field
from annotations.services.follow_up.recording import Course, record_follow_ups
from annotations.services.follow_up.versions import name_version
from annotations.services.records.validation import EXTRA
from annotations.services.records.writing import change_records
from annotations.sheets.follow_up.course import DAYS_PER_YEAR
from oralsite.demo import HISTOLOGY, demo_lead
from oralsite.progress import Progress
from oralsite.projects.models import Project

KI67 = "Ki-67"
VERSION = "Simulated follow-up"
FIRST_BIOPSY = date(2012, 1, 1)


@transaction.atomic
def add_demo_follow_up(project: Project, progress: Progress) -> None:
    if project.name != HISTOLOGY or project.follow_up_versions.exists():
        return
    field = {"label": KI67, "kind": "number", "unit": "%", "bands": [15, 30]}
    add_field(project=project, values=field, actor=demo_lead())
    courses = {case.pk: _simulate(case) for case in project.cases.select_related("patient")}
    record_follow_ups(project=project, courses=courses, actor=demo_lead())
    name_version(project=project, name=VERSION, actor=demo_lead())


def _simulate(case: Case) -> Course:
    """Far more lesions transform than in life, so that forty of them give curves to look at."""
    random = np.random.default_rng(list(f"follow-up/{case.patient.pseudonym}".encode()))
    severity, age = severity_of(case.patient.pseudonym), round(random.normal(60, 10))
    ki67, tobacco = round(max(random.normal(12 + 20 * severity, 8), 1)), str(random.choice(Habit.values))
    habits = {"age": age, "sex": str(random.choice([Sex.FEMALE, Sex.MALE])), "tobacco": tobacco}
    change_records([case.patient], habits, actor=None)
    if random.random() > 0.08:
        change_records([case], {EXTRA + KI67: str(ki67)}, actor=None)
    excised = random.random() < severity
    hazard = 0.12 * np.exp(3 * (severity - 0.5) + 0.08 * (ki67 - 22) - 0.3 * excised)
    years = {
        "transformation": 0.3 + random.exponential(1 / hazard),
        "death": random.exponential(40 * np.exp((60 - age) / 12)),
        "": random.uniform(3, 10),
    }
    end = min(years, key=years.__getitem__)
    days = round(years[end] * DAYS_PER_YEAR)
    return Course(
        days,
        FIRST_BIOPSY + timedelta(int(random.integers(1000))),
        transformation=days if end == "transformation" else None,
        death=days if end == "death" else None,
        treatment=Treatment.EXCISION if excised else Treatment.OBSERVATION,
    )
