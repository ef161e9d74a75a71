"""Files are served by plain views, which answer a refusal as the API's other routes do."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpResponseBase, JsonResponse

from oralsite.refusal import Refusal


def refusals_as_400(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def guarded(*args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(*args, **kwargs)
        except Refusal as refusal:
            return JsonResponse(
                {"detail": str(refusal)}, status=400, json_dumps_params={"ensure_ascii": False}
            )

    return guarded
