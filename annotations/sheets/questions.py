"""What a user is asked where a column can be read in two ways."""

from dataclasses import dataclass

from oralsite.refusal import Refusal


@dataclass(frozen=True)
class ColumnQuestion:
    """It stands beside `column`, until a column, or none, is chosen for `field`.

    `answers` are the likely choices, each a field and its column.
    """

    field: str
    column: str
    text: str
    answers: tuple[tuple[str, str], ...]


class OpenQuestion(Refusal):
    def __init__(self, question: ColumnQuestion) -> None:
        super().__init__(question.text)
        self.question = question
