"""How many cases a validation left out, and why."""

from collections import Counter
from collections.abc import Mapping

from django.utils.translation import gettext_lazy as _

from classifier.models import Validation, WhyOmitted

COUNTED = {
    WhyOmitted.LEARNT: _("Cases left out because the model learnt from their patient: %(count)d."),
    WhyOmitted.OUTLINER: _(
        "Cases left out because an outliner that knows the diagnosis learnt from their patient: %(count)d."
    ),
    WhyOmitted.SHARED_PICTURE: _(
        "Cases left out because their patient shares a picture with one that it learnt from: %(count)d."
    ),
    WhyOmitted.LOCKED: _("Cases left out because their patient is locked: %(count)d."),
    WhyOmitted.EXCLUDED: _("Cases left out because they are excluded: %(count)d."),
    WhyOmitted.NO_IMAGE: _("Cases left out because they have no image of the model's kind: %(count)d."),
    WhyOmitted.NO_SAMPLE: _(
        "Cases left out because their images are blank or too small, or lack the regions that it needs: "
        "%(count)d."
    ),
    WhyOmitted.NOTHING_FOUND: _(
        "Cases left out because the outliner found nothing to sample in them: %(count)d."
    ),
}


def left_out_of(validation: Validation) -> Counter[WhyOmitted]:
    return Counter(map(WhyOmitted, validation.omitted.values_list("reason", flat=True)))


def omissions_in_words(counts: Mapping[WhyOmitted, int]) -> list[str]:
    return [COUNTED[why] % {"count": counts[why]} for why in WhyOmitted if counts.get(why)]
