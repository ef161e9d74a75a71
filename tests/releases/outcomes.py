"""What a release's models and ratings must still give, by whichever way they were opened."""

from collections import Counter, defaultdict
from statistics import mean

import pytest

from tests.releases.comparing import assert_holds
from tests.releases.installation import command

BETWEEN_PROCESSORS = 0.02


def assert_scores_new_images(release, recipe, project, experiment):
    predicted = command("predict", project, experiment, release.path("new"))
    scores = {one["file"]: one["score"] for one in predicted["predictions"]}
    assert scores == pytest.approx(release.answers["experiments"][recipe]["scores"], abs=BETWEEN_PROCESSORS)
    return {one["familiar"] for one in predicted["predictions"]}


def assert_statistics_fit(statistics, release):
    """Each rater's counts and the people's agreement, worked out here from the stored ratings."""
    positive = {*release.closed_study["positive"], "positive"}
    outcomes, grades = defaultdict(Counter), defaultdict(Counter)
    for row in release.ratings:
        if row["condition"] == "unaided":
            outcomes[row["rater"]][row["reference"] in positive, row["rating"] in positive] += 1
            if row["kind"] == "human":
                grades[row["case"]][row["rating"]] += 1
    names = {"tp": (True, True), "fn": (True, False), "tn": (False, False), "fp": (False, True)}
    assert {rater: shown["counts"] for rater, shown in statistics["raters"].items()} == {
        rater: {name: counts[outcome] for name, outcome in names.items()}
        for rater, counts in outcomes.items()
    }
    agreed = mean(
        sum(n * (n - 1) for n in case.values()) / (case.total() * (case.total() - 1))
        for case in grades.values()
    )
    pooled = sum(grades.values(), Counter())
    by_chance = sum((n / pooled.total()) ** 2 for n in pooled.values())
    kappa = (agreed - by_chance) / (1 - by_chance)
    assert_holds(
        statistics["agreement"], {"percent_agreement": {"value": agreed}, "fleiss_kappa": {"value": kappa}}
    )
