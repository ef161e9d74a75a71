"""What is refused from the header alone, before any pixel is decoded."""

from oralsite.refusal import Refusal

MAX_SLIDE_PIXELS = 100_000_000_000
MAX_PIXELS = 10_000_000_000
# For decoders that hold the whole picture in memory.
MAX_PIXELS_IN_MEMORY = 170_000_000
BOMB_ABOVE_PIXELS = 100_000_000
BOMB_PIXELS_PER_BYTE = 200

DAMAGED = "The picture is damaged or incomplete."


def check_pixels(width: int, height: int, most: int) -> None:
    if width * height > most:
        raise Refusal(f"It has {width:,} × {height:,} pixels; the limit for such a file is {most:,}.")


def check_expansion(width: int, height: int, file_bytes: int) -> None:
    if width * height > max(BOMB_ABOVE_PIXELS, file_bytes * BOMB_PIXELS_PER_BYTE):
        raise Refusal(
            f"It claims {width:,} × {height:,} pixels in only {file_bytes:,} bytes, which is past the limit "
            f"of {BOMB_PIXELS_PER_BYTE} pixels a byte. It is blank, incomplete or a decompression bomb."
        )
