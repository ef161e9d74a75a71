import pytest

from raters.models import Comparison
from tests.raters.studies import H, S, add_cases, add_model, closed_study


@pytest.fixture
def study(project, rater, other):
    """Rows 0 and 1 are the raters, and row 2 the model."""
    cases = add_cases(project, H, H, S, site="North") + add_cases(project, H, S, S, site="South")
    model = add_model(project, dict(zip(cases, (0.1, 0.3, 0.9, 0.2, 0.4, 0.8), strict=True)))
    grades = {rater: [H, S, S, H, S, None], other: [H, H, H, H, S, S]}
    return closed_study(project, grades, model=model, comparison=Comparison.MODEL, margin=10)
