import re
from collections.abc import Collection
from dataclasses import asdict, dataclass
from itertools import cycle, zip_longest

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.models import Label
from oralsite.projects import audit
from oralsite.projects.models import Project, User
from oralsite.refusal import Refusal

# Told apart with any colour vision, and visible on pink tissue.
NEGATIVE_COLOURS = ("#00c48c", "#56b4e9", "#0072b2")
POSITIVE_COLOURS = ("#f0e442", "#e69f00", "#d55e00", "#111111")
# Letters belong to the tools, and 0 to "same as the case".
KEYS = tuple("123456789")
MAX_NAME_LENGTH = 80


@dataclass(frozen=True)
class LabelFacts:
    name: str
    colour: str
    key: str = ""
    grade: str = ""


def label_names(project: Project, ids: Collection[int]) -> list[str]:
    names = dict(project.labels.values_list("pk", "name"))
    if not names.keys() >= set(ids):
        raise Refusal(_("This project has no such label."))
    return [names[pk] for pk in set(ids)]


def create_default_labels(project: Project) -> None:
    """One label for each grade of the scale."""
    colours = dict(zip(project.negative, cycle(NEGATIVE_COLOURS)))
    colours |= dict(zip(project.positive, cycle(POSITIVE_COLOURS)))
    Label.objects.bulk_create(
        Label(project=project, name=grade, grade=grade, colour=colours[grade], key=key)
        for grade, key in zip_longest(project.scale, KEYS[: len(project.scale)], fillvalue="")
    )


def free_key(project: Project) -> str:
    taken = set(project.labels.values_list("key", flat=True))
    return next((key for key in KEYS if key not in taken), "")


def free_colour(project: Project, colours: tuple[str, ...] = POSITIVE_COLOURS + NEGATIVE_COLOURS) -> str:
    """The first of the colours that the fewest labels have."""
    return min(colours, key=list(project.labels.values_list("colour", flat=True)).count)


def label_named(project: Project, name: str) -> Label | None:
    return next((label for label in project.labels.all() if label.name.casefold() == name.casefold()), None)


@transaction.atomic
def save_label(*, label: Label, facts: LabelFacts, actor: User | None) -> None:
    """Add or change a label. A key that another label has moves to this one."""
    project, name = label.project, " ".join(facts.name.split())
    _lock_labels(project)
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise Refusal(_("A name needs 1 to %(most)d characters.") % {"most": MAX_NAME_LENGTH})
    if (namesake := label_named(project, name)) and namesake != label:
        raise Refusal(_("There is already a label named “%(name)s”.") % {"name": namesake.name})
    if not re.fullmatch("#[0-9a-fA-F]{6}", facts.colour):
        raise Refusal(_("Write the colour as in #00c48c."))
    if facts.key not in ("", *KEYS):
        raise Refusal(_("A label's key is a digit from 1 to 9."))
    if facts.grade not in ("", *project.scale):
        raise Refusal(_("“%(grade)s” is not on the project's scale.") % {"grade": facts.grade})
    label.name, label.colour, label.grade = name, facts.colour.lower(), facts.grade
    label.key = "" if label.retired else facts.key
    project.labels.filter(key=label.key).update(key="")
    label.save()
    audit.record("label.saved", project=project, actor=actor, target=label, **asdict(facts))


@transaction.atomic
def set_retired(*, label: Label, retired: bool, actor: User | None) -> None:
    """A retired label is no longer offered and gives up its key. Its regions keep it."""
    _lock_labels(label.project)
    if label.retired != retired:
        label.retired, label.key = retired, "" if retired else free_key(label.project)
        label.save(update_fields=["retired", "key"])
        action = "label.retired" if retired else "label.restored"
        audit.record(action, project=label.project, actor=actor, target=label)


def _lock_labels(project: Project) -> None:
    """So that two leads cannot take one name or key at once."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
