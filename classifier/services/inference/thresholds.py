"""The threshold behind a call, in words, for a terminal or a file."""

from django.utils.translation import gettext as _

from classifier.models import OperatingPoint


def threshold_in_words(point: OperatingPoint) -> str:
    sentence = (
        _("A score of %(threshold).3g or more is positive, at the operating point “%(name)s”.")
        if point.is_adopted
        else _("A score of %(threshold).3g or more is positive.")
    )
    return sentence % {"threshold": point.threshold, "name": point.name}
