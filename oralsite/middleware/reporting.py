"""One log line for each request, and a plain answer when it finds nothing or the machine fails under it."""

import logging
import sys
import time

from cryptography.fernet import InvalidToken
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from redis import RedisError
from rest_framework.exceptions import NotFound

from oralsite import faults
from oralsite.middleware import View, is_api

logger = logging.getLogger(__name__)


def request_log(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        start = time.perf_counter()
        response = get_response(request)
        # The route's name, not the address, which can hold a search for a patient or an invitation.
        facts = {
            "route": request.resolver_match and request.resolver_match.url_name,
            "method": request.method,
            "status": response.status_code,
            "ms": round(1000 * (time.perf_counter() - start)),
        }
        logger.info("request", extra={"facts": facts})
        return response

    return middleware


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_api(request):
        return JsonResponse({"detail": NotFound.default_detail}, status=404)
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`, which runs while the error, of a view or a middleware, is being handled."""
    error = sys.exception()
    if faults.is_disk_full(error):
        status, text = 507, faults.DISK_FULL
    elif faults.is_database_away(error):
        status, text = 503, faults.NO_DATABASE
    elif isinstance(error, RedisError):
        status, text = 503, faults.NO_REDIS
    elif isinstance(error, InvalidToken):
        status, text = 503, faults.WRONG_KEY
    else:
        return defaults.server_error(request)
    if is_api(request):
        return JsonResponse({"detail": text}, status=status)
    return HttpResponse(str(text), status=status, content_type="text/plain; charset=utf-8")
