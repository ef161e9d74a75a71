"""The project's locked test patients, and the log of every look at them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from classifier.access import whole_projects
from classifier.models import Predictor
from classifier.services.datasets import locks
from classifier.services.evaluation.looks import looks_at_locked, point_on_locked
from frontend.pages.form_renderer import refusals_shown_on
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project, User
from oralsite.projects.roles import MANAGE, SEE_RESULTS


class LockForm(forms.Form):
    """`how` names the field that counts."""

    how = forms.ChoiceField(
        label=_("Which patients"),
        widget=forms.RadioSelect,
        initial="percent",
        choices=[
            ("percent", _("A share, drawn evenly across diagnoses and sites")),
            ("site", _("Everyone of one site")),
            ("patients", _("Those that I name")),
        ],
    )
    percent = forms.IntegerField(
        label=_("Share of the unlocked patients (%)"),
        required=False,
        initial=20,
        min_value=locks.LEAST_PERCENT,
        max_value=locks.MOST_PERCENT,
    )
    patients = forms.CharField(
        label=_("Pseudonyms, one on each line"),
        required=False,
        max_length=50_000,
        widget=forms.Textarea(attrs={"rows": 4}),
    )

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.project = project
        self.fields["site"] = forms.ModelChoiceField(
            project.sites.all(), label=_("Site"), required=False, empty_label=None
        )

    def clean(self) -> None:
        how = self.cleaned_data.get("how")
        if how and how not in self.errors and not self.cleaned_data[how]:
            self.add_error(how, _("Fill this in, or choose the patients another way."))

    def lock(self, actor: User) -> int:
        project, given = self.project, self.cleaned_data[self.cleaned_data["how"]]
        match self.cleaned_data["how"]:
            case "percent":
                return locks.lock_share(project=project, percent=given, actor=actor)
            case "site":
                return locks.lock_site(site=given, actor=actor)
        named = locks.patients_named(project, filter(None, map(str.strip, given.splitlines())))
        return locks.lock_patients(project=project, patients=named, actor=actor)


def page(request: HttpRequest, project_id: int) -> HttpResponse:
    posted = request.POST if request.method == "POST" else None
    roles = SEE_RESULTS if posted is None else MANAGE
    project = get_object_or_404(whole_projects(request.user, roles), pk=project_id)
    locked = locks.locked_patients(project)
    if posted and "unlock" in posted:
        ticked = set(posted.getlist("id"))
        patients = project.patients.filter(pk__in=[one for one in locked if str(one) in ticked])
        count = locks.unlock_patients(project=project, patients=patients, actor=signed_in(request))
        done = ngettext("%(count)d patient unlocked.", "%(count)d patients unlocked.", count)
        messages.success(request, done % {"count": count})
        return redirect("locked-patients", project.pk)
    form = LockForm(posted, project)
    if form.is_valid():
        with refusals_shown_on(form, form.cleaned_data["how"]):
            count = form.lock(signed_in(request))
            done = ngettext("%(count)d patient locked.", "%(count)d patients locked.", count)
            messages.success(request, done % {"count": count})
            return redirect("locked-patients", project.pk)
    context = {
        "project": project,
        "tab": "models",
        "form": form,
        "locked": project.patients.filter(pk__in=locked).select_related("site").order_by("pseudonym"),
        "linked": locks.link_numbers(project),
        "patient_count": project.patients.count(),
        "looks": looks_at_locked(project),
    }
    return render(request, "experiments/locked.html", context)


def section(predictor: Predictor) -> dict[str, Any]:
    """For the model's page."""
    looks = looks_at_locked(predictor.project)
    own = looks.of(predictor)
    tests = [one.test for one in own.log if one.test]
    return {
        "looks": own,
        "locked_point": point_on_locked(predictor),
        "looks_in_words": looks.in_words(predictor),
        "evaluation": next((one for one in tests if one.results), None),
        "is_being_tested": any(one.job and one.job.is_active for one in tests),
    }
