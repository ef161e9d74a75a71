import pytest

from tests.annotations.services.outlines.outline_files import as_bytes, command
from tests.factories import add_image


@pytest.fixture
def image(project):
    return add_image(project, name="a.png")


@pytest.fixture
def bring(project, tmp_path):
    def written_and_imported(content, *options, name="a.geojson"):
        (tmp_path / name).write_bytes(as_bytes(content))
        return command("import_annotations", project.name, tmp_path / name, *options)

    return written_and_imported


@pytest.fixture
def bring_folder(project, tmp_path_factory):
    def written_and_imported(files, *options, inside=""):
        folder = tmp_path_factory.mktemp("outlines")
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(as_bytes(content))
        return command("import_annotations", project.name, folder / inside, *options)

    return written_and_imported
