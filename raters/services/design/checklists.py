"""The features that a form can ask raters to tick. A lead can edit the list."""

import re

from django.utils.translation import gettext as _

from oralsite.refusal import Refusal

MOST_FEATURES = 40
LONGEST_FEATURE = 120

WHO_2017 = (
    "Irregular stratification",
    "Loss of basal polarity",
    "Drop-shaped rete ridges",
    "More mitotic figures",
    "Superficial mitotic figures",
    "Premature keratinisation in single cells",
    "Keratin pearls in rete ridges",
    "Loss of cohesion",
    "Variation in nuclear size",
    "Variation in nuclear shape",
    "Variation in cell size",
    "Variation in cell shape",
    "Raised nuclear-to-cytoplasmic ratio",
    "Atypical mitotic figures",
    "More and larger nucleoli",
    "Hyperchromasia",
)


def parse_checklist(text: str) -> list[str]:
    """One feature to a line, as typed or pasted from a bulleted list."""
    lines = (" ".join(re.sub(r"^\s*[-•*]\s", "", line).split()) for line in text.splitlines())
    features = [line for line in lines if line]
    if len({one.casefold() for one in features}) < len(features):
        raise Refusal(_("A feature appears twice in the checklist."))
    if len(features) > MOST_FEATURES or any(len(one) > LONGEST_FEATURE for one in features):
        limits = {"most": MOST_FEATURES, "longest": LONGEST_FEATURE}
        raise Refusal(_("A checklist can have %(most)d features of %(longest)d characters each.") % limits)
    return features
