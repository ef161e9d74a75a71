"""Checks of a deployment. Each fault comes with how to mend it."""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal
from urllib.request import urlopen
from uuid import uuid4

from django.conf import settings
from django.contrib.staticfiles import finders
from django.core import checks, mail
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from redis import Redis

from oralsite.files.models import StoredFile
from oralsite.jobs.models import Queue, Worker
from oralsite.projects.adapters import secret_key_fits
from oralsite.steps import steps_for

LEAST_FREE_BYTES = 5 * 10**9


@dataclass(frozen=True)
class Finding:
    check: str
    level: Literal["ok", "warning", "fault"]
    text: str
    mend: str = ""


class Unwell(Exception):
    """Raised by a check, with what is wrong. It need not stop the site if `serious` is false."""

    def __init__(self, text: str, mend: str = "", *, serious: bool = True) -> None:
        super().__init__(text)
        self.mend, self.serious = mend, serious


def examine() -> Iterator[Finding]:
    each: list[tuple[str, Callable[[], str], str]] = [
        ("database", _database, "Check DATABASE_URL, and that PostgreSQL runs and admits this host."),
        ("queue", _queue, "Check REDIS_URL, and that Redis runs and admits this host."),
        ("workers", _workers, "Mend the database first."),
        ("files", _files, "Check ORALSITE_FILES, its permissions or AWS_ keys, and the database."),
        ("disk", _disk, "Check ORALSITE_DATA."),
        ("pages", _pages, "Install oralsite again, or run `make bundle` in a checkout."),
        ("https", _https, "Check ORALSITE_URL."),
        ("secret key", _secret_key, "Mend the database first."),
        ("mail", _mail, "Check EMAIL_URL, and that the mail server admits this host."),
        ("single sign-on", _oidc, "Check ORALSITE_OIDC_URL, and that this host can reach it."),
        *((step.__name__, step, "Install oralsite again.") for step in steps_for("doctor")),
    ]
    for name, check, mend in each:
        try:
            yield Finding(name, "ok", check())
        except Unwell as unwell:
            yield Finding(name, "fault" if unwell.serious else "warning", str(unwell), unwell.mend or mend)
        except Exception as error:
            yield Finding(name, "fault", " ".join(str(error).split()) or type(error).__name__, mend)


def _database() -> str:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise Unwell("It is new, or not yet upgraded.", "Run `oralsite start` or `oralsite serve` once.")
    if settings.REDIS_URL and connection.vendor == "sqlite":
        raise Unwell("Workers on other hosts cannot share SQLite.", "Set DATABASE_URL.", serious=False)
    return f"{connection.display_name}, up to date."


def _queue() -> str:
    if not settings.REDIS_URL:
        return "No Redis: `oralsite start` runs the jobs."
    Redis.from_url(settings.REDIS_URL, socket_connect_timeout=5).ping()
    return "Redis answers."


def _workers() -> str:
    if not settings.REDIS_URL:
        return "None needed."
    alive = list(Worker.objects.alive())
    for queue in Queue.values:
        if not any(queue in one.queues for one in alive):
            raise Unwell(f"No worker takes the {queue} queue.", f"Run `oralsite worker --queue {queue}`.")
    return f"{len(alive)} running."


def _files() -> str:
    newest = StoredFile.objects.order_by("pk").last()
    name = default_storage.save(f"doctor/{uuid4().hex}", ContentFile(b"probe"))
    with default_storage.open(name) as probe:
        probe.read()
    default_storage.delete(name)
    if newest and not default_storage.exists(newest.name):
        raise Unwell(
            "This host does not see the newest stored file.", "Give every host the same ORALSITE_FILES."
        )
    return "Written, read and deleted."


def _disk() -> str:
    for folder in (settings.DATA_DIR, settings.MEDIA_ROOT):
        if folder.exists() and (free := shutil.disk_usage(folder).free) < LEAST_FREE_BYTES:
            raise Unwell(
                f"{free / 1e9:.1f} GB free in {folder}.",
                "Make room, or lower ORALSITE_CACHE_GB.",
                serious=False,
            )
    if copies := list(settings.DATA_DIR.glob("before-upgrades/*")):
        text = f"{len(copies)} old copies of the database, which erasing a patient does not reach."
        raise Unwell(text, f"Delete {copies[0].parent} once the upgrade has proved good.", serious=False)
    return f"{shutil.disk_usage(settings.DATA_DIR).free / 1e9:.0f} GB free."


def _pages() -> str:
    if not finders.find("bundle/site.js"):
        raise Unwell("Their scripts are missing.")
    return "Their scripts are in place."


def _https() -> str:
    if not settings.PUBLIC_URL:
        return "No ORALSITE_URL: the site serves this computer only."
    for problem in checks.run_checks(include_deployment_checks=True):
        if not problem.is_silenced():
            raise Unwell(
                problem.msg,
                "Unset any such variable and ORALSITE_DEBUG, and use a random ORALSITE_SECRET_KEY of 50 "
                "characters or more.",
            )
    return "Django's deployment checks pass."


def _secret_key() -> str:
    if not secret_key_fits():
        mend = "Set ORALSITE_SECRET_KEY to the old key on every host. A backup may hold it, as secret-key."
        raise Unwell("It is not the key that two-step sign-in was set up with.", mend)
    if settings.REDIS_URL and not os.environ.get("ORALSITE_SECRET_KEY"):
        mend = (
            "Set ORALSITE_SECRET_KEY on every host to the text of secret-key in the web host's data folder."
        )
        raise Unwell("Each host has made a key of its own.", mend, serious=False)
    return "It fits."


def _mail() -> str:
    if not settings.MAIL_CONFIGURED:
        return "No EMAIL_URL: no reminders, and the administrator makes password reset links."
    with mail.get_connection():
        return "The mail server answers."


def _oidc() -> str:
    if not settings.OIDC_URL:
        return "Not set up."
    address = settings.OIDC_URL.partition("/.well-known/")[0].rstrip("/")
    with urlopen(f"{address}/.well-known/openid-configuration", timeout=10):
        return "The provider answers."
