"""The lead's part: the rules of review, and who annotates what."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.services.regions.review import set_review_rules
from annotations.services.regions.tasks import AssignedTasks, assign, reassign, withdraw
from frontend.pages.form_renderer import refusals_as_messages, refusals_shown_on
from frontend.pages.review.forms import AssignForm, MoveForm, RulesForm, TaskFilter
from frontend.pages.review.queues import review_tab
from oralsite.projects.access import signed_in
from oralsite.projects.models import Project
from oralsite.projects.roles import MANAGE, Role
from oralsite.refusal import Refusal


def rules(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project.objects.visible_to(request.user, MANAGE), pk=project_id)
    form = RulesForm(request.POST if request.method == "POST" else None, initial=vars(project))
    if form.is_valid():
        set_review_rules(project=project, actor=signed_in(request), **form.cleaned_data)
        messages.success(request, _("Saved."))
        return redirect("review-settings", project.pk)
    members = project.memberships.select_related("user")
    exempt = [one.user for one in members if Role.ANNOTATOR in one.roles and not one.only_annotates]
    context = review_tab(request, project, "settings") | {"form": form, "exempt": exempt}
    return render(request, "review/settings.html", context)


def assign_images(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project.objects.visible_to(request.user, MANAGE), pk=project_id)
    form = AssignForm(request.POST or None, project=project)
    if form.is_valid():
        with refusals_shown_on(form, "annotators"):
            outcome = assign(
                project=project,
                images=form.images(),
                annotators=form.cleaned_data["annotators"],
                each_to=form.cleaned_data["each_to"],
                actor=signed_in(request),
            )
            if outcome == AssignedTasks(0, 0):
                form.add_error(None, _("No image that matches lacks annotators. Widen the choice."))
            else:
                _report(request, outcome)
                return redirect("review-progress", project.pk)
    return render(request, "review/assign.html", review_tab(request, project, "assign") | {"form": form})


@require_POST
def move(request: HttpRequest, project_id: int) -> HttpResponse:
    """Move or withdraw the unfinished tasks that match the query's filters."""
    user = signed_in(request)
    project = get_object_or_404(Project.objects.visible_to(user, MANAGE), pk=project_id)
    tasks, form = (
        TaskFilter(request.GET, project=project, user=user).tasks,
        MoveForm(request.POST, project=project),
    )
    with refusals_as_messages(request):
        if not form.is_valid():
            raise Refusal(_("Tick only people who may draw in this project."))
        if form.cleaned_data["action"] == "withdraw":
            count = withdraw(project=project, tasks=tasks, actor=user)
            messages.success(request, _("Tasks withdrawn: %(count)d.") % {"count": count})
        else:
            people = form.cleaned_data["annotators"]
            _report(request, reassign(project=project, tasks=tasks, annotators=people, actor=user))
        return redirect("review-progress", project.pk)
    return redirect(reverse("review-tasks", args=[project.pk], query=request.GET))


def _report(request: HttpRequest, outcome: AssignedTasks) -> None:
    messages.success(request, _("Tasks assigned: %(count)d.") % {"count": outcome.assigned})
    if outcome.short:
        text = _(
            "Left over: %(count)d. The people you ticked work at another site, or already have those images."
        )
        messages.warning(request, text % {"count": outcome.short})
