"""A lead merges a site into another, or removes an empty one."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from annotations.services.removing import sites
from frontend.pages.form_renderer import refusals_as_messages, refusals_shown_on
from frontend.pages.records.pages import cases_tab
from oralsite.projects.access import signed_in
from oralsite.projects.models import Site
from oralsite.projects.roles import MANAGE


class IntoForm(forms.Form):
    into = forms.ModelChoiceField(
        Site.objects.none(), label=_("The site that stays"), widget=forms.RadioSelect
    )

    def __init__(self, data: QueryDict | None, site: Site) -> None:
        super().__init__(data)
        field: Any = self.fields["into"]
        field.queryset = site.project.sites.exclude(pk=site.pk)


class MergeForm(forms.Form):
    """`asked` holds the pairs that were shown, so that no answer counts for one that came later."""

    asked = forms.CharField(required=False, widget=forms.HiddenInput)
    same = forms.TypedMultipleChoiceField(coerce=int, required=False)
    people = forms.ChoiceField(
        label=_("Who are they?"),
        widget=forms.RadioSelect,
        choices=[
            ("ticked", _("Only the ticked pairs are the same person. The others are different people.")),
            ("all", _("Every pair is the same person.")),
        ],
    )
    typed = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, data: QueryDict | None, site: Site, shared: list[sites.SharedPseudonym]) -> None:
        self.patients = [one.patient.pk for one in shared]
        listed = " ".join(f"{one.patient.pk}:{one.namesake.pk}" for one in shared)
        self.outdated = data is not None and data.get("asked", "") != listed
        super().__init__(None if self.outdated else data, initial={"asked": listed})
        fields: Any = self.fields
        fields["same"].choices = [(pk, pk) for pk in self.patients]
        fields["typed"].label = _("To confirm, type %(name)s") % {"name": site}
        fields["people"].required = bool(shared)

    @property
    def answers(self) -> dict[int, bool]:
        same = set(self.patients if self.cleaned_data["people"] == "all" else self.cleaned_data["same"])
        return {pk: pk in same for pk in self.patients}


def merge(request: HttpRequest, site_id: int) -> HttpResponse:
    site = get_object_or_404(Site.objects.visible_to(request.user, MANAGE), pk=site_id)
    project, choice = site.project, IntoForm(request.GET or None, site)
    context = cases_tab(request, project) | {"site": site, "choice": choice}
    if not choice.is_valid():
        return render(request, "records/site_merge_choice.html", context)
    into = choice.cleaned_data["into"]
    shared = sites.shared_pseudonyms(site, into)
    form = MergeForm(request.POST or None, site, shared)
    if form.outdated:
        messages.warning(
            request, _("The pseudonyms that both sites have are no longer the same. Look again.")
        )
    if form.is_valid():
        with refusals_shown_on(form, "typed"):
            typed, user = form.cleaned_data["typed"], signed_in(request)
            sites.merge_sites(site=site, into=into, same=form.answers, typed=typed, actor=user)
            messages.success(request, _("%(site)s is now part of %(kept)s.") % {"site": site, "kept": into})
            return redirect("sites", project.pk)
    prefetch_related_objects([one for pair in shared for one in (pair.patient, pair.namesake)], "cases")
    context |= {
        "into": into,
        "form": form,
        "shared": shared,
        "ticked": [int(pk) for pk in form["same"].value() or () if pk.isdecimal()],
        "patients": site.patients.count(),
        "members": project.memberships.filter(site__in=[site, into]).select_related("user", "site"),
        "uploads": sites.waiting_uploads(site).count(),
    }
    return render(request, "records/site_merge.html", context)


def remove(request: HttpRequest, site_id: int) -> HttpResponse:
    site = get_object_or_404(Site.objects.visible_to(request.user, MANAGE), pk=site_id)
    if request.method == "POST":
        with refusals_as_messages(request):
            sites.remove_site(site=site, actor=signed_in(request))
            messages.success(request, _("The site %(site)s was removed.") % {"site": site})
        return redirect("sites", site.project_id)
    context = {"site": site, "obstacle": sites.why_site_stays(site)}
    return render(request, "records/site_remove.html", cases_tab(request, site.project) | context)
