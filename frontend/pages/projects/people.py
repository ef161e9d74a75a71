from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from frontend.pages.form_renderer import refusals_as_messages, refusals_shown_on
from frontend.pages.projects.forms import GrantForm, InvitationForm
from oralsite.projects.access import signed_in
from oralsite.projects.models import Invitation, Membership, Project
from oralsite.projects.roles import MANAGE
from oralsite.projects.services import invitations, members
from oralsite.projects.services.accounts import set_totp_required

NEW_LINK = "new_invitation_link"


def people(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project.objects.visible_to(request.user, MANAGE), pk=project_id)
    form = InvitationForm(project, request.POST or None)
    if form.is_valid():
        with refusals_shown_on(form, "site"):
            token = invitations.invite(project=project, actor=signed_in(request), **form.cleaned_data)
            request.session[NEW_LINK] = request.build_absolute_uri(reverse("join", args=[token]))
            return redirect("people", project.pk)
    context = {
        "project": project,
        "tab": "people",
        "form": form,
        "link": request.session.pop(NEW_LINK, None),
        "days": invitations.VALID_FOR.days,
        "members": project.memberships.select_related("user", "site").order_by("user__name"),
        "invitations": project.invitations.filter(expires_at__gt=timezone.now()).select_related("site"),
    }
    return render(request, "projects/people.html", context)


def member(request: HttpRequest, membership_id: int) -> HttpResponse:
    membership = get_object_or_404(Membership.objects.visible_to(request.user), pk=membership_id)
    project = membership.project
    form = GrantForm(
        project, request.POST or None, initial={"roles": membership.roles, "site": membership.site}
    )
    if form.is_valid():
        with refusals_shown_on(form):
            members.set_member(
                project=project, user=membership.user, actor=signed_in(request), **form.cleaned_data
            )
            return _back_to_people(request, project)
    context = {"project": project, "tab": "people", "form": form, "member": membership}
    return render(request, "projects/member.html", context)


@require_POST
def remove_member(request: HttpRequest, membership_id: int) -> HttpResponse:
    membership = get_object_or_404(Membership.objects.visible_to(request.user), pk=membership_id)
    with refusals_as_messages(request):
        members.remove_member(membership=membership, actor=signed_in(request))
        messages.success(request, _("%(name)s has left the project.") % {"name": membership.user})
    return _back_to_people(request, membership.project)


@require_POST
def withdraw_invitation(request: HttpRequest, invitation_id: int) -> HttpResponse:
    invitation = get_object_or_404(Invitation.objects.visible_to(request.user), pk=invitation_id)
    invitations.withdraw(invitation=invitation, actor=signed_in(request))
    return redirect("people", invitation.project_id)


def _back_to_people(request: HttpRequest, project: Project) -> HttpResponse:
    still_leads = Project.objects.visible_to(request.user, MANAGE).filter(pk=project.pk).exists()
    return redirect("people", project.pk) if still_leads else redirect("home")


@require_POST
def require_totp(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project.objects.visible_to(request.user, MANAGE), pk=project_id)
    set_totp_required(project=project, required="required" in request.POST, actor=signed_in(request))
    return redirect("people", project.pk)
