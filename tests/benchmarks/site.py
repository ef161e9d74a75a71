"""A real server on a scratch database, for the benchmarks that need one."""

import os
import shutil
from contextlib import contextmanager

import django
from playwright.sync_api import sync_playwright

from tests.processes import free_port, oralsite


def scratch_project():
    """Start Django. Models can be imported after this."""
    os.environ |= {"DJANGO_SETTINGS_MODULE": "tests.settings", "DJANGO_ALLOW_ASYNC_UNSAFE": "true"}
    django.setup()
    from django.db import connection

    from oralsite.projects.scales import Scale
    from oralsite.projects.services.projects import create_project
    from tests.factories import add_user

    connection.creation.create_test_db(verbosity=0, autoclobber=True)
    lead = add_user("lead")
    return create_project(name="Benchmark", scale=Scale(("healthy", "severe"), ("severe",)), lead=lead), lead


def session_of(user):
    from django.test import Client

    client = Client()
    client.force_login(user)
    return client.session.session_key


@contextmanager
def server():
    port = free_port()
    with oralsite("start", "--port", port) as process:
        while "is running" not in process.stdout.readline():
            assert process.poll() is None
        yield f"http://127.0.0.1:{port}"


@contextmanager
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell") or shutil.which("chromium")
        )


def signed_in_page(chromium, origin, user):
    """In a new profile, so that nothing is cached."""
    context = chromium.new_context(base_url=origin, viewport={"width": 1440, "height": 900})
    context.add_cookies([{"name": "sessionid", "value": session_of(user), "url": origin}])
    return context.new_page()
