"""Compare the shapes that came for an image with its regions: known, new, or a change to one of them."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import shapely
from django.utils.translation import gettext as _

from annotations.geometry.repair import Outline
from annotations.models import Approval, Image
from annotations.services.outlines.placing import Delivery, Placed, short_name
from annotations.services.outlines.report import ChangeLine
from annotations.services.outlines.stored import Stored, StoredRegions
from oralsite.projects.models import User

# Two outlines that share corners and this much of their area are one outline, before and after an edit.
KIN_OVERLAP = 0.3
WHOLE = -1


@dataclass(frozen=True, eq=False)
class Change:
    """`new` would take the place of `old`, which is removed where it is None. It is made of `shapes`."""

    image: Image
    file: str
    old: Stored
    new: Placed | None = None
    shapes: tuple[Placed, ...] = ()

    @property
    def key(self) -> str:
        """It is another once the region changes, so a decision holds only for what was shown."""
        facts = f"{self.old.region.pk} {self.old.region.version} {self.new.digest if self.new else ''}"
        return hashlib.sha256(facts.encode()).hexdigest()[:16]

    @cached_property
    def doubt(self) -> str:
        """Empty where a file only corrects what it brought itself."""
        region, brought = self.old.region, self.old.brought
        if region.deleted:
            return _("This region was deleted. Accepting brings it back.")
        if self.old.editor:
            return _("This region was drawn or edited by hand.")
        if Approval.objects.filter(region=region, version=region.version).exists():
            return _("A reviewer has approved this region.")
        if not brought or brought.file != short_name(self.file):
            return _("This region may have come from another file.")
        return "" if self.new else _("The file no longer has this region.")

    @cached_property
    def line(self) -> ChangeLine:
        old, new, image = self.old, self.new, self.image
        is_relabelled = new and old.label.casefold() != (new.label or "").casefold()
        setter = (
            User.objects.get(pk=old.editor) if old.editor else old.brought and old.brought.source.created_by
        )
        return ChangeLine(
            record=image.name,
            field="label" if new and is_relabelled and new.outline.equals(old.outline) else "outline",
            old="" if old.region.deleted else _in_words(old.label, old.outline),
            new=_in_words(new.label or "", new.outline) if new else "",
            set_by=str(setter or (_("Command line") if old.brought else "")),
            reason=self.doubt or _("The file has changed since it brought this region."),
            key=self.key,
            file=self.file,
            image=image.name,
            image_id=image.pk,
        )


@dataclass
class Comparison:
    stored: StoredRegions
    known: int = 0
    new: list[Placed] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)


def compare(delivery: Delivery) -> Comparison:
    result = Comparison(StoredRegions(delivery.image))
    unknown, seen = _sort_out_known(delivery, result)
    paired = _pair(unknown, result.stored, seen)
    for old, shapes in paired.items():
        # A format without shapes of several parts gives the unchanged parts by themselves.
        outlines = [*(one.outline for one in shapes), *(old.parts[part] for part in seen.get(old, ()))]
        whole = shapes[0] if len(outlines) == 1 else replace(shapes[0], outline=shapely.union_all(outlines))
        result.changes.append(Change(delivery.image, whole.file, old, whole, tuple(shapes)))
    taken = {shape for shapes in paired.values() for shape in shapes}
    result.new = [shape for shape in unknown if shape not in taken]
    files = {short_name(file): file for file, _shapes in delivery.drawings}
    for old in result.stored.all:
        is_missing = old not in seen and old not in paired and not old.region.deleted
        if is_missing and old.brought and old.brought.shape and old.brought.file in files:
            result.changes.append(Change(delivery.image, files[old.brought.file], old))
    return result


def _sort_out_known(delivery: Delivery, result: Comparison) -> tuple[list[Placed], dict[Stored, set[int]]]:
    """The shapes that are not there yet, and the parts of each region that came again.

    Equal shapes in one drawing are two regions, and in two drawings one.
    """
    unknown: list[Placed] = []
    seen: dict[Stored, set[int]] = defaultdict(set)
    coming: Counter[tuple[str, str]] = Counter()
    for _file, shapes in delivery.drawings:
        used: set[tuple[Stored, int]] = set()
        repeats: Counter[str] = Counter()
        own: Counter[tuple[str, str]] = Counter()
        for placed in shapes:
            repeats[placed.digest] += 1
            equals = result.stored.same_as(placed, repeats[placed.digest])
            if same := next((one for one in equals if one not in used), None):
                used.add(same)
                seen[same[0]].add(same[1])
            if placed.label is None:
                continue
            key = placed.corners, placed.label.casefold()
            own[key] += not same
            if same or own[key] <= coming[key]:
                result.known += 1
            else:
                unknown.append(placed)
        coming |= own
    return unknown, dict(seen)


def _pair(
    unknown: list[Placed], stored: StoredRegions, seen: dict[Stored, set[int]]
) -> dict[Stored, list[Placed]]:
    """Each region with the shapes that are its new state, the surest pairs first."""
    pairs = []
    for placed in unknown:
        named = stored.by_id.get(placed.shape.region_id)
        for old in dict.fromkeys([*([named] if named else []), *stored.touching(placed.outline)]):
            is_withdrawn = old.brought and not old.brought.shape and not old.editor
            if WHOLE in seen.get(old, ()) or (old.region.deleted and is_withdrawn):
                continue
            parts = {n for n, part in enumerate(old.parts) if part.intersects(placed.outline)}
            parts -= seen.get(old, set())
            earlier = shapely.multipolygons([old.parts[n] for n in parts])
            shared = (earlier & placed.outline).area if parts else 0
            overlap = shared / (earlier.area + placed.outline.area - shared)
            is_own = not old.region.deleted and old.brought and old.brought.file == short_name(placed.file)
            is_kin = overlap >= KIN_OVERLAP and _share_corners(placed, old)
            if old is named or is_kin or (is_own and overlap):
                pairs.append(((old is named, is_kin, overlap), placed, old, parts or {WHOLE}))
    paired: dict[Stored, list[Placed]] = defaultdict(list)
    done: set[Placed] = set()
    taken: dict[Stored, set[int]] = defaultdict(set)
    for _rank, placed, old, parts in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if placed not in done and not parts & taken[old]:
            paired[old].append(placed)
            done.add(placed)
            taken[old] |= parts
    return dict(paired)


def _share_corners(placed: Placed, old: Stored) -> bool:
    """About half of them, under one label. Two people who draw the same lesion share none."""
    ours, theirs = (
        set(map(tuple, np.round(shapely.get_coordinates(one) + 0.00123, 1).tolist()))
        for one in (old.outline, placed.outline)
    )
    is_alike = old.label.casefold() == (placed.label or "").casefold()
    return is_alike and len(ours & theirs) >= max(1, len(theirs) // 2 - 1)


def _in_words(label: str, outline: Outline) -> str:
    figures = {"label": label or _("No label"), "area": f"{outline.area:,.0f}"}
    centre = {"x": f"{outline.centroid.x:.0f}", "y": f"{outline.centroid.y:.0f}"}
    return _("%(label)s, %(area)s px² at (%(x)s, %(y)s)") % (figures | centre)
