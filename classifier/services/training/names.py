"""The one rule for a new model's name, whatever its origin. Dashboards and reports tell models apart by it.

Call these in the transaction that saves the model: other new models of the project then wait their turn.
A deleted model's name is free again. Namesakes that an earlier release stored keep their names.
"""

import re
import unicodedata
from itertools import count

from django.db import transaction
from django.utils.translation import gettext as _

from oralsite.projects.models import Project
from oralsite.refusal import Refusal

LONGEST_NAME = 120
NUMBERED = re.compile(r" \(\d{1,3}\)$")


def free_name(project: Project, wanted: str) -> str:
    """`wanted`, or else "wanted (2)" and so on, cut to fit."""
    name, taken = _tidy(wanted)[:LONGEST_NAME].rstrip() or _("Model"), _taken(project)
    stem, numbers = NUMBERED.sub("", name), count(2)
    while _key(name) in taken:
        suffix = f" ({next(numbers)})"
        name = stem[: LONGEST_NAME - len(suffix)].rstrip() + suffix
    return name


def require_free_name(project: Project, wanted: str) -> str:
    """For a name that was typed into a form, where the user can choose another."""
    name = _tidy(wanted)
    if not name or len(name) > LONGEST_NAME:
        raise Refusal(_("Give the model a name of up to %(most)d characters.") % {"most": LONGEST_NAME})
    if namesake := _taken(project).get(_key(name)):
        raise Refusal(
            _("This project already has a model called “%(name)s”. Choose another name.") % {"name": namesake}
        )
    return name


def _taken(project: Project) -> dict[str, str]:
    with transaction.atomic():
        # Without `no_key`, two transactions that had each added a row to the project would deadlock.
        Project.objects.select_for_update(no_key=True).filter(pk=project.pk).exists()
        return {_key(name): name for name in project.predictors.values_list("name", flat=True)}


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _key(name: str) -> str:
    """The same for names that differ only in letter case, spaces or invisible characters."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return " ".join("".join(one for one in folded if unicodedata.category(one) != "Cf").split())
