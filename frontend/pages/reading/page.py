from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from raters.models import Aid, Confidence, Study

# The letters that the page's other controls leave free.
FEATURE_KEYS = "abdijklmoprstuvxyz"


def reading_page(
    request: HttpRequest, study: Study, queue: list[dict[str, Any]], *, preview: bool = False
) -> HttpResponse:
    """The template gets plain values, so that it cannot reach a case through a model."""
    blank = UUID(int=0)
    urls = {
        name: reverse(f"api-reading-{name}", args=[blank]).replace(str(blank), "{id}")
        for name in ("draft", "read", "queue", "aside")
    }
    exit_url = reverse("study", args=[study.pk]) if preview else reverse("reading")
    context = {
        "project": {"synthetic": study.project.synthetic},
        "scale": study.scale,
        "confidences": zip(Confidence.choices, "qwe", strict=True),
        "checklist": [(name, FEATURE_KEYS[place : place + 1]) for place, name in enumerate(study.checklist)],
        "has_aid": study.aid != Aid.NONE,
        "preview": preview,
        "exit": exit_url,
        "config": {
            "queue": queue,
            "scale": study.scale,
            "urls": None if preview else urls,
            "exit": exit_url,
            "rater": request.user.get_username(),
        },
    }
    return render(request, "reading/read.html", context)
