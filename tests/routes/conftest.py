import pytest
from drf_spectacular.generators import SchemaGenerator

from tests.routes.world import build_world


@pytest.fixture
def world(project, lead, rater, other):
    return build_world(project, lead, rater, other)


@pytest.fixture(scope="session")
def schema():
    return SchemaGenerator().get_schema(public=True)


@pytest.fixture
def _schema_made_once(schema, monkeypatch):
    """Its route would generate it again for each request."""
    monkeypatch.setattr(SchemaGenerator, "get_schema", lambda *arguments, **options: schema)
