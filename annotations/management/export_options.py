"""What the commands that export have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.utils.translation import gettext as _

from oralsite.projects.models import Project, Site
from oralsite.refusal import Refusal


def chosen_site(project: Project, name: str | None) -> Site | None:
    if not name:
        return None
    sites = {site.name.casefold(): site for site in project.sites.all()}
    if name.casefold() not in sites:
        text = _("No site is named “%(name)s”. Sites: %(sites)s.")
        raise Refusal(text % {"name": name, "sites": ", ".join(map(str, sites.values()))})
    return sites[name.casefold()]


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """It replaces no file, and is removed unless it is finished."""
    try:
        target = path.open("xb")
    except OSError as error:
        text = _("Cannot create %(file)s: %(cause)s.")
        raise Refusal(text % {"file": path, "cause": error.strerror}) from error
    try:
        with target:
            yield target
    except BaseException:
        path.unlink()
        raise
