"""What keeps the source easy to find one's way in. import-linter holds the order of floors and rooms."""

import ast
from collections import Counter
from graphlib import CycleError, TopologicalSorter

import grimp
import pytest

from tests.source import PACKAGES, ROOT, source_files

MOST_FILES = 24


@pytest.fixture(scope="module")
def imports():
    """Also those inside functions and under TYPE_CHECKING."""
    return grimp.build_graph(*PACKAGES, cache_dir=None)


def test_no_folder_is_a_heap():
    sizes = Counter(path.parent for path in source_files())
    assert {str(folder): size for folder, size in sizes.items() if size > MOST_FILES} == {}


def test_each_folder_says_what_belongs_in_it():
    def is_described(folder):
        marker = ROOT / folder / "__init__.py"
        return marker.exists() and ast.get_docstring(ast.parse(marker.read_bytes()))

    folders = {path.parent for path in source_files() if "management" not in path.parts}
    silent = sorted(str(folder) for folder in folders if not is_described(folder))
    assert not silent, "\n".join(silent)


def test_only_templates_use_the_template_tags(imports):
    tags = {"frontend.templatetags", *imports.find_descendants("frontend.templatetags")}
    assert {(user, one) for one in tags for user in imports.find_modules_that_directly_import(one)} == set()


def test_no_modules_import_each_other_in_a_circle(imports):
    graph = {module: imports.find_modules_directly_imported_by(module) for module in imports.modules}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))
