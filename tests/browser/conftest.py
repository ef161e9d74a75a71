"""Chromium against a live server. A test fails on any script error, CSP violation or foreign request."""

import os
import shutil

import pytest
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.shared_data import absent

# Playwright runs an event loop in the test's thread, which Django would mistake for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def chromium():
    # The same engine without the windows around it, which cost as much again as the pages.
    path = shutil.which("chromium-headless-shell") or shutil.which("chromium") or absent("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def new_page(chromium):
    """`new_page(origin)` opens a page in a browser profile of its own."""
    contexts, problems = [], []

    def open_page(origin, **options):
        # Transitions and smooth scrolling would be drawn without a graphics card, and waited for.
        screen = {"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce"}
        context = chromium.new_context(base_url=origin, **screen, **options)
        contexts.append(context)
        context.on("weberror", lambda event: problems.append(event.error.message))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and problems.append(line.text)
        )
        context.on(
            "request", lambda r: r.url.startswith((origin, "blob:", "data:")) or problems.append(r.url)
        )
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def page_as(new_page, live_server):
    """`page_as(user)` opens a signed-in page on a server that shares the test's database."""

    def open_page(user, **options):
        client = Client()
        client.force_login(user)
        page = new_page(live_server.url, **options)
        cookie = {"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}
        page.context.add_cookies([cookie])
        return page

    return open_page
