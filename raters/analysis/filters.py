"""Which of a study's cases, reads and models to analyse, and how to score them."""

from dataclasses import dataclass, replace

from raters.analysis.subgroups import Subgroup, group_of
from raters.models import StudyCase
from raters.stats import Sitting, Standard


@dataclass(frozen=True)
class Filters:
    """Each default stands for what the study fixed in advance."""

    site: int | None = None
    subgroup: Subgroup | None = None
    sitting: Sitting | None = None  # None takes each rater's first unaided read
    standard: Standard = Standard.REFERENCE
    miss_cost: float | None = None  # in false alarms; it replaces the models' thresholds
    positive: tuple[str, ...] = ()
    models: tuple[int, ...] | None = None  # experiments' numbers; None takes `default_models`
    declined_is_wrong: bool = False
    without_exposed: bool = False
    shared_cases_only: bool = False
    with_later_validations: bool = False  # and acceptances of sites, from after the closing

    @property
    def is_as_planned(self) -> bool:
        """Which models stand beside the raters changes no figure of the primary comparison."""
        return replace(self, models=None) == Filters()

    def admits(self, entry: StudyCase) -> bool:
        if self.site not in (None, entry.site_id):
            return False
        return not self.subgroup or group_of(entry, self.subgroup.trait) == self.subgroup.group
