import json
from types import SimpleNamespace

import pytest

from oralsite.projects.models import Site
from oralsite.projects.services.projects import site_named
from tests.statements import Notes, repeats, shape_of


def test_only_long_tests_are_spared_and_every_statement_keeps_a_sender(tmp_path):
    notes = [
        ["short", 3, False, ["a"]],
        ["short twin", 3, False, ["a"]],
        ["long", 400, True, ["a", "b"]],
        ["longer twin", 500, True, ["a", "b"]],
        ["alone", 600, True, ["a", "c"]],
        ["does not run", 2, False, ["b", "c"]],
    ]
    for number, note in enumerate(notes):
        (tmp_path / f"{number}.jsonl").write_text(json.dumps(note))
    names = {"short", "short twin", "long", "longer twin", "alone", "never noted"}
    assert repeats(tmp_path, names) == {"longer twin"}


def test_the_products_statements_are_noted_and_the_tests_own_only_counted(project, tmp_path):
    protocol = Notes(tmp_path).pytest_runtest_protocol(SimpleNamespace(nodeid="one"))
    next(protocol)
    site_named(project, "North")
    Site.objects.count()
    with pytest.raises(StopIteration):
        next(protocol)
    [[name, length, _, shapes]] = (json.loads(path.read_text()) for path in tmp_path.glob("*.jsonl"))
    assert (name, length > len(shapes)) == ("one", True)
    assert all(shape.startswith("oralsite.projects.") and "COUNT(" not in shape for shape in shapes)
    assert any('INSERT INTO "projects_site"' in shape for shape in shapes)


def test_a_shape_ignores_the_length_of_lists_but_tells_one_row_from_several():
    assert shape_of("IN (%s) LIMIT 1") == shape_of("IN (%s, %s, %s) LIMIT 50")
    one, two, three = (shape_of("VALUES " + ", ".join(["(%s, %s)"] * rows)) for rows in (1, 2, 3))
    assert one != two == three
