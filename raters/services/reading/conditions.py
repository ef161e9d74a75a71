"""Whether an imported read was aided. Where the sheet leaves that open or contradicts the round, we ask."""

from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from oralsite.refusal import Refusal
from raters.models import Aid, Round, Study, StudyCase
from raters.models.reads import steps_in
from raters.sheets.lines import Line
from raters.stats import AIDED, UNAIDED


class Question(Refusal):
    """Sending the sheet again with `option` answers it."""

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message)
        self.option = option


@dataclass
class Conditions:
    """`condition` is for the rows of an aided round that state none.

    Without a word on `despite_design`, a study that plans no help takes aided reads: they displace no other.
    """

    study: Study
    condition: str = ""
    despite_design: bool | None = None
    open_rows: list[int] = field(default_factory=list)
    plain_rows: list[int] = field(default_factory=list)
    contrary_rows: list[int] = field(default_factory=list)

    def is_aided(self, line: Line, reading_round: Round, entry: StudyCase) -> bool:
        stated = line.cells.get("condition", "").lower()
        if not stated and reading_round.aid != Aid.NONE:
            self.open_rows.append(line.row)
            if not (stated := self.condition):
                return False
        elif not stated:
            self.plain_rows.append(line.row)
        if (stated == AIDED) not in steps_in(reading_round.aid, scored=entry.aid_score is not None):
            self.contrary_rows.append(line.row)
        return stated == AIDED

    def require_settled(self) -> None:
        if self.open_rows and self.condition not in (UNAIDED, AIDED):
            question = _(
                "Were these reads made with the model's help? The sheet does not say, and their round is an "
                "aided one. Reads: %(count)d (first in row %(row)d). Give their condition: aided or unaided."
            )
            raise Question(question % _counted(self.open_rows), "condition")
        if self.condition == AIDED and self.plain_rows and not self.open_rows:
            question = _(
                "Which round were these aided reads made in? Row %(row)d is in a round without help, and no "
                "row without a condition is in an aided one. Add a round column, or a condition column."
            )
            raise Question(question % _counted(self.plain_rows), "condition")
        accepted = self.study.aid == Aid.NONE if self.despite_design is None else self.despite_design
        if self.contrary_rows and not accepted:
            question = _(
                "Were these reads really made so? Their condition is not the one that the study plans for "
                "that round and case. Reads: %(count)d (first in row %(row)d). Correct the round or the "
                "condition, or confirm that they depart from the design."
            )
            raise Question(question % _counted(self.contrary_rows), "despite_design")


def _counted(rows: list[int]) -> dict[str, int]:
    return {"count": len(rows), "row": min(rows)}
