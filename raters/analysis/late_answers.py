"""The answers that arrived too late to be in the results."""

from collections import Counter
from collections.abc import Iterator

from django.utils.translation import gettext as _

from raters.analysis.study import Analysis
from raters.models import Lateness
from raters.services.reading.late_answers import late_answers_of


def caveats(analysis: Analysis) -> Iterator[str]:
    """Of the whole study, whatever the filters. They also serve as sentences of Methods."""
    sentences = {
        Lateness.CLOSED: _("Answers that arrived after the study had closed, and are left out: %(count)d."),
        Lateness.WITHDRAWN: _(
            "Answers that arrived after their rater had withdrawn, and are left out: %(count)d."
        ),
        Lateness.NO_ROLE: _(
            "Answers that arrived after their rater had lost the role, and are left out: %(count)d."
        ),
        Lateness.EXCLUDED: _(
            "Answers that arrived after their case had been excluded, and are left out: %(count)d."
        ),
    }
    counts = Counter(late_answers_of(analysis.study).values_list("cause", flat=True))
    yield from (text % {"count": counts[cause]} for cause, text in sentences.items() if counts[cause])
