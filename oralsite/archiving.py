"""Which rows make up a project's archive. Each app lists its own models, in its `archive.py`.

Foreign keys and many-to-many links are found from the models, and get new ids on import. A row whose
parent stays behind stays behind with it. A model that is neither archived nor left out fails a test.
"""

import zipfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from django.db.models import Field, Model, Q, QuerySet
from django.utils.module_loading import autodiscover_modules

from oralsite.projects.models import Project

MANIFEST = "oralsite-archive.json"

Row = dict[str, Any]
Rows = Callable[[str], Iterator[Row]]  # by the model's label
Upgrade = Callable[[Rows, str], Iterator[Row]]


@dataclass(frozen=True)
class Table:
    model: type[Model]
    # The rows to take, where not all of the project's.
    only: Q = field(default_factory=Q)
    # Fields that hold a storage name. The file travels, and is stored under a new name.
    files: tuple[str, ...] = ()
    # Fields that do not travel, and the value that an import gives them.
    fixed: Mapping[str, Any] = field(default_factory=dict)
    # The files are as uploaded, headers and all, so they travel only when a lead asks.
    originals: bool = False
    # An empty project may have such rows already. The archive's replace them.
    furnished: bool = False
    # clean(row, scratch folder): files to send in place of the stored ones, by field.
    clean: Callable[[Any, Path], Mapping[str, Path]] | None = None
    # check(row): raises if an imported row holds what its fields' types cannot rule out.
    check: Callable[[Any], object] | None = None
    # The way to the project, for a model without a ProjectQuerySet.
    project_path: str = ""

    @property
    def label(self) -> str:
        return self.model._meta.label_lower

    @property
    def path(self) -> str:
        return self.project_path or self.model._default_manager.all().project_path  # type: ignore[attr-defined]

    @property
    def fields(self) -> list[Field]:
        """Those that travel, apart from the row's own id. Inherited ones travel in their own table."""
        return [
            one
            for one in self.model._meta.local_concrete_fields
            if (one.is_relation or not one.primary_key)
            and one.related_model is not Project
            and one.name not in self.fixed
        ]

    def rows(self, project: Project) -> QuerySet[Any]:
        return self.model._base_manager.filter(**{self.path: project.pk}).order_by("pk")


_tables: dict[type[Model], Table] = {}
_left_out: dict[type[Model], str] = {}
_upgrades: list[tuple[int, Upgrade]] = []


def archive(table: Table) -> None:
    _tables[table.model] = table
    for link in table.model._meta.many_to_many:
        through = link.remote_field.through
        if through and through._meta.auto_created:
            _tables[through] = Table(through, project_path=f"{link.m2m_field_name()}__{table.path}")


def leave_out(*models: type[Model], because: str) -> None:
    _left_out.update(dict.fromkeys(models, because))


def upgrade(version: int, step: Upgrade) -> None:
    """`step(older, label)` gives any table as `version` writes it, from the tables of the version before."""
    _upgrades.append((version, step))


def upgraded(rows: Rows, version: int) -> Rows:
    """The tables of an archive of `version`, as they are written today."""
    autodiscover_modules("archive")
    for to, step in sorted(_upgrades, key=lambda one: one[0]):
        if to > version:
            rows = partial(step, rows)
    return rows


def tables() -> list[Table]:
    """Each after those that it refers to."""
    autodiscover_modules("archive")
    parents = {
        model: [target for one in table.fields if (target := one.related_model) in _tables]
        for model, table in _tables.items()
    }
    return [_tables[model] for model in TopologicalSorter(parents).static_order() if model]


def left_out() -> Mapping[type[Model], str]:
    autodiscover_modules("archive")
    return _left_out


def is_archive(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.NameToInfo
    except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError):
        return False
