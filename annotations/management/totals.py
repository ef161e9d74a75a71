"""How many records a command wrote, as it prints them."""

from collections.abc import Mapping

from django.utils.translation import gettext as _


def totals_in_words(totals: Mapping[str, int]) -> str:
    labels = {
        "patients": _("Patients: %(count)d."),
        "cases": _("Cases: %(count)d."),
        "images": _("Images: %(count)d."),
        "regions": _("Regions: %(count)d."),
        "follow_up": _("Cases with follow-up: %(count)d."),
        "experiments": _("Experiments: %(count)d."),
        "studies": _("Studies: %(count)d."),
        "reads": _("Reads: %(count)d."),
    }
    return " ".join(label % {"count": totals[name]} for name, label in labels.items() if name in totals)
