from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from annotations.models import ImageKind, Label
from annotations.services.regions.drawing_setup import PRESETS, apply_preset
from classifier.access import whole_projects
from classifier.models import Outliner
from classifier.models.outliners import MAX_NAME_LENGTH
from classifier.services.outlining.label_meanings import are_neutral, epithelium_first
from classifier.services.outlining.lessons import polygons_of
from classifier.services.outlining.teaching import Request, start_teaching, teach_again
from frontend.pages.form_renderer import refusals_as_messages, refusals_shown_on
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project
from oralsite.projects.roles import CURATE, MANAGE


def _yes_or_no(label: Any, choices: list[tuple[str, Any]], help_text: Any = "") -> forms.TypedChoiceField:
    return forms.TypedChoiceField(
        label=label,
        choices=choices,
        help_text=help_text,
        coerce="yes".__eq__,
        empty_value=None,
        required=False,
        initial="",
        widget=forms.RadioSelect,
    )


class TeachForm(forms.Form):
    labels = forms.ModelMultipleChoiceField(
        Label.objects.none(),
        label=gettext_lazy("What should it outline?"),
        help_text=gettext_lazy(
            "With epithelium and connective tissue, it also gives the basal border and the cutouts along it. "
            "On photographs, tick only the lesion: nearby mucosa is placed when you propose."
        ),
        widget=forms.CheckboxSelectMultiple,
    )
    background = _yes_or_no(
        gettext_lazy("Do the parts that nobody outlined count as background?"),
        [
            ("", gettext_lazy("As usual: yes on photographs or with one label, and otherwise no")),
            ("yes", gettext_lazy("Yes: on each outlined image, everything with these labels was outlined")),
            ("no", gettext_lazy("No: only some parts were outlined, so the rest teaches nothing")),
        ],
    )
    name = forms.CharField(label=gettext_lazy("Name"), max_length=MAX_NAME_LENGTH, required=False)
    inner = forms.ModelChoiceField(
        Label.objects.none(),
        label=gettext_lazy("With several labels, cutouts lie mostly in"),
        empty_label=gettext_lazy("The epithelium, or else the first that is ticked"),
        required=False,
    )
    neutral = _yes_or_no(
        gettext_lazy("Are these labels the same whatever the diagnosis?"),
        [
            ("", gettext_lazy("Only if they are named as tissues, such as epithelium")),
            ("yes", gettext_lazy("Yes: they say nothing of the diagnosis")),
            ("no", gettext_lazy("No: they may give it away, as “lesion” or “dysplastic” do")),
        ],
        gettext_lazy("If they may give it away, no model that uses its proposals is tested on its patients."),
    )
    kind = forms.ChoiceField(
        label=gettext_lazy("Kind of image"),
        choices=[("", gettext_lazy("That of most outlined images")), *ImageKind.choices],
        required=False,
    )
    microns = forms.FloatField(
        label=gettext_lazy("Scale at which it looks, in µm per pixel"),
        help_text=gettext_lazy("For histology. Empty: it chooses one, and says which."),
        required=False,
    )

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        polygons = polygons_of(list(project.labels.all())).present().order_by()
        images = dict(polygons.values_list("label").annotate(Count("image", distinct=True)))
        self.outlined = project.labels.filter(pk__in=images)
        fields: Any = self.fields
        fields["labels"].queryset = fields["inner"].queryset = self.outlined
        text = _("%(label)s (images: %(count)d)")
        fields["labels"].label_from_instance = lambda one: text % {"label": one, "count": images[one.pk]}
        tissues = [one for one in self.outlined if are_neutral([one])]
        fields["labels"].initial = tissues or (self.outlined if len(images) == 1 else [])

    @property
    def advanced(self) -> list[forms.BoundField]:
        return [self[name] for name in ("name", "inner", "neutral", "kind", "microns")]

    def request(self) -> Request:
        chosen = dict(self.cleaned_data)
        inner, labels = chosen.pop("inner"), epithelium_first(chosen.pop("labels"))
        return Request(sorted(labels, key=lambda one: one != inner), **chosen)


def new(request: HttpRequest, project_id: int) -> HttpResponse:
    user = signed_in(request)
    project = get_object_or_404(whole_projects(user, CURATE), pk=project_id)
    form = TeachForm(request.POST if request.method == "POST" else None, project)
    if not form.outlined:
        messages.warning(request, _("Draw labelled polygons on at least two images first."))
        return redirect("outliners", project.pk)
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(
                "outliner", start_teaching(project=project, request=form.request(), actor=user).pk
            )
    return render(request, "outliners/new.html", {"project": project, "tab": "images", "form": form})


@require_POST
def again(request: HttpRequest, outliner_id: int) -> HttpResponse:
    outliner = get_object_or_404(Outliner.objects.visible_to(request.user, CURATE), pk=outliner_id)
    with refusals_as_messages(request):
        outliner = teach_again(outliner=outliner, actor=signed_in(request))
    return redirect("outliner", outliner.pk)


@require_POST
def add_labels(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(whole_projects(request.user, MANAGE), pk=project_id)
    apply_preset(project=project, preset=PRESETS["tissues"], actor=signed_in(request))
    messages.success(request, _("The labels are ready. Now outline both tissues on a few images."))
    return redirect("outliners", project.pk)
