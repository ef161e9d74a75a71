"""The web application, made ready before its first visitor comes."""

import gc
import threading

from django.core.handlers.wsgi import WSGIHandler
from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from oralsite.steps import steps_for


def ready_application() -> WSGIHandler:
    application = get_wsgi_application()
    reverse("healthz")  # imports every view
    threading.Thread(target=_warm_up, daemon=True).start()
    return application


def _warm_up() -> None:
    for step in steps_for("warm"):
        step()
    # A large study's reads would otherwise have the collector walk all loaded modules again and again.
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)
