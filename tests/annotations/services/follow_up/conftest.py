import pytest

from annotations.services.follow_up.importing import import_follow_up
from annotations.sheets.follow_up.reading import Choices
from tests.factories import add_empty_case


@pytest.fixture
def cases(north):
    return [add_empty_case(north, f"P{number}", f"C{number}") for number in (1, 2, 3)]


@pytest.fixture
def bring(project, tmp_path):
    def run(text, *, accept=False, site=None, **choices):
        (path := tmp_path / "sheet.csv").write_text(text)
        return import_follow_up(
            project=project, site=site, path=path, choices=Choices(**choices), actor=None, accept=accept
        )

    return run
