"""Which of a cohort's references count as positive for a model, whose scale may be another project's."""

from collections.abc import Collection, Sequence

from django.utils.translation import gettext as _

from annotations.sheets.text import folded
from classifier.models import Predictor
from classifier.services.validation.choosing import ChoiceNeeded


def unknown_grades(predictor: Predictor) -> list[str]:
    """Those of the project that are not on the model's scale."""
    known = set(map(folded, predictor.scale))
    return [grade for grade in predictor.project.scale if folded(grade) not in known]


def sides_of(predictor: Predictor, references: Collection[str], positive: Sequence[str]) -> dict[str, bool]:
    """For the project's grades, in their order. One whose side nobody has told is not in it."""
    scale, unknown = predictor.project.scale, unknown_grades(predictor)
    own = set(map(folded, predictor.positive))
    sides = {grade: folded(grade) in own for grade in scale if grade not in unknown}
    if not positive:
        if needed := [grade for grade in unknown if grade in references]:
            raise ChoiceNeeded(
                _(
                    "“%(grade)s” is not on this model's scale. It tells %(positive)s from %(negative)s. "
                    "Say which of this project's grades count as positive."
                )
                % {"grade": needed[0], "positive": predictor.side(True), "negative": predictor.side(False)},
                "positive",
            )
        return sides
    chosen = set(map(folded, positive))
    if strange := [one for one in positive if folded(one) not in map(folded, scale)]:
        raise ChoiceNeeded(
            _("“%(grade)s” is not on the project's scale.") % {"grade": strange[0]}, "positive"
        )
    told = {grade: folded(grade) in chosen for grade in scale}
    if moved := [grade for grade, side in sides.items() if told[grade] != side]:
        raise ChoiceNeeded(
            _("The model has “%(grade)s” on the other side. It calls these positive: %(positive)s.")
            % {"grade": moved[0], "positive": predictor.side(True)},
            "positive",
        )
    return told
