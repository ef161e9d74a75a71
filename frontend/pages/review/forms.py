from typing import Any

from django import forms
from django.db.models import Count, QuerySet
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from annotations.models import Image, ImageKind, Region, Task
from annotations.models.review import SHOWN_STATES, Tasks
from annotations.services.regions.tasks import drawing_members
from oralsite.projects.models import Membership, Project, Site, User
from oralsite.projects.roles import REVIEW


class RulesForm(forms.Form):
    review_required = forms.BooleanField(
        label=_("Review regions before training"),
        required=False,
        help_text=_("Annotators submit each image to a reviewer. New models take approved regions only."),
    )
    hide_annotators = forms.BooleanField(
        label=_("Hide annotators from one another"),
        required=False,
        help_text=_("Each sees only their own regions, so that their agreement can be measured."),
    )
    hide_diagnosis = forms.BooleanField(
        label=_("Hide the diagnosis from annotators"),
        required=False,
        help_text=_(
            "They reach only the images assigned to them, without file names, case details or "
            "other people's regions."
        ),
    )


class PeopleForm(forms.Form):
    annotators = forms.TypedMultipleChoiceField(
        label=_("People"), coerce=int, widget=forms.CheckboxSelectMultiple, required=False
    )

    def __init__(self, data: QueryDict | None = None, *, project: Project) -> None:
        super().__init__(data)
        self.project, self.members = project, drawing_members(project)
        field: Any = self.fields["annotators"]
        field.choices = [(member.user_id, _describe(member)) for member in self.members]

    def clean_annotators(self) -> list[User]:
        return [member.user for member in self.members if member.user_id in self.cleaned_data["annotators"]]


class MoveForm(PeopleForm):
    action = forms.ChoiceField(choices=[("move", "move"), ("withdraw", "withdraw")])


class AssignForm(PeopleForm):
    each_to = forms.IntegerField(
        label=_("People for each image"),
        initial=1,
        min_value=1,
        max_value=100,
        help_text=_("Choose 2 or more to measure agreement. Those who already have an image count."),
    )
    site = forms.ModelChoiceField(Site.objects.none(), label=_("Site"), required=False, empty_label=_("Any"))
    kind = forms.ChoiceField(label=_("Kind"), required=False, choices=[("", _("Any")), *ImageKind.choices])
    most = forms.IntegerField(
        label=_("Number of images"),
        required=False,
        min_value=1,
        max_value=10**6,
        help_text=_("Drawn at random. Left empty, all."),
    )
    undrawn = forms.BooleanField(label=_("Only images without regions"), required=False)

    def __init__(self, data: QueryDict | None, *, project: Project) -> None:
        super().__init__(data, project=project)
        site: Any = self.fields["site"]
        site.queryset = project.sites.all()

    def images(self) -> QuerySet[Image]:
        chosen = self.cleaned_data
        images = self.project.images.filter(case__in=self.project.cases.included())
        if chosen["site"]:
            images = images.filter(case__patient__site=chosen["site"])
        if chosen["kind"]:
            images = images.filter(kind=chosen["kind"])
        if chosen["undrawn"]:
            images = images.exclude(pk__in=Region.objects.present().values("image"))
        if chosen["most"]:
            staff = Task.objects.filter(image__project=self.project).staffed().order_by().values("image")
            full = staff.annotate(held=Count("pk")).filter(held__gte=chosen["each_to"])
            drawn = images.exclude(pk__in=full.values("image")).order_by("?")[: chosen["most"]]
            images = images.filter(pk__in=list(drawn.values_list("pk", flat=True)))
        return images


class TaskFilter(forms.Form):
    person = forms.ModelChoiceField(
        User.objects.none(), label=_("Person"), required=False, empty_label=_("Anyone")
    )
    site = forms.ModelChoiceField(Site.objects.none(), label=_("Site"), required=False, empty_label=_("Any"))
    state = forms.ChoiceField(label=_("State"), required=False, choices=[("", _("Any")), *SHOWN_STATES])

    def __init__(self, data: QueryDict, *, project: Project, user: Any) -> None:
        super().__init__(data)
        self.visible = Task.objects.visible_to(user, REVIEW).filter(image__project=project)
        fields: Any = self.fields
        fields["person"].queryset = User.objects.filter(pk__in=self.visible.values("annotator"))
        fields["site"].queryset = Site.objects.visible_to(user, REVIEW).filter(project=project)

    @property
    def tasks(self) -> Tasks:
        """A filter that is not understood matches nothing: dropping it would widen a move."""
        if not self.is_valid():
            return self.visible.none()
        paths = {"person": "annotator", "site": "image__case__patient__site", "state": "shown_state"}
        wanted = {paths[name]: one for name, one in self.cleaned_data.items() if one}
        return self.visible.with_pause().filter(**wanted)


def _describe(member: Membership) -> str:
    facts = [*member.role_names, *([member.site.name] if member.site else [])]
    return f"{member.user} ({', '.join(facts)})"
