"""What a lead says of a sheet of predictions. The preview follows those answers that are valid so far."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.models import ImageKind
from annotations.sheets.numbers import number_in
from classifier.plans.recipes import Kind
from classifier.plans.votes import Aggregation
from classifier.services.datasets.declarations import Declared
from classifier.services.datasets.kinds import kinds_in
from classifier.services.datasets.locks import locked_patients
from classifier.services.importing.planning import Options
from classifier.services.importing.preview import PredictionsPreview, preview_predictions
from classifier.services.importing.saving import LONGEST_SOURCE, ImportedSheet, import_predictions
from classifier.services.training.names import LONGEST_NAME, require_free_name
from classifier.sheets.grade_names import GradeNames
from classifier.sheets.layout import UNUSED
from classifier.sheets.reading import Choices
from frontend.pages.experiments.declaration import DeclarationForm
from frontend.pages.form_renderer import refusals_shown_on
from frontend.pages.sheet_choices import NOT_USED, SheetChoices
from oralsite.files.uploads import on_disk
from oralsite.projects.models import User

ROLES = {
    "case": _("Case"),
    "file": _("Image file"),
    "image_number": _("Image number"),
    "region": _("Region"),
    "patient": _("Patient"),
    "site": _("Site (centre)"),
    "score": _("Score"),
    "grade": _("The model's grade or call"),
    "threshold": _("Threshold"),
}


class PredictionsForm(DeclarationForm):
    sheet = forms.FileField(label=_("Sheet"), widget=forms.FileInput({"accept": ".csv,.tsv,.xlsx"}))
    name = forms.CharField(label=_("Name of the model"), max_length=LONGEST_NAME)
    source = forms.CharField(
        label=_("Where it comes from"),
        max_length=LONGEST_SOURCE,
        required=False,
        help_text=_("Such as a citation, or a product and its version. The report quotes it."),
    )
    threshold = forms.CharField(
        label=_("Threshold"),
        max_length=30,
        required=False,
        help_text=_(
            "The score from which the model calls positive, as its makers fixed it. If empty: the sheet's, "
            "or else 0.5."
        ),
    )
    site = forms.ChoiceField(
        label=_("Site of the sheet"),
        required=False,
        help_text=_("Needed where two sites use the same codes."),
    )
    kind = forms.ChoiceField(
        label=_("What the model looked at"),
        required=False,
        choices=[("", _("Either kind of image")), *ImageKind.choices],
    )
    aggregation = forms.ChoiceField(
        label=_("Score of a case with several images or regions"),
        required=False,
        choices=[
            ("", _("Automatic")),
            (Aggregation.MEDIAN.value, _("Their median")),
            (Aggregation.MEAN.value, _("Their mean")),
            (Aggregation.MAX.value, _("The highest")),
        ],
    )
    with_locked = forms.BooleanField(
        label=_("Include the locked patients"),
        required=False,
        help_text=_("That is logged as a look at them, and the model can then no longer be deleted."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.answers = list(GradeNames(self.project.scale, self.project.positive).choices)
        sites = list(self.project.sites.values_list("name", flat=True))
        site: Any = self.fields["site"]
        site.choices = [("", _("Any site")), *zip(sites, sites, strict=True)]
        needed = {
            "site": len(sites) > 1,
            "kind": len(kinds_in(self.project)) > 1,
            "with_locked": locked_patients(self.project),
        }
        self.fields = {name: field for name, field in self.fields.items() if needed.get(name, True)}

    def clean_name(self) -> str:
        with refusals_shown_on(self, "name"):
            return require_free_name(self.project, self.cleaned_data["name"])
        return ""

    def clean_threshold(self) -> float | None:
        typed = self.cleaned_data["threshold"]
        if (number := number_in(typed)) is None and typed:
            raise forms.ValidationError(_("The threshold must be a number."))
        return number

    @cached_property
    def choices(self) -> SheetChoices[PredictionsPreview] | None:
        if not self.is_bound or "sheet" in self.errors:
            return None
        of_grades = {f"p_{one}": _("Probability of: %(grade)s") % {"grade": one} for one in self.answers}
        data: Any = self.data
        return SheetChoices(
            self.cleaned_data["sheet"], data, ROLES | of_grades | {UNUSED: NOT_USED}, self._preview
        )

    @property
    def meanings_field(self) -> str:
        return f"meanings-{self.choices.suffix}" if self.choices else ""

    @cached_property
    def meanings(self) -> dict[str, str]:
        """Each is sent as the answer's place, or a blank for no prediction, and then the word."""
        data: Any = self.data
        known = {str(place): answer for place, answer in enumerate(self.answers)} | {"": ""}
        pairs = (one.partition("=") for one in data.getlist(self.meanings_field) if one)
        return {word: known[place] for place, _equals, word in pairs if place in known}

    def word_rows(self) -> list[tuple[str, list[tuple[str, Any, bool]]]]:
        """Each word that needs or has a meaning, with its options: a value, a label, and whether chosen."""
        words = sorted({*self.meanings, *(self.choices.preview.words if self.choices else ())})
        options = [
            *((place, one, one) for place, one in enumerate(self.answers)),
            ("", "", _("No prediction")),
        ]
        return [
            (
                word,
                [(f"{place}={word}", label, self.meanings.get(word) == one) for place, one, label in options],
            )
            for word in words
        ]

    def save(self, actor: User) -> ImportedSheet:
        given, choices = self.cleaned_data, self.choices
        assert choices
        with on_disk(given["sheet"]) as path:
            return import_predictions(
                project=self.project,
                path=path,
                name=given["name"],
                options=self._options(choices.columns, choices.encoding),
                file_name=given["sheet"].name,
                source=given["source"],
                actor=actor,
            )

    def _options(self, columns: Sequence[tuple[str, str]], encoding: str) -> Options:
        given = self.cleaned_data
        return Options(
            Choices(columns, self.meanings, given.get("threshold"), given.get("site", "")),
            encoding,
            given.get("declared", Declared()),
            Kind(given.get("kind") or Kind.AUTO),
            Aggregation(given["aggregation"]) if given.get("aggregation") else None,
            given.get("with_locked", False),
        )

    def _preview(self, columns: Sequence[tuple[str, str]], encoding: str) -> PredictionsPreview:
        with on_disk(self.cleaned_data["sheet"]) as path:
            return preview_predictions(
                project=self.project, path=path, options=self._options(columns, encoding)
            )
