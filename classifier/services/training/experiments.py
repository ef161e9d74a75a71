from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from classifier.models import Experiment, Split
from classifier.plans.backbones import backbone_title
from classifier.plans.errors import PlanError
from classifier.plans.recipes import Plan, Recipe, SampleKind
from classifier.plans.splitting.splits import Fold
from classifier.plans.splitting.trainings import split_into_jobs, trainings_of
from classifier.services.datasets.examples import slides_in
from classifier.services.datasets.freezing import freeze
from classifier.services.datasets.kinds import settle_kind
from classifier.services.datasets.sampling import Selection, select_samples
from classifier.services.datasets.splits import cohort_of, store_split
from classifier.services.features.estimates import EmbeddingEstimate, estimate_embedding
from classifier.services.training.fitting_outliners import default_pairing
from classifier.services.training.names import free_name
from oralsite.jobs.models import Job
from oralsite.jobs.services import enqueue_part, enqueue_whole, resume
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal

SAMPLE_NAMES = {
    SampleKind.GRID: gettext_lazy("tiles"),
    SampleKind.CUTOUTS: gettext_lazy("cutouts"),
    SampleKind.PATCHES: gettext_lazy("patches"),
    SampleKind.REGIONS: gettext_lazy("regions"),
    SampleKind.IMAGES: gettext_lazy("whole images"),
    SampleKind.SLIDES: gettext_lazy("whole slides"),
}
DEFAULT_NAMES = {
    SampleKind.GRID: gettext_lazy("%(model)s on tiles"),
    SampleKind.CUTOUTS: gettext_lazy("%(model)s on cutouts"),
    SampleKind.PATCHES: gettext_lazy("%(model)s on patches"),
    SampleKind.REGIONS: gettext_lazy("%(model)s on regions"),
    SampleKind.IMAGES: gettext_lazy("%(model)s on whole images"),
    SampleKind.SLIDES: gettext_lazy("%(model)s on whole slides"),
}
TRAINING_SHARE = 0.95  # of an experiment's work; the rest is baselines and scoring


class Unworkable(PlanError):
    """Names the setting to look at, so that a form can show the message beside it."""

    def __init__(self, message: str, setting: str) -> None:
        super().__init__(message)
        self.setting = setting


@dataclass(frozen=True)
class Draft:
    """What an experiment would train on. Nothing of it is saved yet."""

    plan: Plan
    selection: Selection
    folds: list[Fold[int]]
    split: Split | None = None  # where its folds are those of another model

    def embedding(self, project: Project) -> EmbeddingEstimate | None:
        """For whole slides. Locked ones are embedded when they are tested."""
        free = (one for one in self.selection.samples if not one.locked)
        return estimate_embedding(project, self.plan, slides_in(free)) if self.plan.of_slides else None


def draft_experiment(
    project: Project, plan: Plan, split: Split | None = None, *, in_a_form: bool = False
) -> Draft:
    """With `split`, its folds replace the plan's protocol. A plan that cannot work is refused."""
    plan, patients = plan.with_options(kind=settle_kind(project, plan.kind, sites=plan.sites)), None
    # Also in a copy of an older model: samples are only ever taken by today's rule.
    plan = plan.with_options(tissue_rule=Plan.tissue_rule)
    if split:
        if not split.fold_count:
            raise Unworkable(_("That experiment has no folds to reuse. Choose another."), "protocol")
        plan = plan.with_options(protocol=split.protocol)
        patients = set(split.places.values_list("patient", flat=True))
    with _blaming("samples"):
        selection = select_samples(project, plan, patients, in_a_form=in_a_form)
    graded = bool(selection.grades(project.scale))
    cohort = cohort_of(selection.samples, project.positive, graded=graded, ordinal=plan.is_ordinal)
    with _blaming("samples"):
        cohort.require_each_class()
    with _blaming("protocol"):
        if split is None:
            return Draft(plan, selection, cohort.split(plan.protocol, plan.seed))
        tested = [fold & cohort.patients for fold in split.test_patients()]
        if not all(tested):
            raise PlanError(_("One of the reused folds has no patient left to test. Choose new folds."))
        allowed = [fold & cohort.testable for fold in tested]
        if not any(allowed):
            raise PlanError(
                _("An outliner learnt from every patient that those folds test. Choose new folds.")
            )
        # Without those who may only train, they are a split of their own, and the others keep their folds.
        folds = cohort.folds(filter(None, allowed), plan.protocol)
        return Draft(plan, selection, folds, split if allowed == tested else None)


@contextmanager
def _blaming(setting: str, refused: type[Refusal] = PlanError) -> Iterator[None]:
    try:
        yield
    except refused as error:
        raise Unworkable(str(error), setting) from error


def start_experiment(
    *, project: Project, plan: Plan, name: str = "", split: Split | None = None, actor: User | None
) -> Experiment:
    """Freeze the samples and queue the training. A refusal leaves nothing behind."""
    return start_draft(project=project, draft=draft_experiment(project, plan, split), name=name, actor=actor)


def start_draft(
    *, project: Project, draft: Draft, name: str, actor: User | None, parent: Job | None = None
) -> Experiment:
    if embedding := draft.embedding(project):
        with _blaming("samples", Refusal):
            embedding.require_room()
    with transaction.atomic():
        dataset = freeze(project, draft.selection)
        experiment = Experiment.objects.create(
            **Experiment.fields_from(draft.plan, dataset),
            **default_pairing(dataset),
            name=free_name(project, name.strip() or default_name(project, draft)),
            split=draft.split or store_split(project, str(draft.plan.protocol), draft.folds),
            job=queue_trainings(project, draft.plan, len(draft.folds), actor, parent),
            created_by=actor,
        )
        audit.record("experiment.started", project=project, actor=actor, target=experiment)
    return experiment


def queue_trainings(
    project: Project, plan: Plan, folds: int, actor: User | None, parent: Job | None = None, share: float = 1
) -> Job:
    job = enqueue_whole("train", project=project, actor=actor, parent=parent, share=share)
    trainings = trainings_of(plan, folds)
    for some in split_into_jobs(plan, trainings):
        enqueue_part("fit", parent=job, share=TRAINING_SHARE * len(some) / len(trainings), trainings=some)
    return job


@transaction.atomic
def resume_experiment(*, experiment: Experiment, actor: User | None) -> None:
    """Go on from the fits that had finished."""
    if experiment.dataset.erased_patients:
        raise Refusal(_("A patient was erased from this experiment's data. Train a copy of it instead."))
    if experiment.searches.exists():
        raise Refusal(_("This experiment is part of a design search. Resume the search instead."))
    resume(experiment.job)
    audit.record("experiment.resumed", project=experiment.project, actor=actor, target=experiment)


def model_title(plan: Plan) -> str:
    match plan.recipe:
        case Recipe.PROBE | Recipe.SLIDE:
            return backbone_title(plan.backbone)
        case Recipe.TEXTURE:
            return _("Texture")
        case Recipe.MLP:
            return f"MLP {plan.layers}×{plan.width} {plan.loss.upper()}"
        case Recipe.FINETUNE:
            return _("Fine-tuned %(network)s") % {"network": backbone_title(plan.backbone)}


def default_name(project: Project, draft: Draft) -> str:
    name = DEFAULT_NAMES[draft.plan.samples] % {"model": model_title(draft.plan)}
    return _("%(name)s, grades") % {"name": name} if draft.selection.grades(project.scale) else name
