import pytest

from oralsite.projects.scales import Scale
from oralsite.projects.services.projects import create_project
from tests.classifier.cohort import add_cohort, join_site, train


@pytest.fixture
def model(project):
    add_cohort(project)
    return train(project, recipe="texture")


@pytest.fixture
def south(project, model):
    """It joins after the training."""
    return join_site(project)


@pytest.fixture
def abroad(lead):
    """Another team's project, which spells its grades in its own way."""
    project = create_project(name="Abroad", scale=Scale(("Healthy", "SEVERE"), ("SEVERE",)), lead=lead)
    join_site(project, "West")
    return project
