from collections.abc import Callable
from functools import wraps
from io import BytesIO
from typing import Any, cast

from django.http import FileResponse, HttpResponse, JsonResponse

from oralsite.refusal import Refusal


def attachment(content: bytes, name: str) -> HttpResponse:
    return cast("HttpResponse", FileResponse(BytesIO(content), as_attachment=True, filename=name))


def refusals_as_400(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def guarded(*args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(*args, **kwargs)
        except Refusal as refusal:
            return JsonResponse(
                {"detail": str(refusal)}, status=400, json_dumps_params={"ensure_ascii": False}
            )

    return guarded
