"""Split a dataset's unlocked patients into folds, and keep the split for other experiments."""

from collections.abc import Collection, Iterable

from django.db import transaction

from classifier.models import Place, Sample, Split
from classifier.plans.splitting.splits import Cohort, Fold, LabelledSample
from oralsite.projects.models import Project


def cohort_of(
    samples: Iterable[Sample], positive: Collection[str], *, graded: bool = False, ordinal: bool = False
) -> Cohort[int]:
    return Cohort(
        (
            LabelledSample(
                sample.case.patient_id,
                sample.label in positive,
                sample.site.name,
                sample.label if graded else "",
                sample.link,
                sample.trains_only,
            )
            for sample in samples
            if not sample.locked
        ),
        sides_suffice=ordinal,
    )


@transaction.atomic
def store_split(project: Project, protocol: str, folds: list[Fold[int]]) -> Split:
    """An earlier split with the same patients in the same folds is taken again."""
    tested_in = {patient: fold.number for fold in folds for patient in fold.test}
    places = {
        patient: tested_in.get(patient) for patient in set(tested_in).union(*(one.train for one in folds))
    }
    for earlier in project.splits.filter(protocol=protocol, fold_count=len(folds)):
        if dict(earlier.places.values_list("patient", "fold")) == places:
            return earlier
    split = Split.objects.create(project=project, protocol=protocol, fold_count=len(folds))
    Place.objects.bulk_create(Place(split=split, patient_id=pk, fold=fold) for pk, fold in places.items())
    return split
