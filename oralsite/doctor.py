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
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from redis import Redis

from oralsite.files.models import StoredFile
from oralsite.jobs.models import Queue, Worker
from oralsite.projects.adapters import secret_key_fits
from oralsite.steps import steps_for

LEAST_FREE_BYTES = 5 * 10**9


@dataclass(frozen=True)
class CheckResult:
    check: str
    level: Literal["ok", "warning", "fault"]
    text: str
    mend: str = ""


class CheckFailed(Exception):
    """Raised by a check, with what is wrong. It need not stop the site if `serious` is false."""

    def __init__(self, text: str, mend: str = "", *, serious: bool = True) -> None:
        super().__init__(text)
        self.mend, self.serious = mend, serious


def check_deployment() -> Iterator[CheckResult]:
    each: list[tuple[str, Callable[[], str], str]] = [
        ("database", _database, _("Check DATABASE_URL, and that PostgreSQL runs and admits this host.")),
        ("queue", _queue, _("Check REDIS_URL, and that Redis runs and admits this host.")),
        ("workers", _workers, _("Mend the database first.")),
        ("files", _files, _("Check ORALSITE_FILES, its permissions or AWS_ keys, and the database.")),
        ("disk", _disk, _("Check ORALSITE_DATA.")),
        ("pages", _pages, _("Install oralsite again, or run `make bundle` in a checkout.")),
        ("https", _https, _("Check ORALSITE_URL.")),
        ("secret key", _secret_key, _("Mend the database first.")),
        ("mail", _mail, _("Check EMAIL_URL, and that the mail server admits this host.")),
        ("single sign-on", _oidc, _("Check ORALSITE_OIDC_URL, and that this host can reach it.")),
        *((step.__name__, step, _("Install oralsite again.")) for step in steps_for("doctor")),
    ]
    for name, check, mend in each:
        try:
            yield CheckResult(name, "ok", check())
        except CheckFailed as failure:
            yield CheckResult(
                name, "fault" if failure.serious else "warning", str(failure), failure.mend or mend
            )
        except Exception as error:
            yield CheckResult(name, "fault", " ".join(str(error).split()) or type(error).__name__, mend)


def _database() -> str:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise CheckFailed(
            _("It is new, or not yet upgraded."), _("Run `oralsite start` or `oralsite serve` once.")
        )
    if settings.REDIS_URL and connection.vendor == "sqlite":
        raise CheckFailed(
            _("Workers on other hosts cannot share SQLite."), _("Set DATABASE_URL."), serious=False
        )
    return _("%(database)s, up to date.") % {"database": connection.display_name}


def _queue() -> str:
    if not settings.REDIS_URL:
        return _("No Redis: `oralsite start` runs the jobs.")
    Redis.from_url(settings.REDIS_URL, socket_connect_timeout=5).ping()
    return _("Redis answers.")


def _workers() -> str:
    if not settings.REDIS_URL:
        return _("None needed.")
    alive = list(Worker.objects.alive())
    for queue in Queue.values:
        if not any(queue in one.queues for one in alive):
            raise CheckFailed(
                _("No worker takes the %(queue)s queue.") % {"queue": queue},
                _("Run `oralsite worker --queue %(queue)s`.") % {"queue": queue},
            )
    return ngettext("%(count)d running.", "%(count)d running.", len(alive)) % {"count": len(alive)}


def _files() -> str:
    newest = StoredFile.objects.order_by("pk").last()
    name = default_storage.save(f"doctor/{uuid4().hex}", ContentFile(b"probe"))
    with default_storage.open(name) as probe:
        probe.read()
    default_storage.delete(name)
    if newest and not default_storage.exists(newest.name):
        raise CheckFailed(
            _("This host does not see the newest stored file."), _("Give every host the same ORALSITE_FILES.")
        )
    return _("Written, read and deleted.")


def _disk() -> str:
    for folder in (settings.DATA_DIR, settings.MEDIA_ROOT):
        if folder.exists() and (free := shutil.disk_usage(folder).free) < LEAST_FREE_BYTES:
            raise CheckFailed(
                _("%(size).1f GB free in %(folder)s.") % {"size": free / 1e9, "folder": folder},
                _("Make room, or lower ORALSITE_CACHE_GB."),
                serious=False,
            )
    if copies := list(settings.DATA_DIR.glob("before-upgrades/*")):
        text = ngettext(
            "%(count)d old copy of the database, which erasing a patient does not reach.",
            "%(count)d old copies of the database, which erasing a patient does not reach.",
            len(copies),
        ) % {"count": len(copies)}
        mend = _("Delete %(folder)s once the upgrade has proved good.") % {"folder": copies[0].parent}
        raise CheckFailed(text, mend, serious=False)
    return _("%(size).0f GB free.") % {"size": shutil.disk_usage(settings.DATA_DIR).free / 1e9}


def _pages() -> str:
    if not finders.find("bundle/site.js"):
        raise CheckFailed(_("Their scripts are missing."))
    return _("Their scripts are in place.")


def _https() -> str:
    if not settings.PUBLIC_URL:
        return _("No ORALSITE_URL: the site serves this computer only.")
    for problem in checks.run_checks(include_deployment_checks=True):
        if not problem.is_silenced():
            raise CheckFailed(
                problem.msg,
                _(
                    "Unset any such variable and ORALSITE_DEBUG, and use a random ORALSITE_SECRET_KEY of 50 "
                    "characters or more."
                ),
            )
    return _("Django's deployment checks pass.")


def _secret_key() -> str:
    if not secret_key_fits():
        mend = _("Set ORALSITE_SECRET_KEY to the old key on every host. A backup may hold it, as secret-key.")
        raise CheckFailed(_("It is not the key that two-step sign-in was set up with."), mend)
    if settings.REDIS_URL and not os.environ.get("ORALSITE_SECRET_KEY"):
        mend = _(
            "Set ORALSITE_SECRET_KEY on every host to the text of secret-key in the web host's data folder."
        )
        raise CheckFailed(_("Each host has made a key of its own."), mend, serious=False)
    return _("It fits.")


def _mail() -> str:
    if not settings.MAIL_CONFIGURED:
        return _("No EMAIL_URL: no reminders, and the administrator makes password reset links.")
    with mail.get_connection():
        return _("The mail server answers.")


def _oidc() -> str:
    if not settings.OIDC_URL:
        return _("Not set up.")
    address = settings.OIDC_URL.partition("/.well-known/")[0].rstrip("/")
    with urlopen(f"{address}/.well-known/openid-configuration", timeout=10):
        return _("The provider answers.")
