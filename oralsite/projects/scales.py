"""A project's diagnostic scale: its grades in order, and those that count as positive."""

import re
from dataclasses import dataclass
from itertools import combinations

from django.utils.translation import gettext as _

from oralsite.refusal import Refusal

MAX_GRADES = 12
MAX_GRADE_LENGTH = 80


@dataclass(frozen=True)
class Scale:
    grades: tuple[str, ...]
    positive: tuple[str, ...]

    @classmethod
    def parse(cls, grades: str, positive: str) -> "Scale":
        """Read two comma-separated lists, as typed."""
        names = split_names(grades)
        by_folded = {name.casefold(): name for name in names}
        if len(by_folded) != len(names):
            raise Refusal(_("A grade appears twice in the scale."))
        if not 2 <= len(names) <= MAX_GRADES:
            raise Refusal(
                _("A scale needs 2 to %(most)d grades, separated by commas.") % {"most": MAX_GRADES}
            )
        if any(len(name) > MAX_GRADE_LENGTH for name in names):
            raise Refusal(_("A grade's name can have %(most)d characters.") % {"most": MAX_GRADE_LENGTH})
        for name in split_names(positive):
            if name.casefold() not in by_folded:
                raise Refusal(
                    _("“%(grade)s” is not on the scale (%(scale)s).")
                    % {"grade": name, "scale": ", ".join(names)}
                )
        chosen = {name.casefold() for name in split_names(positive)}
        if not 0 < len(chosen) < len(names):
            raise Refusal(_("At least one grade must count as positive, and at least one as negative."))
        return cls(tuple(names), tuple(name for name in names if name.casefold() in chosen))

    @property
    def inversion(self) -> tuple[str, str] | None:
        """A positive grade, and a worse one that counts as negative. That is nearly always a slip."""
        pairs = combinations(self.grades, 2)
        return next((two for two in pairs if two[0] in self.positive and two[1] not in self.positive), None)


def split_names(text: str) -> list[str]:
    return [" ".join(part.split()) for part in re.split("[,;]", text) if part.strip()]


TEMPLATES = {
    "dysplasia": Scale(("no dysplasia", "dysplasia"), ("dysplasia",)),
    "who": Scale(
        ("none", "mild", "moderate", "severe", "carcinoma"), ("mild", "moderate", "severe", "carcinoma")
    ),
    "risk": Scale(("low risk", "high risk"), ("high risk",)),
    "suspicious": Scale(("normal", "suspicious"), ("suspicious",)),
}
