"""gettext for the pure packages, which may not import Django.

Where Django runs, it supplies the catalogue of the user's language. Elsewhere messages stay in English.
"""

from gettext import NullTranslations
from typing import Protocol


class Catalogue(Protocol):
    def gettext(self, message: str, /) -> str: ...
    def ngettext(self, singular: str, plural: str, number: int, /) -> str: ...


_catalogue: Catalogue = NullTranslations()


def use_catalogue(catalogue: Catalogue) -> None:
    global _catalogue
    _catalogue = catalogue


def gettext(message: str) -> str:
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, number: int) -> str:
    return _catalogue.ngettext(singular, plural, number)


def gettext_noop(message: str) -> str:
    """Lists a constant or a stored text in the catalogue. Whoever shows it passes it through `gettext`."""
    return message
