from django import forms
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotations.services.records.similar_names import similar_names
from annotations.services.records.sites import name_site
from classifier.access import whole_projects
from frontend.pages.form_renderer import refusals_shown_on
from frontend.pages.records.pages import cases_tab
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project, Site
from oralsite.projects.roles import CURATE


class SiteForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=Site._meta.get_field("name").max_length)


def sites(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(_projects(request), pk=project_id)
    form = SiteForm(request.POST or None)
    if _saved(request, form, Site(project=project)):
        return redirect("sites", project.pk)
    listed = project.sites.annotate(patient_count=Count("patients")).order_by("name")
    context = {
        "form": form,
        "sites": listed,
        "similar_names": len(similar_names(project, signed_in(request))),
    }
    return render(request, "records/sites.html", cases_tab(request, project) | context)


def rename(request: HttpRequest, site_id: int) -> HttpResponse:
    site = get_object_or_404(Site.objects.filter(project__in=_projects(request)), pk=site_id)
    form, back = (
        SiteForm(request.POST or None, initial={"name": site.name}),
        reverse("sites", args=[site.project_id]),
    )
    if _saved(request, form, site):
        return redirect(back)
    context = {
        "form": form,
        "title": _("Rename %(site)s") % {"site": site},
        "lead": _("Sheets may go on using the old name, until another site takes it."),
        "back": back,
    }
    return render(request, "records/form.html", cases_tab(request, site.project) | context)


def _projects(request: HttpRequest) -> QuerySet[Project]:
    """Not for a member confined to a site: "that name is taken" would tell them of the others."""
    return whole_projects(request.user, CURATE)


def _saved(request: HttpRequest, form: SiteForm, site: Site) -> bool:
    if form.is_valid():
        with refusals_shown_on(form, "name"):
            name_site(site=site, name=form.cleaned_data["name"], actor=signed_in(request))
    return form.is_valid()
