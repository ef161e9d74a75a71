"""What is refused from the header alone, before any pixel is decoded."""

from oralsite.refusal import Refusal
from oralsite.translation import gettext as _
from oralsite.translation import gettext_noop

MAX_SLIDE_PIXELS = 100_000_000_000
MAX_PIXELS = 10_000_000_000
# For decoders that hold the whole picture in memory.
MAX_PIXELS_IN_MEMORY = 170_000_000
BOMB_ABOVE_PIXELS = 100_000_000
BOMB_PIXELS_PER_BYTE = 200

DAMAGED = gettext_noop("The picture is damaged or incomplete.")


def check_pixels(width: int, height: int, most: int) -> None:
    if width * height > most:
        raise Refusal(
            _("It has %(width)s × %(height)s pixels; the limit for such a file is %(limit)s.")
            % {"width": f"{width:,}", "height": f"{height:,}", "limit": f"{most:,}"}
        )


def check_expansion(width: int, height: int, file_bytes: int) -> None:
    if width * height > max(BOMB_ABOVE_PIXELS, file_bytes * BOMB_PIXELS_PER_BYTE):
        raise Refusal(
            _(
                "It claims %(width)s × %(height)s pixels in only %(bytes)s bytes, which is past the "
                "limit of %(limit)d pixels a byte. It is blank, incomplete or a decompression bomb."
            )
            % {
                "width": f"{width:,}",
                "height": f"{height:,}",
                "bytes": f"{file_bytes:,}",
                "limit": BOMB_PIXELS_PER_BYTE,
            }
        )
