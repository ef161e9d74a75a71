"""The first release froze no dataset's patients. Migrating, or reading archive 1, takes today's records."""

from collections import defaultdict
from collections.abc import Iterator

from django.utils import timezone

from oralsite.archiving import Row, Rows


def cohorts(rows: Rows) -> Iterator[Row]:
    patients = {row["id"]: row for row in rows("annotations.patient")}
    patient_of = {row["id"]: patients[row["patient"]] for row in rows("annotations.case")}
    pairs = sorted({(row["dataset"], row["case"]) for row in rows("classifier.sample")})
    now = timezone.now()
    numbers: dict[int, dict[int, int]] = defaultdict(dict)
    for pk, (dataset, case) in enumerate(pairs, start=1):
        patient = patient_of[case]
        number = numbers[dataset].setdefault(patient["id"], len(numbers[dataset]) + 1)
        links = {"id": pk, "dataset": dataset, "case": case, "patient_number": number, "recorded_at": now}
        yield links | {name: patient[name] for name in ("site", "age", "sex")}


def add_cohorts(old: Rows, label: str) -> Iterator[Row]:
    return cohorts(old) if label == "classifier.datasetcase" else old(label)
