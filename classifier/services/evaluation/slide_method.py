"""How a model of whole slides was made, in the sentences that its page, its card and a report share."""

from collections.abc import Iterator

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from classifier.models import Dataset, Experiment
from classifier.plans.backbones import backbone_title
from classifier.plans.recipes import Plan


def slide_method(plan: Plan, microns: float | None) -> Iterator[str]:
    """Nothing for other models."""
    if not plan.of_slides:
        return
    facts = {"size": plan.size, "microns": microns, "network": backbone_title(plan.backbone)}
    yield (
        _("The tissue of each slide was cut into tiles of %(size)d px at %(microns).3g µm a pixel.")
        if microns
        else _("The tissue of each slide was cut into tiles of %(size)d px. The slides had no known scale.")
    ) % facts
    yield _("Each tile was described by %(network)s, whose pretrained weights were not changed.") % facts
    yield _(
        "Linear detectors of tiles were fitted to the slides' diagnoses alone (multiple-instance learning). "
        "A slide's score comes from its highest-scoring tiles."
    )


def slides_learnt_from(experiment: Experiment) -> Iterator[str]:
    """As its training recorded them."""
    if not (slides := (experiment.environment or {}).get("slides")):
        return
    yield _("It was developed on %(count)d slides with %(tiles)d tiles.") % slides
    yield from tissue_in_words(experiment.dataset)
    if slides["without_scale"] and experiment.dataset.microns_per_pixel:
        yield _("Slides without a known scale were tiled as they were (n = %(without_scale)d).") % slides
    yield from damage_in_words(slides["damaged_tiles"], slides["with_damage"])
    tiles, locked = experiment.dataset.samples.filter(locked=True).damage()
    if locked:
        yield ngettext(
            "The locked test skipped unreadable tiles (n = %(tiles)d), in %(slides)d slide.",
            "The locked test skipped unreadable tiles (n = %(tiles)d), in %(slides)d slides.",
            locked,
        ) % {"tiles": tiles, "slides": locked}


def damage_in_words(tiles: int, slides: int) -> Iterator[str]:
    if slides:
        yield ngettext(
            "Tiles that could not be read were skipped (n = %(tiles)d), in %(slides)d slide.",
            "Tiles that could not be read were skipped (n = %(tiles)d), in %(slides)d slides.",
            slides,
        ) % {"tiles": tiles, "slides": slides}


def tissue_in_words(dataset: Dataset) -> Iterator[str]:
    if not (count := dataset.corrected_images):
        yield _("Tissue was found automatically, and nobody corrected it.")
        return
    yield ngettext(
        "Tissue was found automatically, and was corrected or limited by hand on %(count)d slide.",
        "Tissue was found automatically, and was corrected or limited by hand on %(count)d slides.",
        count,
    ) % {"count": count}
    yield (
        _("Some of that was done by people who had, or may have, seen the diagnosis.")
        if dataset.guided_unblinded
        else _("Those who did that had not seen the diagnosis in oralsite.")
    )
