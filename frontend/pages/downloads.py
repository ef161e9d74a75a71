from io import BytesIO
from typing import cast

from django.http import FileResponse, HttpResponse


def attachment(content: bytes, name: str) -> HttpResponse:
    return cast("HttpResponse", FileResponse(BytesIO(content), as_attachment=True, filename=name))
