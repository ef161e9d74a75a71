"""A finalist is an experiment without folds: every unlocked patient helped to choose it."""

from django.utils.translation import gettext as _

from classifier.models import Experiment, Place, Search, Split
from classifier.plans.search.design import OPTIMISTIC, Candidate
from classifier.services.evaluation.performance import score_experiment
from classifier.services.search.titles import title_of
from classifier.services.training.fitting_outliners import default_pairing
from classifier.services.training.names import free_name
from oralsite.jobs.services import enqueue_whole


def create_finalist(search: Search, candidate: Candidate, share: float) -> Experiment:
    """Add the parts of its job in the same transaction."""
    design, project, dataset = search.design, search.project, search.dataset_of(candidate.size)
    # In the name, so that the warning goes wherever the model does: dashboards, reports and exports.
    note = f" ({_(OPTIMISTIC)})" if design.select_on_test else ""
    finalist = Experiment.objects.create(
        **Experiment.fields_from(design.plan_of(candidate), dataset),
        **default_pairing(dataset),
        name=free_name(project, f"{title_of(candidate)}, {search.name}{note}"),
        split=_without_folds(search),
        job=enqueue_whole("train", project=project, actor=search.created_by, parent=search.job, share=share),
        created_by=search.created_by,
    )
    search.finalists.add(finalist)
    return finalist


def adopt_evaluation(finalist: Experiment) -> None:
    """The locked patients are the only ones that it never saw, so they give its results."""
    finalist.stored_results = score_experiment(finalist, locked=True).as_json()
    finalist.save(update_fields=["stored_results"])


def _without_folds(search: Search) -> Split:
    split = Split.objects.create(project=search.project, protocol=search.split.protocol, fold_count=0)
    patients = search.split.places.values_list("patient", flat=True)
    Place.objects.bulk_create(Place(split=split, patient_id=patient) for patient in patients)
    return split
