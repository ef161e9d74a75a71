"""A project's sites, patients, cases and images in memory, where an import is tried before it is written."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotations.models import Case, Image, Patient
from annotations.models.history import MERGED, REMOVED
from annotations.models.images import IMAGE_FIELDS
from annotations.models.records import CASE_FIELDS, PATIENT_FIELDS
from annotations.services.records.facts import Fact, defined_facts
from annotations.services.records.frozen import frozen_among
from annotations.services.records.history import Setter
from annotations.services.records.sites import SiteNames
from annotations.services.records.validation import EXTRA
from annotations.services.records.writing import BLANK
from annotations.sheets.text import folded
from oralsite.projects.models import Project, Site, User
from oralsite.refusal import Refusal

DEFAULT_SITE = "Main site"
UNKNOWN = Setter()
Path = tuple[str, ...]  # a site's name, then a pseudonym, then a case's code


@dataclass(frozen=True, eq=False)
class Level:
    """One kind of record: the word for it, and the fields that hold its name, its parent and its values."""

    word: str
    model: Any
    name: str
    parent: str
    fields: tuple[str, ...]


SITE = Level("site", Site, "name", "", ())
PATIENT = Level("patient", Patient, "pseudonym", "site_id", PATIENT_FIELDS)
CASE = Level("case", Case, "code", "patient_id", ("reference", *CASE_FIELDS))
IMAGE = Level("image", Image, "name", "case_id", IMAGE_FIELDS)
LEVELS = (SITE, PATIENT, CASE, IMAGE)


@dataclass(eq=False, slots=True)
class Draft:
    """A record as the plan has it. `before` holds the stored value of each field that differs, parent too."""

    level: Level
    name: str
    parent: Any
    pk: int | None = None
    values: dict[str, Any] = field(default_factory=dict)
    before: dict[str, Any] = field(default_factory=dict)
    children: dict["Draft", None] = field(default_factory=dict)
    stored_path: Path = ()
    added_by: Setter = UNKNOWN
    setters: dict[str, Setter] = field(default_factory=dict)
    last_changes: dict[str, int] = field(default_factory=dict)  # their ids
    sha256: str = ""
    versions: int = 0  # of a case's reference
    removed: bool = False
    # A new record that is written only with its first image, since the file may turn out to be damaged.
    waits: bool = False

    @property
    def path(self) -> Path:
        return (*self.parent.path, self.name) if self.parent else (self.name,)

    def value(self, name: str) -> Any:
        return self.name if name == self.level.name else self.values.get(name, "")

    def setter_of(self, name: str) -> Setter | None:
        """None for a blank that nobody chose."""
        if name in self.setters:
            return self.setters[name]
        stored = self.parent if name == self.level.parent else self.before.get(name, self.value(name))
        return None if stored in BLANK else self.added_by

    def by_hand(self, name: str) -> bool:
        """True too where nobody knows."""
        return (setter := self.setter_of(name)) is not None and not setter.is_sheet

    def filled(self) -> dict[str, Any]:
        return {name: value for name, value in self.values.items() if value not in BLANK}


class Drafts:
    """With a `site`, it holds nothing of the others. It is read in a few queries, whatever its size."""

    def __init__(self, project: Project, site: Site | None) -> None:
        self.project, self.site = project, site
        self.stored: dict[Level, dict[int, Draft]] = {level: {} for level in LEVELS}
        self.touched: dict[Draft, None] = {}
        self._named: dict[tuple[Draft | None, str], Draft] = {}
        self._spellings: dict[tuple[Path, str], list[str]] = defaultdict(list)
        for pk, name in self.rows(SITE).values_list("pk", "name"):
            self._keep(Draft(SITE, name, None, pk))
        people = {user.pk: str(user) for user in User.objects.all()}
        imports = {
            pk: Setter(pk, people.get(author, ""), at)
            for pk, author, at in project.imports.values_list("pk", "author", "at")
        }
        for above, level in pairwise(LEVELS):
            self._load(level, self.stored[above], imports)
        self._load_setters(people, imports)

    @cached_property
    def default_site(self) -> str:
        """Where a new patient goes whose row names no site."""
        return self.site.name if self.site else SiteNames(self.project).current(DEFAULT_SITE)

    def rows(self, level: Level) -> QuerySet[Any]:
        rows = level.model.objects.filter(project=self.project).order_by("pk")
        path = {SITE: "pk", PATIENT: "site", CASE: "patient__site", IMAGE: "case__patient__site"}[level]
        return rows.filter(**{path: self.site.pk}) if self.site else rows

    def is_frozen(self, draft: Draft) -> bool:
        return draft.pk in self._frozen[draft.level]

    def holds(self, draft: Draft, name: str, value: Any) -> bool:
        """A value of the project's own fields may be stored in another spelling."""
        if (stored := draft.value(name)) == value:
            return True
        return name.startswith(EXTRA) and name in self._facts and self._facts[name].is_same(stored, value)

    def child(self, parent: Draft | None, name: str) -> Draft | None:
        return self._named.get((parent, name))

    def find(self, path: Path) -> Draft | None:
        draft = None
        for name in path:
            if (draft := self._named.get((draft, name))) is None:
                return None
        return draft

    def spelled(self, path: Path) -> Path:
        """Each name as the project or an earlier row spells it. A stored p3 and P3 stay apart."""
        found: Path = ()
        for name in path:
            known = self._spellings[found, folded(name)]
            if not known:
                known.append(name)
            elif len(known) > 1 and name not in known:
                message = _("“%(name)s” could be “%(first)s” or “%(second)s”. Spell it as one of them.")
                raise Refusal(message % {"name": name, "first": known[0], "second": known[1]})
            found = (*found, name if name in known else known[0])
        return found

    def ensure(self, path: Path, *, waits: bool = False) -> Draft:
        """The record at that path, added with its parents if it is new."""
        draft: Any = None
        for level, name in zip(LEVELS, path, strict=False):
            draft = self._named.get((draft, name)) or self.add(Draft(level, name, draft, waits=waits))
            draft.waits &= waits
        return draft

    def add(self, draft: Draft) -> Draft:
        self._link(draft)
        self.touched[draft] = None
        return draft

    def set(self, draft: Draft, name: str, value: Any) -> None:
        if draft.pk:
            draft.before.setdefault(name, draft.value(name))
        draft.values[name] = value
        self.touched[draft] = None

    def place(self, draft: Draft, parent: Draft, name: str) -> None:
        """Move or rename a stored record."""
        self._unlink(draft)
        if parent is not draft.parent:
            draft.before.setdefault(draft.level.parent, draft.parent)
        if name != draft.name:
            draft.before.setdefault(draft.level.name, draft.name)
        draft.parent, draft.name = parent, name
        self.add(draft)

    def remove(self, draft: Draft) -> None:
        self._unlink(draft)
        draft.removed = True
        self.touched[draft] = None

    def written(self) -> Iterator[Draft]:
        """Those that are new, changed or removed."""
        return (draft for draft in self.touched if not draft.pk or draft.before or draft.removed)

    @cached_property
    def _facts(self) -> dict[str, Fact]:
        return {EXTRA + fact.name: fact for fact in defined_facts(self.project)}

    @cached_property
    def _frozen(self) -> dict[Level, frozenset[int]]:
        return {level: frozenset(frozen_among(self.rows(level))) for level in LEVELS[1:]}

    def _load(self, level: Level, parents: dict[int, Draft], imports: dict[int, Setter]) -> None:
        own = {PATIENT: ("extra",), CASE: ("reference_version", "extra"), IMAGE: ("sha256",)}[level]
        columns = ("pk", level.name, level.parent, "added_by", *level.fields, *own)
        for pk, name, parent, added_by, *cells in self.rows(level).values_list(*columns):
            if parent not in parents:
                continue  # added while the others were read
            draft = Draft(level, name, parents[parent], pk, dict(zip(level.fields, cells, strict=False)))
            draft.added_by = imports.get(added_by, draft.added_by)
            if level is IMAGE:
                draft.sha256 = cells[-1]
            else:
                draft.values |= {EXTRA + column: text for column, text in cells[-1].items()}
                draft.versions = cells[-2] if level is CASE else 0
            self._keep(draft)

    def _load_setters(self, people: dict[int, str], imports: dict[int, Setter]) -> None:
        changes = self.project.changes.filter(undone=False).exclude(field__in=[MERGED, REMOVED])
        columns = ("pk", "field", "made_by", "author", "at", "patient", "case", "image")
        for pk, name, source, author, at, *subjects in changes.order_by("pk").values_list(*columns):
            for level, subject in zip(LEVELS[1:], subjects, strict=True):
                if draft := self.stored[level].get(subject):
                    setter = imports.get(source) or Setter(None, people.get(author, ""), at)
                    # The first name of a record that no import added says who did.
                    if name == level.name and draft.added_by is UNKNOWN and not (source or draft.setters):
                        draft.added_by = setter
                    draft.setters[name], draft.last_changes[name] = setter, pk

    def _keep(self, draft: Draft) -> None:
        assert draft.pk
        above = draft.parent.stored_path if draft.parent else ()
        draft.stored_path = (*above, draft.name)
        self.stored[draft.level][draft.pk] = draft
        if draft.level is not IMAGE:
            self._spellings[above, folded(draft.name)].append(draft.name)
        self._link(draft)

    def _link(self, draft: Draft) -> None:
        if draft.parent:
            draft.parent.children[draft] = None
        if draft.level is not IMAGE:
            self._named[draft.parent, draft.name] = draft

    def _unlink(self, draft: Draft) -> None:
        if draft.parent:
            del draft.parent.children[draft]
        self._named.pop((draft.parent, draft.name), None)
