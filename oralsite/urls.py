from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.urls import include, path


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return JsonResponse({"status": "ok"})


handler404 = "oralsite.middleware.reporting.not_found"
handler500 = "oralsite.middleware.reporting.server_error"

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("api/", include("oralsite.api.urls")),
    path("api/", include("annotations.api.urls")),
    path("api/", include("annotations.api.fields.urls")),
    path("api/", include("annotations.api.follow_up.urls")),
    path("api/", include("classifier.api.urls")),
    path("api/", include("raters.api.urls")),
    path("", include("frontend.urls")),
]
