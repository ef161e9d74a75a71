"""The step that shows each change to a region, old over new, and asks about it."""

import hashlib
from dataclasses import dataclass

import shapely
from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _

from annotations.geometry.repair import Outline
from annotations.geometry.rings import rings_of
from annotations.services.outlines.comparing import Change
from annotations.services.outlines.report import Decision

MAX_ROWS = 200
MARGIN = 0.15


@dataclass(frozen=True)
class ChangeRow:
    """`view` is the part of the image to show, and `old` and `new` are SVG paths."""

    change: Change
    field: forms.BoundField
    view: str
    old: str
    new: str


class ChangesForm(forms.Form):
    """It is unbound until it comes back for the very changes that it showed."""

    def __init__(self, changes: list[Change], data: QueryDict) -> None:
        self.changes = sorted(changes, key=lambda change: not change.doubt)
        self.shown = hashlib.sha256("".join(change.key for change in self.changes).encode()).hexdigest()
        super().__init__(data if data.get("shown") == self.shown else None)
        self.is_outdated = "shown" in data and not self.is_bound
        self.rows = [self._row(change) for change in self.changes[:MAX_ROWS]]
        self.unlisted = len(self.changes) - len(self.rows)

    def _row(self, change: Change) -> ChangeRow:
        choices = [
            (Decision.ACCEPT, _("Replace") if change.new else _("Remove")),
            (Decision.HOLD, _("Leave as it is")),
        ]
        if change.new and not change.old.region.deleted:
            choices.append((Decision.KEEP_BOTH, _("Keep both")))
        self.fields[change.key] = forms.ChoiceField(
            choices=choices, initial=_proposed(change), widget=forms.RadioSelect, required=False
        )
        new = change.new.outline if change.new else shapely.Polygon()
        left, top, right, bottom = shapely.total_bounds([change.old.outline, new])
        side = max(right - left, bottom - top) * (1 + 2 * MARGIN)
        view = f"{(left + right - side) / 2:.2f} {(top + bottom - side) / 2:.2f} {side:.2f} {side:.2f}"
        return ChangeRow(change, self[change.key], view, _path(change.old.outline, side), _path(new, side))

    def decisions(self) -> dict[str, str]:
        """A button for all of them goes before each one's own answer."""
        for_all = self.data.get("all") if self.data.get("all") in list(Decision) else None
        return {
            change.key: for_all or self.cleaned_data.get(change.key) or Decision.HOLD
            for change in self.changes
        }


def _proposed(change: Change) -> Decision:
    return Decision.HOLD if change.doubt else Decision.ACCEPT


def _path(outline: Outline, side: float) -> str:
    rings = rings_of(outline.simplify(side / 400))
    return "".join("M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in ring) + "Z" for ring in rings)
