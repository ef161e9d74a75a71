"""A share of units, such as a sensitivity, that knows which patient gave each unit."""

from dataclasses import dataclass

from classifier.metrics.arrays import Flags, Floats
from classifier.metrics.clusters import Clusters
from classifier.metrics.estimate import Estimate
from classifier.metrics.wilson import wilson


@dataclass(frozen=True, eq=False)
class Proportion:
    """`hits` holds one value per unit: yes or no, or a fraction where several raters share the unit."""

    hits: Flags | Floats
    clusters: Clusters

    @property
    def value(self) -> float:
        return float(self.hits.mean())

    def limits(self) -> tuple[float, float]:
        return wilson(self.value, self.clusters.effective_n(self.hits))

    def estimate(self, *, if_empty: str) -> Estimate:
        units = self.clusters.units
        if not units:
            return Estimate.undefined(if_empty)
        method = "Wilson" if self.clusters.patients == units else "Wilson with an effective n"
        return Estimate.around(self.value, *self.limits(), n=units, method=method)
