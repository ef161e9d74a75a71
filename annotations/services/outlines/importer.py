"""Turn planned outlines into regions. The browser and the command line both come through here."""

from dataclasses import asdict, dataclass, field
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.formats.outlines import Drawing, Shape, tidy
from annotations.formats.registry import Format
from annotations.geometry.cutouts import as_cutout
from annotations.geometry.repair import Outline, repair, to_geojson
from annotations.models import Image, Label, RegionKind
from annotations.services.outlines.existing import ExistingRegions
from annotations.services.outlines.frames import Frame, frame_of
from annotations.services.outlines.plan import Match, OutlinePlan
from annotations.services.regions.labels import NEGATIVE_COLOURS, POSITIVE_COLOURS
from annotations.services.regions.saving import RegionChange, save_region
from oralsite.progress import Progress
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal

# Beyond this many, classes are free text and not a vocabulary. The rarer ones get no label.
MAX_CLASSES = 200
REGIONS_PER_TRANSACTION = 200
COLOURS = (*POSITIVE_COLOURS, *NEGATIVE_COLOURS)


@dataclass(frozen=True)
class OutlineChoices:
    """`labels` gives a class its label's name: empty for no label, and None to leave its shapes out."""

    labels: dict[str, str | None] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)
    unrotated: bool = False


@dataclass(frozen=True)
class OutlineRemark:
    """About one shape; without `shape`, about all of an image's; without `image` too, about a file."""

    file: str
    reason: str
    image: str = ""
    image_id: int | None = None
    shape: int | None = None


@dataclass(frozen=True)
class _Remarks:
    file: str
    image: Image

    def about(self, reason: str, shape: int | None = None) -> OutlineRemark:
        return OutlineRemark(self.file, reason, self.image.name, self.image.pk, shape)


@dataclass
class OutlineReport:
    added: int = 0
    known: int = 0
    new_labels: list[str] = field(default_factory=list)
    skipped: list[OutlineRemark] = field(default_factory=list)
    repaired: list[OutlineRemark] = field(default_factory=list)
    to_check: list[OutlineRemark] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def common_classes(plan: OutlinePlan) -> dict[str, int]:
    return dict(plan.classes.most_common(MAX_CLASSES))


class OutlineImporter:
    def __init__(self, project: Project, choices: OutlineChoices, actor: User | None) -> None:
        self._project, self._choices, self._actor = project, choices, actor
        self._labels = {label.name.casefold(): label for label in project.labels.all()}
        self._names: dict[str, str | None] = {}
        self._report = OutlineReport()

    def run(self, plan: OutlinePlan, progress: Progress) -> OutlineReport:
        self._names = {name: name for name in common_classes(plan)} | self._choices.labels
        done, total = 0, sum(len(file.matches) for file in plan.files)
        for file in plan.files:
            if file.format is None:
                self._report.skipped.append(OutlineRemark(file.name, file.problem))
                continue
            for match in file.matches:
                progress(
                    done / total, _("Image %(number)d of %(total)d") % {"number": done + 1, "total": total}
                )
                self._import(file.name, file.format, match)
                done += 1
        project = self._project
        audit.record(
            "outlines.imported", project=project, actor=self._actor, target=project, added=self._report.added
        )
        return self._report

    def _import(self, file: str, source: Format, match: Match) -> None:
        drawing, image, report = match.drawing, match.image, self._report
        if image is None:
            report.skipped.extend(
                OutlineRemark(file, match.problem, drawing.image_name, None, s.number) for s in drawing.shapes
            )
            report.skipped.extend(
                OutlineRemark(file, n.reason, drawing.image_name, None, n.number) for n in drawing.skipped
            )
            return
        remarks = _Remarks(file, image)
        report.skipped.extend(remarks.about(note.reason, note.number) for note in drawing.skipped)
        try:
            frame = frame_of(drawing, image, source, unrotated=self._choices.unrotated)
        except Refusal as refusal:
            report.skipped.extend(remarks.about(str(refusal), shape.number) for shape in drawing.shapes)
            return
        report.repaired.extend(map(remarks.about, frame.changes))
        report.repaired.extend(remarks.about(note.reason, note.number) for note in drawing.repaired)
        if frame.doubt:
            report.to_check.append(remarks.about(frame.doubt))
        self._add_shapes(drawing, frame, remarks)

    def _add_shapes(self, drawing: Drawing, frame: Frame, remarks: _Remarks) -> None:
        existing = ExistingRegions(frame.image)
        for start in range(0, len(drawing.shapes), REGIONS_PER_TRANSACTION):
            with transaction.atomic():
                for shape in drawing.shapes[start : start + REGIONS_PER_TRANSACTION]:
                    try:
                        self._add(shape, frame, existing, remarks)
                    except Refusal as refusal:
                        self._report.skipped.append(remarks.about(str(refusal), shape.number))

    def _add(self, shape: Shape, frame: Frame, existing: ExistingRegions, remarks: _Remarks) -> None:
        image, name = frame.image, self._names.get(shape.source_class, "")
        if name is None:
            raise Refusal(_("You chose to leave its class out."))
        outline, kind, change = _fit(frame.carry(shape.outline), image, is_cutout=shape.is_cutout)
        if shape.source_class and shape.source_class not in self._names:
            change = _("The import has over %(most)d classes, so this one got no label.") % {
                "most": MAX_CLASSES
            }
        if change:
            self._report.repaired.append(remarks.about(change, shape.number))
        region_id = existing.id_if_new(outline, shape.source_class, tidy(name))
        if region_id is None:
            self._report.known += 1
            return
        new = RegionChange(uuid4(), 0, kind, to_geojson(outline), self._label(tidy(name)))
        # Whoever imports it did not draw it: an author's regions count as their answer, and as blind.
        save_region(image=image, region_id=region_id, change=new, author=None)
        self._report.added += 1

    def _label(self, name: str) -> Label | None:
        if name and name.casefold() not in self._labels:
            colour = COLOURS[len(self._labels) % len(COLOURS)]
            self._labels[name.casefold()] = self._project.labels.get_or_create(
                name=name, defaults={"colour": colour}
            )[0]
            self._report.new_labels.append(name)
        return self._labels.get(name.casefold())


def _fit(outline: Outline, image: Image, *, is_cutout: bool) -> tuple[Outline, str, str]:
    """The outline inside the image, its kind, and what had to change."""
    inside = repair(outline, image.width, image.height)
    # Percentages and turns leave rounding errors past an edge, which nobody needs to hear about.
    change = _("The part outside the image was cut off.") if inside.area < outline.area * (1 - 1e-6) else ""
    if not is_cutout:
        return inside, RegionKind.POLYGON, change
    try:
        return as_cutout(inside, image.width, image.height), RegionKind.CUTOUT, change
    except Refusal:
        return inside, RegionKind.POLYGON, _("The cutout is no longer a square, and became a polygon.")
