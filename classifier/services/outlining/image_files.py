"""Propose for image files, and store nothing. It loads torch: not for the web process."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

from django.utils.translation import gettext as _

from annotations.imaging.sources import group_files, opened
from annotations.imaging.tissue.finding import find_tissue
from annotations.models import Label
from annotations.services.records.validation import usable_header
from classifier.models import Outliner, Proposal
from classifier.plans.outlining import Scene
from classifier.services.outlining.drafting import Drafter
from oralsite.progress import Progress, one_by_one
from oralsite.refusal import Refusal


def propose_for_files(
    outliner: Outliner, files: Mapping[str, Path], mucosa: Label | None, progress: Progress
) -> Iterator[tuple[str, Proposal | Refusal]]:
    """Each file's proposal is unsaved, and has no image."""
    drafter, images, size = Drafter(outliner), group_files(files), outliner.project.cutout_size
    for (name, parts), report in one_by_one(images.items(), progress, _("File %(number)d of %(total)d")):
        try:
            with opened({part: files[part] for part in parts}) as prepared:
                picture, scale = prepared.picture, usable_header(asdict(prepared.facts))["microns_per_pixel"]
                tissue = find_tissue(picture, scale) if outliner.settings.histology else None
                draft = drafter.draft(Scene("", picture, scale, tissue), size, report)
                draft = draft.with_mucosa(picture) if mucosa else draft
        except Refusal as refusal:
            yield name, refusal
        else:
            yield (
                name,
                Proposal(outliner=outliner, cutout_size=size, mucosa_label=mucosa, **draft.as_stored()),
            )
