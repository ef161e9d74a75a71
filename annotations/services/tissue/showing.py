"""A slide's tissue as one member may see it. Nothing here finds tissue, so it suits a web request."""

from typing import Any

from annotations.imaging.tissue.drawing import outline_of
from annotations.imaging.tissue.mask import TissueMask
from annotations.models import Image, Tissue, TissueCorrection
from annotations.services.tissue.applying import redrawn
from annotations.services.tissue.corrections import is_limit_outdated, newest_correction
from annotations.services.tissue.quality_list import flags_on, in_mm2, listed
from oralsite.projects.models import User

PARTS = ("tissue", "added", "removed", "outside")
VERSIONS_SHOWN = 50


class ShownTissue:
    def __init__(self, image: Image, user: User) -> None:
        self.image, self.user = image, user
        newest = newest_correction(image)
        self.closed = newest.is_hidden_from(user.memberships.get(project=image.project_id))
        self.correction = TissueCorrection(image=image, version=0) if self.closed else newest
        self._row = Tissue.objects.current().filter(image=image, unreadable=False).first()
        self.mask: TissueMask | None = None
        if self._row:
            corrected = None if self.closed else self._row.corrected_mask
            self.mask = TissueMask.from_bytes(corrected or self._row.mask)

    def as_json(self) -> dict[str, Any]:
        area, correction = self.mask.area if self.mask else None, self.correction
        slide = listed(Image.objects.filter(pk=self.image.pk)).prefetch_related(None).get()
        return {
            "version": correction.version,
            "area_px": area,
            "area_mm2": in_mm2(area, self.image),
            "cell": self.mask.cell if self.mask else None,
            "outlines": self._outlines(),
            "corrected": not correction.is_empty,
            "unblinded": correction.is_unblinded,
            "limit": correction.limit
            and {"labels": correction.limit_labels, "outdated": is_limit_outdated(correction)},
            "flags": [] if self.closed else flags_on(slide),
            "versions": [] if self.closed else self._versions(),
        }

    def _outlines(self) -> dict[str, Any]:
        """`added` is part of `tissue`, and `outside` would be but for the limit."""
        if not (self._row and self.mask):
            return dict.fromkeys(PARTS)
        found = TissueMask.from_bytes(self._row.mask)
        used, drawn = self.mask.cells, redrawn(found, self.correction).cells
        parts = (used, used & ~found.cells, found.cells & ~drawn, drawn & ~used)
        return {name: outline_of(cells, found.cell) for name, cells in zip(PARTS, parts, strict=True)}

    def _versions(self) -> list[dict[str, Any]]:
        rows = TissueCorrection.objects.visible_to(self.user).filter(image=self.image)
        rows = rows.select_related("author").defer("added", "removed", "limit").order_by("-version")
        return [
            {
                "version": row.version,
                "description": row.get_action_display(),
                "author": row.author and str(row.author),
                "at": row.at,
            }
            for row in rows[:VERSIONS_SHOWN]
        ]
