"""Who a dataset's patients were when it was frozen."""

from django.utils import timezone

from annotations.models import Case
from classifier.models import Dataset, DatasetCase


def freeze_cohort(dataset: Dataset) -> None:
    cases = (
        Case.objects.filter(pk__in=dataset.samples.values("case")).select_related("patient").order_by("pk")
    )
    now = timezone.now()
    numbers: dict[int, int] = {}
    DatasetCase.objects.bulk_create(
        DatasetCase(
            dataset=dataset,
            case=case,
            patient_number=numbers.setdefault(case.patient_id, len(numbers) + 1),
            site_id=case.patient.site_id,
            age=case.patient.age,
            sex=case.patient.sex,
            recorded_at=now,
        )
        for case in cases
    )
