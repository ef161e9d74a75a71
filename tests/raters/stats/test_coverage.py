import pytest

from tests.raters.stats.coverage import DESIGNS, coverage

# Plain DeLong, kept to match R's pROC, covers only about 85% at this AUC of 0.98: docs/statistics.md says so.
KNOWN_SHORTFALL = {"100 cases, Se 0.95, Sp 0.90": {"auc"}}


@pytest.mark.slow
@pytest.mark.parametrize("title", DESIGNS)
def test_intervals_hold_the_true_value_about_95_times_in_100(title):
    shares = coverage(DESIGNS[title], studies=150)
    # 150 studies measure a share of 0.95 to within about 0.05.
    assert {name for name, share in shares.items() if share < 0.89} <= KNOWN_SHORTFALL.get(title, set())
    assert 0.93 < sum(shares.values()) / len(shares) < 0.98
