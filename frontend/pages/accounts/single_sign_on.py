"""django-allauth's OpenID Connect views, which exist only where a provider is set up."""

from allauth.socialaccount.providers.openid_connect import views as oidc
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect


@login_not_required
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    return oidc.login(request, _known(provider_id))


@login_not_required
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    return oidc.callback(request, _known(provider_id))


@login_not_required
def cancelled(request: HttpRequest) -> HttpResponse:
    return redirect("account_login")


def _known(provider_id: str) -> str:
    if not settings.OIDC_URL or provider_id != "oidc":
        raise Http404
    return provider_id
