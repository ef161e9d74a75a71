import pytest

from classifier.models import Origin, Predictor
from classifier.services.training.names import free_name, require_free_name
from oralsite.refusal import Refusal
from tests.classifier.cohort import add_cohort, queue


def add_model(project, name):
    return Predictor.objects.create(
        project=project, name=name, origin=Origin.LOADED, threshold=0.5, unit="case", scale=[], positive=[]
    )


@pytest.mark.parametrize("wanted", ["Lesão A", "LESÃO a", " Lesão \xa0 A ", "Lesa\u0303o A", "Lesão\u200b A"])
def test_names_that_read_alike_are_one_name(project, wanted):
    add_model(project, "Lesão A")
    assert free_name(project, wanted).endswith(" (2)")
    with pytest.raises(Refusal, match="already has a model called “Lesão A”"):
        require_free_name(project, wanted)


def test_numbers_go_on_past_stored_namesakes_and_fit_the_limit(project):
    for name in ("A", "A", "A (2)", "x" * 120):
        add_model(project, name)
    assert [free_name(project, name) for name in ("A", "A (2)", "B (2)")] == ["A (3)", "A (3)", "B (2)"]
    assert free_name(project, "x" * 200) == "x" * 116 + " (2)"


def test_a_deletion_makes_no_namesake(project):
    add_cohort(project)
    first, second = queue(project), queue(project)
    assert second.name == f"{first.name} (2)"
    Predictor.objects.filter(pk=first.pk).delete()
    assert queue(project).name == first.name
