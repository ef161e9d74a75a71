import re
from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from annotations.formats.outlines import MAX_CLASS_LENGTH
from annotations.formats.roboflow import Resizing
from annotations.models import Label
from annotations.services.outlines.frames import may_be_resized
from annotations.services.outlines.match import Match
from annotations.services.outlines.placing import common_classes
from annotations.services.outlines.plan import OutlinePlan, PlannedFile
from annotations.services.outlines.report import OutlineChoices
from frontend.pages.form_renderer import refusals_shown_on

NEW, NONE, SKIP = "new", "none", "skip"
# With the fields of classes and changes, this stays under Django's limit on the fields of one request.
MAX_IMAGE_FIELDS = 300


@dataclass(frozen=True)
class ClassRow:
    name: str
    count: int
    target: forms.BoundField
    new_name: forms.BoundField

    @property
    def is_colour(self) -> bool:
        return bool(re.fullmatch(r"#[0-9A-F]{6}", self.name))


@dataclass(frozen=True)
class ImageRow:
    match: Match
    field: forms.BoundField | None


@dataclass(frozen=True)
class FileRow:
    """`problems` are the first of its drawings without an image, and those whose image the user can name."""

    file: PlannedFile
    problems: list[ImageRow]


class MappingForm(forms.Form):
    """Which label each class gets, and which image a file belongs to where its names do not say."""

    def __init__(self, plan: OutlinePlan, labels: list[Label], data: Any) -> None:
        super().__init__(data)
        self._labels = {str(label.pk): label.name for label in labels}
        self.classes = [self._class_row(i, *item) for i, item in enumerate(common_classes(plan).items())]
        # Problems first: they are what the page is for.
        files = sorted(plan.files, key=lambda file: not (file.problem or file.unplaced))
        self._image_fields: dict[str, str] = {}
        self.file_rows = [
            self._file_row(file) for file in files if file.problem or file.matches or len(files) == 1
        ]
        if any(may_be_resized(match) for file in files for match in file.matches):
            self.fields["resized"] = forms.ChoiceField(
                label=_("How did your tool resize the pictures?"),
                help_text=_("Some outlines seem to be drawn on a picture of other proportions."),
                choices=[
                    ("", _("I do not know")),
                    (Resizing.STRETCH, _("It stretched them")),
                    (Resizing.FIT, _("It added bars at two sides")),
                    (Resizing.FILL, _("It cropped them about the centre")),
                ],
                required=False,
            )
        if any(match.image and match.image.orientation != 1 for file in files for match in file.matches):
            self.fields["unrotated"] = forms.BooleanField(
                label=_("My tool showed turned photographs sideways or upside down"),
                help_text=_(
                    "Some pictures are marked as turned. This counts only where the file cannot tell."
                ),
                required=False,
            )

    @property
    def has_numbered_classes(self) -> bool:
        is_yolo = any(match.format == "yolo" for row in self.file_rows for match in row.file.matches)
        return is_yolo and any(row.name.isdecimal() for row in self.classes)

    def _class_row(self, position: int, name: str, count: int) -> ClassRow:
        alike = (key for key, label in self._labels.items() if label.casefold() == name.casefold())
        others = [(NEW, _("A new label…")), (NONE, _("No label")), (SKIP, _("Leave these shapes out"))]
        if name:
            choose = _("Label for %(class)s") % {"class": name}
            type_in = _("Name of the new label for %(class)s") % {"class": name}
        else:
            choose = _("Label for shapes without a class")
            type_in = _("Name of the new label for shapes without a class")
        self.fields[f"class-{position}"] = forms.ChoiceField(
            choices=[*self._labels.items(), *others],
            initial=next(alike, NEW if name else NONE),
            widget=forms.Select({"aria-label": choose}),
        )
        self.fields[f"name-{position}"] = forms.CharField(
            initial=name,
            max_length=MAX_CLASS_LENGTH,
            required=False,
            widget=forms.TextInput({"aria-label": type_in}),
        )
        return ClassRow(name, count, self[f"class-{position}"], self[f"name-{position}"])

    def _file_row(self, file: PlannedFile) -> FileRow:
        unplaced = sorted(file.unplaced, key=lambda match: not match.has_namesakes)
        rows = [ImageRow(match, self._image_field(match)) for match in unplaced]
        return FileRow(file, [row for position, row in enumerate(rows) if row.field or position < 3])

    def _image_field(self, match: Match) -> forms.BoundField | None:
        if not (match.is_alone or match.has_namesakes) or len(self._image_fields) >= MAX_IMAGE_FIELDS:
            return None
        # Named after the file, since an image may arrive between showing the form and sending it.
        name = self._image_fields[match.key] = f"image-{match.key.encode().hex()}"
        label = _("Or give the image’s file name")
        if not match.is_alone:
            label = _("The image that “%(name)s” is, if it is here") % {"name": match.name}
        self.fields[name] = forms.CharField(label=label, max_length=255, required=False)
        return self[name]

    def clean(self) -> None:
        for row in self.classes:
            if (
                self.cleaned_data.get(row.target.name) == NEW
                and self.cleaned_data.get(row.new_name.name) == ""
            ):
                self.add_error(row.new_name.name, _("Name the new label."))

    def require_images(self, plan: OutlinePlan) -> None:
        """`plan` was made with the image names typed here."""
        for match in plan.matches:
            if match.problem and self.cleaned_data.get(self._image_fields.get(match.key, "")):
                self.add_error(self._image_fields[match.key], match.problem)
        if not self.errors:
            with refusals_shown_on(self):
                plan.require_any_placed()

    def choices(self) -> OutlineChoices:
        answers = self.cleaned_data
        labels = {
            row.name: {**self._labels, NEW: answers[row.new_name.name], NONE: "", SKIP: None}[
                answers[row.target.name]
            ]
            for row in self.classes
        }
        images = {key: answers[name] for key, name in self._image_fields.items() if answers[name]}
        return OutlineChoices(labels, images, answers.get("unrotated", False), answers.get("resized", ""))
