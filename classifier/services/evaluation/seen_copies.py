"""Take back the held-out scores of fits that saw a patient's picture under another patient.

New splits never let that happen. It comes to light where a pair is reopened, or was found after the freezing.
What the outliners behind a dataset learnt of a diagnosis, all its fits have seen.
"""

from collections import defaultdict

from django.db.models import Exists, OuterRef

from annotations.services.records.shared_pictures import sharing_pictures
from classifier.models import Experiment, Fit, Prediction
from classifier.services.datasets.outliners import diagnostic_outliners
from classifier.services.evaluation.rescoring import rescore
from oralsite.linking import with_linked
from oralsite.projects import audit
from oralsite.projects.models import Project


def recheck_experiments(project: Project) -> None:
    for experiment in Experiment.objects.filter(project=project).select_related("dataset", "split"):
        if mark_seen_copies(experiment) and experiment.stored_results:
            before = experiment.headline.model.balanced_accuracy.value
            rescore(experiment)
            facts = {"left_out": patients_left_out(experiment), "balanced_accuracy_before": before}
            audit.record("experiment.rescored", project=project, actor=None, target=experiment, **facts)


def mark_seen_copies(experiment: Experiment) -> bool:
    """Returns whether anything changed."""
    patient_of = dict(experiment.dataset.samples.values_list("image", "case__patient").order_by().distinct())
    groups = sharing_pictures(experiment.project, patient_of)
    of_it, linked = {"fit__experiment": experiment}, frozenset[int]().union(*groups)
    seen = defaultdict(set)
    for link in (Fit.training_patients, Fit.tuning_patients):
        for fit, patient in link.through.objects.filter(**of_it, patient__in=linked).values_list(
            "fit", "patient"
        ):
            seen[fit].add(patient)
    due = {(fit, one) for fit, patients in seen.items() for one in with_linked(patients, groups) - patients}
    if exposed := _seen_by_outliners(experiment, patient_of):
        due |= {(fit, one) for fit in experiment.fits.values_list("pk", flat=True) for one in exposed}
    marks = Fit.copied_patients.through
    marked = {
        (fit, one): pk for pk, fit, one in marks.objects.filter(**of_it).values_list("pk", "fit", "patient")
    }
    # A fit has still seen the copy of a patient who was erased since.
    stale = set() if experiment.dataset.erased_patients else marked.keys() - due
    marks.objects.filter(pk__in=[marked[one] for one in stale]).delete()
    new = [marks(fit_id=fit, patient_id=patient) for fit, patient in due - marked.keys()]
    marks.objects.bulk_create(new, batch_size=1000, ignore_conflicts=True)
    return bool(new or stale)


def _seen_by_outliners(experiment: Experiment, patient_of: dict[int, int]) -> set[int]:
    """Those who were to be tested, and turn out to share a picture with a patient who taught one."""
    if not (outliners := diagnostic_outliners([experiment.dataset])):
        return set()
    taught = [pair for one in outliners for pair in one.learnt_images.values_list("pk", "case__patient")]
    groups = sharing_pictures(experiment.project, dict(taught) | patient_of)
    seen = with_linked((patient for one in outliners for patient in one.patients_seen()), groups)
    tested = experiment.dataset.samples.filter(trains_only=False).values_list("case__patient", flat=True)
    return set(tested) & seen


def patients_left_out(experiment: Experiment) -> int:
    """How many patients have scores that do not count, since their fit saw a copy."""
    scored = Prediction.objects.filter(fit=OuterRef("fit"), sample__case__patient=OuterRef("patient"))
    marks = Fit.copied_patients.through.objects.filter(Exists(scored), fit__experiment=experiment)
    return marks.values("patient").distinct().count()
