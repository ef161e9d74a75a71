"""Which grade, or which side of the scale, a word stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from annotations.sheets.numbers import spelling
from annotations.sheets.text import words
from annotations.sheets.values import propose_value

POSITIVE, NEGATIVE = "positive", "negative"
SIDES = dict.fromkeys(("1", "+", "yes", "true", "positive", "pos", "sim", "si", "positivo", "positiva"), True)
SIDES |= dict.fromkeys(("0", "no", "false", "negative", "neg", "nao", "não", "negativo", "negativa"), False)
SIDES |= {"-": False, "sí": True, "verdadeiro": True, "verdadero": True, "falso": False}

# A grade's name, or True for the positive side and False for the negative.
Answer = str | bool


@dataclass(frozen=True)
class GradeNames:
    scale: Sequence[str]
    positive: Sequence[str]

    def is_positive(self, answer: Answer) -> bool:
        return answer if isinstance(answer, bool) else answer in self.positive

    def grade(self, word: str) -> str | None:
        """By its own name, or by a synonym."""
        exact = [one for one in self.scale if spelling(one) == spelling(word)]
        return exact[0] if exact else propose_value("diagnosis", word, self.scale) or None

    def answer(self, word: str) -> Answer | None:
        """A side may also go by all its grades, as in the calls that oralsite writes."""
        if grade := self.grade(word):
            return grade
        named = {words(one) for one in re.split("/", word)}
        for side in (True, False):
            if named == {words(one) for one in self.scale if self.is_positive(one) == side}:
                return side
        return SIDES.get(spelling(word))

    def name(self, answer: Answer) -> str:
        return answer if isinstance(answer, str) else POSITIVE if answer else NEGATIVE

    @property
    def choices(self) -> dict[str, Answer]:
        """What a user may say that a word or a column stands for. Two grades are the sides themselves."""
        sides: dict[str, Answer] = {NEGATIVE: False, POSITIVE: True} if len(self.scale) > 2 else {}
        return {grade: grade for grade in self.scale} | {
            name: side for name, side in sides.items() if not self.grade(name)
        }
