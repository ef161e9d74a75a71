from allauth.account import views as allauth
from allauth.account.adapter import get_adapter
from allauth.account.decorators import reauthentication_required
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from frontend.pages.accounts.forms import DetailsForm, NewAccountForm, TokenForm
from frontend.pages.form_renderer import refusals_shown_on
from oralsite.projects.access import signed_in
from oralsite.projects.adapters import INVITATION
from oralsite.projects.services import invitations, tokens
from oralsite.projects.services.accounts import has_totp


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitations.open_invitation(token)
    if invitation is None:
        return render(request, "accounts/link_used.html", status=404)

    request.session[INVITATION] = token
    as_current_user = request.user.is_authenticated and invitation.project is not None
    form_class = forms.Form if as_current_user else NewAccountForm
    form = form_class(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_shown_on(form):
            if as_current_user:
                invitations.accept(invitation=invitation, user=signed_in(request))
            else:
                user = invitations.accept_as_new_user(invitation=invitation, **form.cleaned_data)
                get_adapter().login(request, user)
            return redirect("home")
    context = {"invitation": invitation, "form": form, "as_current_user": as_current_user}
    return render(request, "accounts/join.html", context)


@login_not_required
def reset_password(request: HttpRequest) -> HttpResponse:
    return (
        allauth.password_reset(request)
        if settings.MAIL_CONFIGURED
        else render(request, "accounts/no_mail.html")
    )


def account(request: HttpRequest) -> HttpResponse:
    return render(
        request, "accounts/account.html", {"has_totp": has_totp(request.user), "next": request.path}
    )


@reauthentication_required
def details(request: HttpRequest) -> HttpResponse:
    form = DetailsForm(request.POST or None, instance=signed_in(request))
    if form.is_valid():
        form.save()
        return redirect("account")
    return render(request, "accounts/details.html", {"form": form})


@never_cache
@reauthentication_required
def new_token(request: HttpRequest) -> HttpResponse:
    form = TokenForm(request.POST or None)
    token = form.is_valid() and tokens.issue_token(user=signed_in(request), **form.cleaned_data)
    return render(request, "accounts/token.html", {"form": form, "token": token})


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    tokens.revoke_token(token=get_object_or_404(signed_in(request).tokens, pk=token_id))
    messages.success(request, _("The token no longer works."))
    return redirect("account")
