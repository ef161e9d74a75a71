"""The answers that the training form offers, with what the project has for each."""

from dataclasses import dataclass, field
from functools import cached_property

from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from classifier.models import Predictor
from classifier.plans.presets import PRESETS
from classifier.plans.recipes import Kind, Plan, SampleKind
from classifier.services.datasets.kinds import images_of, kinds_in
from classifier.services.datasets.locks import locked_patients
from classifier.services.datasets.planning import suggest_preset
from classifier.services.datasets.sampling import DRAWN
from classifier.services.datasets.slide_samples import slides_among
from classifier.services.datasets.supply import Supply, supply_for
from classifier.services.predictors.origins import training_of
from classifier.services.training.experiments import model_title
from frontend.reporting.plan_words import CHOICES
from oralsite.projects.models import Project

PROPOSED, COPY = "proposed", "copy"
SAMPLES = {
    SampleKind.SLIDES: _("All the tissue of each slide. Finds a small focus, and needs no drawing."),
    SampleKind.GRID: _("Each image is cut into small squares. Needs no drawing."),
    SampleKind.IMAGES: _("Each image is made smaller and seen at once. Needs no drawing."),
    SampleKind.CUTOUTS: _("The squares that were placed along the basal border."),
    SampleKind.REGIONS: _("Each outline, such as a lesion and the normal mucosa beside it."),
    SampleKind.PATCHES: _("Small squares inside each outline."),
}


@dataclass(frozen=True)
class Note:
    """Shown while its kind of image is chosen."""

    kind: Kind
    text: str
    recommended: bool = False


@dataclass(frozen=True)
class Option:
    value: str
    title: str
    text: str
    notes: list[Note] = field(default_factory=list)
    kinds: list[Kind] | None = None  # it is offered only for these, unless it is already chosen
    disabled: bool = False


class Questions:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.present = kinds_in(project) or [Kind.HISTOLOGY]

    @cached_property
    def supplies(self) -> dict[tuple[Kind, SampleKind], Supply]:
        return {
            (kind, samples): supply_for(self.project, Plan(kind=kind).with_options(samples=samples))
            for kind in self.present
            for samples in SAMPLES
        }

    @cached_property
    def recommended(self) -> dict[Kind, SampleKind]:
        return {kind: suggest_preset(self.project, kind).plan.samples for kind in self.present}

    @cached_property
    def has_slides(self) -> bool:
        return slides_among(images_of(self.project)).exists()

    @property
    def is_mixed(self) -> bool:
        return len(self.present) > 1

    @property
    def is_empty(self) -> bool:
        return not any(one.images or one.unapproved for one in self.supplies.values())

    @property
    def about_locked(self) -> str:
        if not (count := len(locked_patients(self.project))):
            return ""
        return ngettext(
            "%(count)d locked patient is not counted, because no model learns from them.",
            "%(count)d locked patients are not counted, because no model learns from them.",
            count,
        ) % {"count": count}

    @property
    def kinds(self) -> list[Option]:
        def most(kind: Kind) -> Supply:
            return max((self.supplies[kind, one] for one in SAMPLES), key=lambda one: one.images)

        return [Option(one, CHOICES["kind"][one], _images(most(one))) for one in self.present]

    @property
    def samples(self) -> list[Option]:
        options = []
        for samples, text in SAMPLES.items():
            has = {kind: self.supplies[kind, samples] for kind in self.present}
            notes = [
                Note(kind, _counted(one, samples), self.recommended[kind] is samples)
                for kind, one in has.items()
            ]
            offered = [
                kind for kind, one in has.items() if samples not in DRAWN or one.regions + one.unapproved
            ]
            if samples is SampleKind.SLIDES:
                offered = [Kind.HISTOLOGY] if self.has_slides else []
            options.append(Option(samples, CHOICES["samples"][samples], str(text), notes, offered))
        return options

    @property
    def targets(self) -> list[Option]:
        sides = gettext("Positive: %(positive)s. Negative: %(negative)s.") % {
            "positive": ", ".join(self.project.positive),
            "negative": ", ".join(self.project.negative),
        }
        grades = {
            kind: max((self.supplies[kind, one].grades for one in SAMPLES), key=len) for kind in self.present
        }
        if all(len(found) < 3 for found in grades.values()):
            text, notes = gettext("Needs patients of three grades or more."), []
        else:
            text = gettext("Gives a probability for each grade, and also positive or negative.")
            notes = [Note(kind, _patients_by_grade(found)) for kind, found in grades.items()]
        return [
            Option("false", gettext("Positive or negative"), sides),
            Option("true", gettext("The grade"), text, notes, disabled=not notes),
        ]

    @property
    def published(self) -> list[Option]:
        return _presets(published=True)

    @property
    def other_presets(self) -> list[Option]:
        return _presets(published=False)


