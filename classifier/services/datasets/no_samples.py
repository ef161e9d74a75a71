"""What to change when a plan takes no sample at all."""

from collections import Counter

from django.utils.translation import gettext as _

from annotations.models import Image
from classifier.models import LeftOut
from classifier.plans.recipes import MIN_SIZE, Kind, Plan, SampleKind


def why_nothing(plan: Plan, left_out: Counter[LeftOut], images: list[Image]) -> str:
    if not images and left_out[LeftOut.NOT_IN_SPLIT]:
        return _("No patient of the reused folds has an image of this kind. Choose new folds.")
    if not images and left_out[LeftOut.OTHER_KIND]:
        if plan.kind is Kind.HISTOLOGY:
            return _("There are no histology images to learn from. Add some, or choose photographs.")
        return _("There are no photographs to learn from. Add some, or choose histology.")
    if images and left_out[LeftOut.NO_SCALE] == len(images):
        return _(
            "No image has a scale. Give the images their microns per pixel, or set the microns per pixel "
            "of a sample to 0 to take their pixels as they are."
        )
    if images and left_out[LeftOut.NO_SCALE] + left_out[LeftOut.COARSE] == len(images):
        return _(
            "Every image with a scale is much coarser than %(asked)g microns per pixel. Choose %(finest).3g "
            "or more."
        ) % {"asked": plan.microns, "finest": min(filter(None, (one.microns_per_pixel for one in images)))}
    if images and left_out[LeftOut.SMALL_IMAGE] == len(images) and plan.microns:
        return _("A sample is larger than every image. Choose a smaller size, or fewer microns per pixel.")
    if images and left_out[LeftOut.SMALL_IMAGE] == len(images):
        return _(
            "A sample of %(size)d px is larger than every image. "
            "Choose a sample size of at most %(most)d px, or use whole images."
        ) % {"size": plan.size, "most": max(min(image.width, image.height) for image in images)}
    if left_out[LeftOut.OUTLINER]:
        return _(
            "Only locked patients gave samples, and an outliner learnt from them. Outline other patients."
        )
    if left_out[LeftOut.UNAPPROVED]:
        return _(
            "No region that could be used has been approved. Approve some under Review, "
            "or include unapproved regions under Advanced."
        )
    if left_out[LeftOut.BLANK]:
        return _("Every tile is blank. Check the images, or choose a larger sample size.")
    if left_out[LeftOut.NO_TISSUE]:
        return _("No slide has a tile of tissue. Open a slide, and check the tissue that was found.")
    if left_out[LeftOut.OTHER_LABEL]:
        return _("No region has one of the chosen labels. Choose others, or all.")
    if left_out[LeftOut.NO_REFERENCE] or left_out[LeftOut.NO_GRADE]:
        return _("No sample has a diagnosis to learn from. Give the cases their reference diagnoses.")
    if left_out[LeftOut.SMALL_REGION] and plan.samples is SampleKind.PATCHES:
        return _("No region holds a patch of %(size)d px. Choose a smaller sample size.") % {
            "size": plan.size
        }
    if left_out[LeftOut.SMALL_REGION]:
        return _("Every region is under %(least)d px across. Outline larger ones.") % {"least": MIN_SIZE}
    if left_out[LeftOut.NO_CUTOUT]:
        return _("No cutouts have been placed. Place some on the images, or use tiles or whole images.")
    if left_out[LeftOut.NO_POLYGON]:
        return _("No regions have been drawn. Outline some on the images, or use tiles or whole images.")
    return _("There is nothing to train on. Add images of cases that have a reference diagnosis.")
