import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.sheets.file_names import stem
from annotations.sheets.safe_names import exported_stems
from annotations.sheets.stored_names import StoredNames


def found(stored, name, listed=(), tests=()):
    return StoredNames(((one, i) for i, one in enumerate(stored)), listed).find(name, tests)


@pytest.mark.parametrize(
    ("stored", "name", "right"),
    [
        (["a.jpg", "b.jpg"], "a.png", [0]),
        (["a.jpg", "b.jpg"], "images/A.PNG", [0]),
        (["a.jpg", "a.png"], "a.png", [1]),
        (["a.jpg", "a.png"], "a.jpg", [0]),
        (["a.jpg", "a.tif"], "a.png", [0, 1]),
        (["x/1.jpg", "y/1.jpg"], "y/1.png", [1]),
        (["x/1.jpg", "y/1.jpg"], "1.png", [0, 1]),
        (["what?.jpg"], "what_.png", [0]),
        (["a.jpg"], "a.pdf", []),
        (["a.jpg", "a.jpg"], "a.jpg", [0, 1]),
    ],
)
def test_a_name_is_found_with_another_ending_but_never_guessed(stored, name, right):
    assert found(stored, name) == right


def test_a_numbered_file_that_has_not_arrived_is_not_its_namesake():
    assert found(["a.jpg"], "a (2).jpg", ["a.jpg", "a (2).jpg"]) == []


def test_the_row_tells_an_exported_name_from_a_picture_that_took_it_later():
    assert found(["a.jpg", "a.png"], "a.png", tests=[lambda image: image == 0]) == [0]


def test_numbers_are_not_trusted_once_a_namesake_is_gone():
    assert found(["a.jpg", "a.jpg"], "a (2).jpg", ["a.jpg", "a (2).jpg", "a (3).jpg"]) == [0, 1]


NAMES = ["a.jpg", "a.png", "A.JPG", "a.tif", "a (2).jpg", "a (3).png", "x/a.jpg", "a?.jpg", "a_.jpg", "b.svs"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(NAMES), min_size=1, max_size=7), st.booleans())
def test_every_exported_name_leads_back_to_its_image(stored, with_pictures):
    endings = [".png" if with_pictures else name.removeprefix(stem(name)) for name in stored]
    listed = [bare + ending for bare, ending in zip(exported_stems(stored), endings, strict=True)]
    assert [found(stored, name, listed) for name in listed] == [[i] for i in range(len(stored))]


def test_the_export_of_one_site_leads_back_to_its_images():
    stored, listed = ["a.jpg"] * 3, ["a.png", "a (2).png"]
    assert [found(stored, name, listed, [lambda image: image > 0]) for name in listed] == [[1], [2]]