def proposed_option(plan: Plan) -> Option:
    text = gettext(
        "A pretrained network describes each sample or tile, and a small classifier learns from that. "
        "It needs no GPU, and gives heat maps."
    )
    return Option(PROPOSED, gettext("Proposed: %(model)s") % {"model": model_title(plan)}, text)


def copy_option(original: Predictor, plan: Plan) -> Option:
    sentences = [gettext("The same settings, on the data as they are now.")]
    if experiment := training_of(original):
        had = experiment.dataset.samples.values_list("case__patient", flat=True).distinct()
        if new := len(supply_for(original.project, plan).patients.difference(had)):
            joining = ngettext(
                "That includes %(count)d new patient.", "That includes %(count)d new patients.", new
            )
            sentences.append(joining % {"count": new})
    project = original.project
    sites = list(project.sites.filter(name__in=plan.sites).values_list("name", flat=True))
    if sites:
        only = gettext("It takes only these sites: %(sites)s. You can change that under Advanced.")
        sentences.append(only % {"sites": ", ".join(sites)})
    labels = project.labels.values_list("name", flat=True)
    if gone := [*sorted(set(plan.sites) - set(sites)), *sorted(set(plan.labels) - set(labels))]:
        missing = gettext("Check the sites and labels under Advanced, because the project has no %(names)s.")
        sentences.append(missing % {"names": ", ".join(f"“{name}”" for name in gone)})
    return Option(COPY, gettext("A copy of “%(name)s”") % {"name": original}, " ".join(sentences))


def _presets(*, published: bool) -> list[Option]:
    chosen = [one for one in PRESETS.values() if one.is_published == published]
    return [Option(one.name, gettext(one.title), gettext(one.description)) for one in chosen]


def _images(supply: Supply) -> str:
    if not supply.images:
        return gettext("None has a reference diagnosis yet.")
    images = ngettext("%(count)d image", "%(count)d images", supply.images) % {"count": supply.images}
    count = len(supply.patients)
    return " · ".join([images, ngettext("%(count)d patient", "%(count)d patients", count) % {"count": count}])


def _counted(supply: Supply, samples: SampleKind) -> str:
    if samples not in DRAWN:
        return _images(supply)
    parts = []
    if count := supply.regions:
        drawn = (
            ngettext("%(count)d cutout", "%(count)d cutouts", count)
            if samples is SampleKind.CUTOUTS
            else ngettext("%(count)d region", "%(count)d regions", count)
        )
        parts += [drawn % {"count": count}, _images(supply)]
    if count := supply.unapproved:
        waiting = ngettext("%(count)d waits for review", "%(count)d wait for review", count)
        parts.append(waiting % {"count": count})
    return " · ".join(parts) or gettext("This project has none yet. Draw some, or choose other samples.")


def _patients_by_grade(grades: dict[str, int]) -> str:
    if len(grades) < 3:
        return gettext("This kind of image has fewer than three grades.")
    counts = ", ".join(f"{grade} {count}" for grade, count in grades.items())
    return gettext("Patients: %(counts)s") % {"counts": counts}
