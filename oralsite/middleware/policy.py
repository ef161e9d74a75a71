"""What every request must keep to, and what every page may load."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse
from django.utils.translation import gettext as _

from oralsite.middleware import View, is_api

POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; "
    "base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
)
PAGE_METHODS = ("GET", "HEAD", "POST")


def content_security_policy(get_response: View) -> View:
    """Allow no inline script or style, no eval and nothing from another host."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        # The sign-in form is answered with a redirect to the provider, which browsers hold to form-action.
        provider = urlsplit(settings.OIDC_URL)
        response.headers["Content-Security-Policy"] = (
            POLICY + f" {provider.scheme}://{provider.netloc}" * bool(provider.netloc)
        )
        return response

    return middleware


def well_formed(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not is_api(request) and request.method not in PAGE_METHODS:
            return HttpResponseNotAllowed(PAGE_METHODS)
        # PostgreSQL cannot be asked about a text with a NUL in it.
        if "%00" in request.get_full_path():
            return JsonResponse({"detail": _("The address holds a NUL character.")}, status=400)
        return get_response(request)

    return middleware
