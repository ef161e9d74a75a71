"""One tile that cannot be decoded spoils the handle that met it, so no two threads share a handle.

OpenSlide then refuses every later read, and libvips shows the tile black to whoever else is reading.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

Handle = TypeVar("Handle")


class UnreadableTile(Refusal):
    """One place of a picture cannot be decoded. The rest of it still can."""

    def __init__(self, message: str | None = None) -> None:
        super().__init__(message or _("A part of the picture is damaged and cannot be read."))


class Handles(Generic[Handle]):
    """As many handles of one file as threads have read it at once."""

    def __init__(self, open_file: Callable[[], Handle], damage: type[Exception]) -> None:
        self._open_file, self._damage = open_file, damage
        self._idle = [open_file()]

    @contextmanager
    def borrow(self) -> Iterator[Handle]:
        try:
            handle = self._idle.pop()
        except IndexError:
            handle = self._open_file()
        try:
            yield handle
        except self._damage as error:
            # A file that has gone fails here, and so does not pass for one damaged tile.
            self._idle.append(self._open_file())
            raise UnreadableTile from error
        self._idle.append(handle)
