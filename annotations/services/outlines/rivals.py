"""Settle which of several drawings that lead to one image is really on it."""

from collections import Counter

from django.utils.translation import gettext as _

from annotations.models import Image
from annotations.services.outlines.match import Match, folders_of
from annotations.sheets.file_names import stem
from annotations.sheets.text import folded

# How well the names fit, and the drawing.
Claim = tuple[tuple[int, ...], Match]
CERTAIN = (10**6,)


def fit_of(match: Match, image: Image) -> tuple[int, ...]:
    """The folders that the two names share, then whether they are alike in all, and in their ending."""
    if match.is_from_roboflow:
        return (0,)
    return (
        len({*folders_of(match.path)} & {*folders_of(image.name)}),
        folded(stem(match.path)) == folded(stem(image.name)),
        folded(stem(match.name)) == folded(stem(image.name)),
        folded(match.name).endswith(folded(image.short_name)),
    )


def keep_the_best(claims: list[Claim]) -> None:
    """Where benign/1.jpg and malignant/1.jpg both lead to one image, only a better fit can be trusted."""
    pictures = _pictures_meant([match for _rank, match in claims])
    if len({*pictures}) < 2:
        return
    best = max(rank for rank, _match in claims)
    winners = [index for index, (rank, _match) in enumerate(claims) if rank == best]
    meant = {pictures[index] for index in winners}
    # Where all have the same outlines, it does not matter which is meant.
    if best != CERTAIN and len(meant) > 1 and len({_drawn(claims[index][1]) for index in winners}) > 1:
        meant = set()
    for picture, (_rank, match) in zip(pictures, claims, strict=True):
        if picture not in meant:
            other = next(
                one for named, (_rank, one) in zip(pictures, claims, strict=True) if named != picture
            )
            message = (
                _("Roboflow has different copies of %(image)s. Export a version without augmentation.")
                if match.is_from_roboflow
                else _(
                    "Both “%(one)s” and “%(other)s” could be %(image)s. If it is the first, name its image."
                )
            )
            match.problem = message % {"one": match.path, "other": other.path, "image": match.image}
            match.image, match.has_namesakes = None, True


def _pictures_meant(matches: list[Match]) -> list[tuple[object, ...]]:
    """Equal for drawings that are surely of one picture. A file that lists a name twice means two."""
    pictures: list[tuple[object, ...]] = []
    listed: Counter[tuple[str, str]] = Counter()
    for match in matches:
        path = folded(match.path if match.drawing.image_name else stem(match.path))
        listed[match.file, path] += 1
        # Label Studio lists a picture again for each annotator, and tells namesakes by their prefix.
        which = match.drawing.fuller_names if match.format == "labelstudio" else [listed[match.file, path]]
        pictures.append((path, *which))
    return pictures


def _drawn(match: Match) -> tuple[tuple[bytes, str], ...]:
    return tuple((shape.outline.wkb, shape.source_class) for shape in match.drawing.shapes)
