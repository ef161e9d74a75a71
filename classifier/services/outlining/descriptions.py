"""An outliner and its proposals in words and as JSON, the same for pages, routes and commands."""

from typing import Any

from django.utils.translation import gettext as _

from annotations.geometry.repair import to_geojson
from annotations.models import RegionKind
from classifier.models import Outliner, Proposal
from classifier.services.outlining.results import results_of


def background_in_words(outliner: Outliner) -> str:
    if outliner.settings.background:
        return _("Undrawn parts of its images were taught as background, and count in its Dice.")
    return _("Undrawn parts of its images were not taught, and do not count in its Dice.")


def scale_in_words(outliner: Outliner) -> str:
    settings = outliner.settings
    if not settings.histology:
        return _("It looks at each photograph as a whole.")
    facts = {"microns": settings.microns_per_pixel, "shrink": settings.shrink or 1}
    if settings.microns_per_pixel:
        return (
            _("It looks at %(microns).2f µm per pixel, or at 1/%(shrink).1f size where no scale is known.")
            % facts
        )
    return _("Its images state no scale, so it looks at every image at 1/%(shrink).1f size.") % facts


def leak_in_words(outliner: Outliner) -> str:
    if outliner.carries_diagnosis:
        return _(
            "Its labels may give the diagnosis away. A model that uses its proposals is never tested on the "
            "patients who taught it, and blinded annotators are not shown its proposals."
        )
    return _(
        "Its labels say nothing of the diagnosis, so models can be tested on the patients who taught it."
    )


def outliner_as_json(outliner: Outliner) -> dict[str, Any]:
    settings = outliner.settings
    facts = {
        "outliner": outliner.pk,
        "name": outliner.name,
        "round": outliner.round,
        "job": outliner.job_id,
        "taught": bool(outliner.weights),
        "labels": [label.name for label in outliner.labels],
        "kind": outliner.kind.value,
        "background": settings.background,
        "microns_per_pixel": settings.microns_per_pixel,
        "carries_diagnosis": outliner.carries_diagnosis,
        "left_out": outliner.left_out,
    }
    results = results_of(outliner)
    return facts | {
        "images": results.images,
        "patients": results.patients,
        "dice": results.dice.as_json(),
        "corrected_dice": results.corrected.as_json(),
        "dice_by_label": {label.name: dice.as_json() for label, dice in results.by_label},
        "annotators_dice": results.annotators.as_json(),
        "curve": [{"images": size, "dice": dice.as_json()} for size, dice in results.curve],
    }


def proposal_as_json(proposal: Proposal) -> dict[str, Any]:
    polygons = [one for one in proposal.shapes if one.kind == RegionKind.POLYGON]
    return {
        "certainty": proposal.certainty,
        "regions": [{"label": str(one.label), "geometry": to_geojson(one.outline)} for one in polygons],
        "borders": proposal.borders,
        "cutouts": proposal.cutouts,
    }
