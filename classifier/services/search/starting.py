"""Check a search, estimate its time, and freeze everything that its stages will use."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from classifier.models import Sample, Search
from classifier.models.searches import LONGEST_NAME
from classifier.plans.errors import PlanError
from classifier.plans.recipes import SampleKind
from classifier.plans.search.design import DESIGNS, Design
from classifier.plans.search.time import Workload
from classifier.plans.splitting.splits import Fold
from classifier.plans.windows import square_around
from classifier.services.datasets.freezing import freeze
from classifier.services.datasets.locks import lock_patients
from classifier.services.datasets.planning import kind_for, make_plan, suggest_preset
from classifier.services.datasets.sampling import SQUARES, Selection, select_samples
from classifier.services.datasets.splits import cohort_of, store_split
from oralsite.jobs.services import enqueue, resume
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal


@dataclass(frozen=True)
class Draft:
    """What a search would run on. Nothing of it is saved yet."""

    design: Design
    selection: Selection
    folds: list[Fold[int]]
    to_lock: frozenset[int]

    @property
    def workload(self) -> Workload:
        samples = sum(not sample.locked for sample in self.selection.samples)
        return Workload(self.design, samples, len(self.folds), min(len(fold.train) for fold in self.folds))

    @property
    def patients(self) -> int:
        return len({sample.case.patient_id for sample in self.selection.samples if not sample.locked})

    @property
    def locked_patients(self) -> int:
        return len({sample.case.patient_id for sample in self.selection.samples if sample.locked})


def make_design(project: Project, preset: str, **options: Any) -> Design:
    """Cutouts where the project has them, and otherwise tiles. None leaves a choice to the preset."""
    kind = kind_for(project, DESIGNS[preset].plan.kind, options)
    drawn = suggest_preset(project, kind).plan.samples is SampleKind.CUTOUTS
    samples = options.get("samples") or (SampleKind.CUTOUTS if drawn else SampleKind.GRID)
    if samples == SampleKind.SLIDES:
        raise PlanError(_("A design search cannot learn from whole slides. Choose tiles or cutouts."))
    size = make_plan(project, kind=kind, samples=samples, size=options.get("size")).size
    return DESIGNS[preset].with_options(**options | {"kind": kind, "samples": samples, "size": size})


def draft_search(project: Project, design: Design) -> Draft:
    """A search that cannot work, or whose winner nobody could judge, is refused."""
    plan, to_lock = design.plan, frozenset[int]()
    selection = select_samples(project, plan)
    if not any(sample.locked for sample in selection.samples):
        everyone = cohort_of(selection.samples, project.positive)
        to_lock = everyone.to_lock(design.lock_percent / 100, plan.seed)
        for sample in selection.samples:
            sample.locked = sample.case.patient_id in to_lock
    locked = [sample for sample in selection.samples if sample.locked]
    try:
        folds = cohort_of(selection.samples, project.positive).split(plan.protocol, plan.seed)
    except PlanError as error:
        aside = len({sample.case.patient_id for sample in locked})
        note = _("This does not count the %(count)d that are set aside to test the winner.") % {
            "count": aside
        }
        raise PlanError(f"{error} {note}" if aside else str(error)) from None
    if len({sample.label in project.positive for sample in locked}) < 2:
        raise PlanError(_("The locked patients are all of one class. Lock some of the other class too."))
    return Draft(design, selection, folds, to_lock)


@transaction.atomic
def start_search(*, project: Project, draft: Draft, name: str = "", actor: User | None) -> Search:
    design, workload = draft.design, draft.workload
    if len(name) > LONGEST_NAME:
        raise Refusal(_("A search's name can have up to %(most)d characters.") % {"most": LONGEST_NAME})
    if draft.to_lock:
        lock_patients(project=project, patients=project.patients.filter(pk__in=draft.to_lock), actor=actor)
    half = freeze(project, _halved(draft.selection)) if design.half_size else None
    search = Search.objects.create(
        project=project,
        name=name or _("Search %(number)d") % {"number": project.searches.count() + 1},
        stored_design=design.as_json(),
        dataset=freeze(project, draft.selection),
        half_dataset=half,
        split=store_split(project, str(design.plan.protocol), draft.folds),
        training_patients=workload.training_patients,
        estimated_seconds=workload.seconds,
        job=enqueue("search", project=project, actor=actor),
        created_by=actor,
    )
    audit.record(
        "search.started", project=project, actor=actor, target=search, optimistic=design.select_on_test
    )
    return search


def search_numbered(project: Project, number: int) -> Search:
    if search := project.searches.filter(pk=number).first():
        return search
    known = ", ".join(f"{one.pk} ({one.name})" for one in project.searches.all())
    if not known:
        raise Refusal(_("%(project)s has no search yet.") % {"project": project})
    raise Refusal(
        _("%(project)s has no search %(number)d. Searches: %(known)s.")
        % {"project": project, "number": number, "known": known}
    )


@transaction.atomic
def resume_search(*, search: Search, actor: User | None) -> None:
    """Go on from the trials that had finished."""
    if search.dataset.erased_patients:
        raise Refusal(_("A patient was erased from this search's data. Start a new search instead."))
    resume(search.job)
    audit.record("search.resumed", project=search.project, actor=actor, target=search)


def _halved(full: Selection) -> Selection:
    """The middle of each square, so that the two sizes differ in nothing else. Other samples just shrink."""
    square = full.plan.samples in SQUARES
    samples = [_middle_of(sample) if square else copy(sample) for sample in full.samples]
    return replace(full, plan=full.plan.with_options(size=full.plan.size // 2), samples=samples)


def _middle_of(sample: Sample) -> Sample:
    middle = copy(sample)
    window = square_around(sample.window, sample.width // 2, sample.image.width, sample.image.height)
    middle.x, middle.y, middle.width, middle.height = window.x, window.y, window.width, window.height
    return middle
