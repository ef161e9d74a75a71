"""What a label's name says: whether it is a tissue that any biopsy has, whatever the diagnosis."""

from collections.abc import Sequence

from annotations.models import Label
from annotations.sheets.text import words

EPITHELIUM = ("epithelium", "epithelial tissue", "epitélio", "tecido epitelial")
CONNECTIVE = (
    *("connective tissue", "connective", "stroma", "lamina propria"),
    *("tecido conjuntivo", "conjuntivo", "estroma", "lâmina própria"),
)
TISSUES = (*EPITHELIUM, *CONNECTIVE, "muscle", "músculo")


def are_neutral(labels: Sequence[Label]) -> bool:
    """Any other name is taken to carry the diagnosis, unless whoever teaches says otherwise."""
    return all(_is_one_of(label, TISSUES) and not label.grade for label in labels)


def epithelium_first(labels: Sequence[Label]) -> list[Label]:
    """Then connective tissue, since the border runs between the first two."""
    return sorted(labels, key=lambda one: (not _is_one_of(one, EPITHELIUM), not _is_one_of(one, CONNECTIVE)))


def _is_one_of(label: Label, names: Sequence[str]) -> bool:
    return words(label.name) in map(words, names)
