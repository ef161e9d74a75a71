from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from annotations.models import Part
from oralsite.projects.models import Site


def _ticks(label: Any, hint: Any, *parts: Part) -> forms.MultipleChoiceField:
    choices = [(part.value, part.label) for part in parts]
    return forms.MultipleChoiceField(
        label=label, help_text=hint, choices=choices, widget=forms.CheckboxSelectMultiple, required=False
    )


class ExportForm(forms.Form):
    tables = _ticks(_("Tables"), _("Patients, cases, images, regions and follow-up."), Part.XLSX, Part.CSV)
    outlines = _ticks(_("Outlines"), "", Part.QUPATH, Part.APERIO, Part.COCO, Part.MASKS)
    images = forms.BooleanField(
        label=_("Include the images"),
        help_text=_("Upright and at full size, without camera data, location, slide labels or header text."),
        required=False,
    )
    dates = forms.BooleanField(
        label=_("Include dates"),
        help_text=_(
            "They can identify a patient, so only leads can download such an export. Without them, "
            "follow-up is given in days, and a field's values that hold a date are left out."
        ),
        required=False,
    )

    def __init__(self, sites: QuerySet[Site], data: Any) -> None:
        super().__init__(data, initial={"tables": [Part.XLSX]})
        if len(sites) > 1:
            self.fields["site"] = forms.ModelChoiceField(
                sites, label=_("Site"), empty_label=_("All sites"), required=False
            )

    @property
    def parts(self) -> set[str]:
        chosen = self.cleaned_data
        return {
            *chosen["tables"],
            *chosen["outlines"],
            *(one for one in (Part.IMAGES, Part.DATES) if chosen[one]),
        }


class ArchiveForm(forms.Form):
    originals = forms.BooleanField(
        label=_("Include the original files"),
        help_text=_(
            "They can identify a patient: photographs may hold a location, and slides a label or a name. "
            "The project works without them."
        ),
        required=False,
    )

    @property
    def parts(self) -> set[str]:
        return {Part.ARCHIVE, *([Part.ORIGINALS] if self.cleaned_data["originals"] else [])}
