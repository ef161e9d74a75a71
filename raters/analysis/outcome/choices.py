"""Which follow-up to judge a study by, and how."""

from dataclasses import dataclass

from annotations.services.follow_up.at_risk import Endpoint, RiskRule


@dataclass(frozen=True)
class OutcomeChoices:
    """None leaves a choice to the study's default, which each result then states."""

    version: int | None = None  # the number of a named version of the follow-up
    endpoint: Endpoint = Endpoint.TRANSFORMATION
    window_months: float = RiskRule.window_months
    carcinoma: tuple[str, ...] | None = None
    horizon_years: float | None = None
    treatment: str = ""  # only the cases that had it
    curves: str = ""  # whose are drawn first: a row, or a Joint
