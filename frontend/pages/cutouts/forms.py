from typing import Any
from uuid import UUID

from django import forms

from oralsite.projects.models import Project

SAME_AS_THE_CASE = "0"


class SeenVersions(forms.Field):
    """Ticked boxes, each with a region's id and the version that the page showed."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> dict[UUID, int]:
        try:
            return {UUID(region): int(version) for region, version in (tick.split(":") for tick in value)}
        except ValueError as error:
            raise forms.ValidationError(self.error_messages["required"]) from error


class RelabelForm(forms.Form):
    id = SeenVersions()

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        labels = {str(label.pk): label for label in project.labels.filter(retired=False)}
        choices = [(value, value) for value in (*labels, SAME_AS_THE_CASE)]
        self.fields["label"] = forms.TypedChoiceField(choices=choices, coerce=labels.get)
