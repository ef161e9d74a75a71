import pytest

from oralsite.projects.scales import Scale
from oralsite.refusal import Refusal


def test_spaces_case_and_order_of_the_positive_grades_do_not_matter():
    assert Scale.parse(" none,Mild ; severe,", "SEVERE, mild") == Scale(
        ("none", "Mild", "severe"), ("Mild", "severe")
    )


@pytest.mark.parametrize(
    ("grades", "positive", "reason"),
    [
        ("a", "a", "2 to 12 grades"),
        ("a,A", "a", "twice"),
        ("a,b", "c", "“c” is not on the scale"),
        ("a,b", "a,b", "at least one as negative"),
        ("a,b", "", "must count as positive"),
    ],
)
def test_an_unusable_scale_is_refused(grades, positive, reason):
    with pytest.raises(Refusal, match=reason):
        Scale.parse(grades, positive)
