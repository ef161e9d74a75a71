"""Rows for long lists: a patient, a case and an image for each number, without pixels."""

import random

from django.db import transaction

from annotations.models import Case, Image, Patient
from annotations.models.records import Habit, OralSite, Sex


@transaction.atomic
def add_records(project, sites, numbers):
    draw = random.Random(0)
    # Scrambled, so that no sort is served by the order of insertion.
    codes = [f"{number * 7919 % 1_000_003:07}" for number in numbers]
    patients = Patient.objects.bulk_create(
        Patient(
            project=project,
            site=draw.choice(sites),
            pseudonym=f"P{code}",
            age=draw.choice([None, *range(20, 90)]),
            sex=draw.choice(["", *Sex.values]),
            tobacco=draw.choice(["", *Habit.values]),
        )
        for code in codes
    )
    cases = Case.objects.bulk_create(
        Case(
            project=project,
            patient=patient,
            code=f"C{code}",
            reference=draw.choice(["", *project.scale]),
            oral_site=draw.choice(["", *OralSite.values]),
            exclusion_reason="Blurred" if draw.random() < 0.05 else "",
        )
        for code, patient in zip(codes, patients, strict=True)
    )
    Image.objects.bulk_create(
        Image(
            project=project,
            case=case,
            kind="histology",
            name=f"{code}.jpg",
            sha256=code * 9,
            width=9,
            height=9,
        )
        for code, case in zip(codes, cases, strict=True)
    )
