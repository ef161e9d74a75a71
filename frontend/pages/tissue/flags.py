"""What each quality flag means, and where it is put right."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.models import Image
from annotations.services.tissue.quality import Flag
from annotations.services.tissue.quality_list import NOT_FOUND, TITLES
from frontend.pages.abilities import Abilities

EXPLANATIONS = {
    Flag.BLURRED: gettext_lazy(
        "Its tissue has little fine detail, so the scan may be out of focus. Zoom in to check. "
        "If it is, scan the slide again or exclude the case."
    ),
    Flag.NEARLY_EMPTY: gettext_lazy(
        "It has very little tissue. If pale tissue was missed, add it. "
        "If the slide is empty, exclude the case."
    ),
    Flag.NO_SCALE: gettext_lazy(
        "Its microns per pixel are not known. A model that reads tiles at a set scale leaves it out."
    ),
    Flag.UNREADABLE: gettext_lazy(
        "Its pixels could not be read. Try “Find tissue” again, upload a sound copy, or exclude the case."
    ),
    NOT_FOUND: gettext_lazy(
        "Its tissue has not been looked for yet, or its scale has changed since. "
        "Training cannot start until it is found."
    ),
}


@dataclass(frozen=True)
class ExplainedFlag:
    value: str
    title: str
    explanation: str
    remedies: list[tuple[str, str]]  # a link's text and address


def explained(flag: str, image: Image, can: Abilities, tissue_page: str = "") -> ExplainedFlag:
    """With the remedies that are open to this member."""
    remedies = []
    if tissue_page and flag == Flag.BLURRED:
        remedies.append((_("Look at the slide"), tissue_page))
    if tissue_page and flag == Flag.NEARLY_EMPTY and (can.draw or can.curate):
        remedies.append((_("Correct the tissue"), tissue_page))
    if can.curate and flag == Flag.NO_SCALE:
        remedies.append((_("Enter the scale"), reverse("image-edit", args=[image.pk])))
        unscaled = {"flag": flag, "all": "yes"}
        together = reverse("slides-edit", args=[image.project_id], query=unscaled)
        remedies.append((_("Enter one scale for all slides without one"), together))
    elif can.curate and flag != NOT_FOUND and not image.case.exclusion_reason:
        reason = reverse("case-edit", args=[image.case_id], fragment="id_exclusion_reason")
        remedies.append((_("Exclude the case"), reason))
    return ExplainedFlag(flag, str(TITLES[flag]), str(EXPLANATIONS[flag]), remedies)
