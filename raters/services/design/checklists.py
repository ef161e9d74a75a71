"""The features that a form can ask raters to tick. A lead can edit the list."""

import re

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from oralsite.refusal import Refusal

MOST_FEATURES = 40
LONGEST_FEATURE = 120

WHO_2017 = (
    gettext_noop("Irregular stratification"),
    gettext_noop("Loss of basal polarity"),
    gettext_noop("Drop-shaped rete ridges"),
    gettext_noop("More mitotic figures"),
    gettext_noop("Superficial mitotic figures"),
    gettext_noop("Premature keratinisation in single cells"),
    gettext_noop("Keratin pearls in rete ridges"),
    gettext_noop("Loss of cohesion"),
    gettext_noop("Variation in nuclear size"),
    gettext_noop("Variation in nuclear shape"),
    gettext_noop("Variation in cell size"),
    gettext_noop("Variation in cell shape"),
    gettext_noop("Raised nuclear-to-cytoplasmic ratio"),
    gettext_noop("Atypical mitotic figures"),
    gettext_noop("More and larger nucleoli"),
    gettext_noop("Hyperchromasia"),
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
