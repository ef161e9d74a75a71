"""A project's cutout size, and the labels and size that each published method draws with."""

from dataclasses import dataclass

from django.db import transaction
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.geometry.cutouts import MAX_CUTOUT, MIN_CUTOUT
from annotations.models import Label
from annotations.services.regions import labels
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal


@dataclass(frozen=True)
class DrawingPreset:
    title: Promise
    description: Promise
    negative: Promise
    positive: Promise
    cutout_size: int | None = None
    graded: bool = True  # its labels stand for the two sides of the scale

    def labels_for(self, project: Project) -> list[Label]:
        """The project's labels of these names as they are, or else new ones, not yet saved."""
        # Among several positive grades, only the case's reference can say which one a region has.
        positive = project.positive[0] if len(project.positive) == 1 else ""
        wanted = (
            (str(self.negative), project.negative[0], labels.NEGATIVE_COLOURS),
            (str(self.positive), positive, labels.POSITIVE_COLOURS),
        )
        return [
            labels.label_named(project, name)
            or Label(
                project=project,
                name=name,
                grade=grade if self.graded else "",
                colour=labels.free_colour(project, colours),
            )
            for name, grade, colours in wanted
        ]


PRESETS = {
    "histology": DrawingPreset(
        gettext_lazy("Histology: cutouts along the basal border"),
        gettext_lazy("Squares of 256 px, placed with the border tool, mostly inside the epithelium."),
        negative=gettext_lazy("not dysplastic"),
        positive=gettext_lazy("dysplastic"),
        cutout_size=256,
    ),
    "tissues": DrawingPreset(
        gettext_lazy("Histology: tissues, to teach an outliner"),
        gettext_lazy("Outline both on a few images. An outliner then proposes the cutouts on the others."),
        negative=gettext_lazy("epithelium"),
        positive=gettext_lazy("connective tissue"),
        graded=False,
    ),
    "photographs": DrawingPreset(
        gettext_lazy("Photographs: patches from drawn regions"),
        gettext_lazy("On each photograph, outline the lesion and some normal mucosa beside it."),
        negative=gettext_lazy("normal"),
        positive=gettext_lazy("suspicious"),
    ),
}


@transaction.atomic
def apply_preset(*, project: Project, preset: DrawingPreset, actor: User | None) -> None:
    """Add what is missing, and bring back what was retired. No label changes its meaning."""
    for label in preset.labels_for(project):
        if label.pk:
            labels.set_retired(label=label, retired=False, actor=actor)
        else:
            facts = labels.LabelFacts(label.name, label.colour, labels.free_key(project), label.grade)
            labels.save_label(label=label, facts=facts, actor=actor)
    if preset.cutout_size:
        set_cutout_size(project=project, size=preset.cutout_size, actor=actor)


@transaction.atomic
def set_cutout_size(*, project: Project, size: int, actor: User | None) -> None:
    """For cutouts placed from now on."""
    if not MIN_CUTOUT <= size <= MAX_CUTOUT:
        limits = {"least": MIN_CUTOUT, "most": MAX_CUTOUT}
        raise Refusal(_("Choose a size from %(least)d to %(most)d px.") % limits)
    project.cutout_size = size
    project.save(update_fields=["cutout_size"])
    audit.record("project.cutout_size", project=project, actor=actor, target=project, size=size)
