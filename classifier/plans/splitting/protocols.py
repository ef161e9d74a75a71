"""How patients are held out, and how that is written: `kfold:5`."""

import re
from dataclasses import dataclass

from classifier.plans.errors import PlanError
from oralsite.translation import gettext as _


@dataclass(frozen=True)
class KFold:
    folds: int

    def __post_init__(self) -> None:
        if self.folds < 2:
            raise PlanError(_("Use at least 2 folds, so that some patients train while others are tested."))

    def __str__(self) -> str:
        return f"kfold:{self.folds}"


@dataclass(frozen=True)
class LeaveOneOut:
    def __str__(self) -> str:
        return "leave-one-out"


@dataclass(frozen=True)
class HoldOut:
    percent: int = 30  # of the patients, tested by one fit on the others

    def __post_init__(self) -> None:
        if not 5 <= self.percent <= 80:
            raise PlanError(_("Hold out between 5% and 80% of the patients."))

    def __str__(self) -> str:
        return f"holdout:{self.percent}"


@dataclass(frozen=True)
class BySite:
    """Each site is tested by a fit on the others: with two sites, each against the other."""

    def __str__(self) -> str:
        return "site"


Protocol = KFold | LeaveOneOut | HoldOut | BySite
NAMED: dict[str, Protocol] = {"leave-one-out": LeaveOneOut(), "holdout": HoldOut(), "site": BySite()}


def parse_protocol(text: str) -> Protocol:
    if match := re.fullmatch(r"(kfold|holdout):([0-9]{1,6})", text.strip()):
        return KFold(int(match[2])) if match[1] == "kfold" else HoldOut(int(match[2]))
    if text.strip() not in NAMED:
        raise PlanError(
            _(
                "The protocol '%(protocol)s' is not available. Choose a number of folds, such as "
                "kfold:5, or leave-one-out, holdout, holdout:20 (percent) or site."
            )
            % {"protocol": text}
        )
    return NAMED[text.strip()]
