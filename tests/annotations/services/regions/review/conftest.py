import pytest

from oralsite.projects.roles import Role
from tests.factories import add_member


@pytest.fixture
def reviewer(project):
    project.review_required = True
    project.save()
    return add_member(project, "reviewer", Role.REVIEWER)


@pytest.fixture
def colleague(project):
    return add_member(project, "colleague", Role.ANNOTATOR)
