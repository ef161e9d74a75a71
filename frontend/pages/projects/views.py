from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from frontend.pages.form_renderer import refusals_shown_on
from frontend.pages.projects.forms import ProjectForm
from frontend.pages.projects.path import steps_of
from oralsite.jobs.models import Job
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project
from oralsite.projects.roles import ADJUDICATE, SEE_CASES
from oralsite.projects.services.projects import create_project
from raters.models import Assignment


def home(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    everywhere = user.memberships.select_related("project", "site").order_by("project__name")
    memberships = [membership for membership in everywhere if membership.holds(SEE_CASES)]
    is_rater = Assignment.objects.visible_to(user).exists()
    adjudicates = any(membership.holds(ADJUDICATE) for membership in everywhere)
    if everywhere and not memberships and not user.can_create_projects:
        return redirect("adjudicating" if adjudicates and not is_rater else "reading")
    context = {"memberships": memberships, "is_rater": is_rater, "adjudicates": adjudicates}
    return render(request, "projects/home.html", context)


def new_project(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if not user.can_create_projects:
        raise Http404
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form, "name"):
            project = create_project(
                name=form.cleaned_data["name"], scale=form.cleaned_data["scale"], lead=user
            )
            return redirect("project", project.pk)
    return render(request, "projects/new.html", {"form": form})


def overview(request: HttpRequest, project_id: int) -> HttpResponse:
    if any(member.is_blinded for member in signed_in(request).memberships.filter(project=project_id)):
        return redirect("queue", project_id)
    project = get_object_or_404(Project.objects.visible_to(request.user, SEE_CASES), pk=project_id)
    steps = steps_of(project, signed_in(request))
    context = {
        "project": project,
        "tab": "overview",
        "steps": steps,
        "next_step": next((step for step in steps if not step.done and not step.optional), None),
        "jobs": Job.objects.visible_to(request.user).filter(project=project).active().whole(),
    }
    return render(request, "projects/overview.html", context)
