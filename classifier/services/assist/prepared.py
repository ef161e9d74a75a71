"""The prepared windows of a project's images: derived files, of which only the latest are kept."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from safetensors import SafetensorError

from annotations.imaging.picture import Box
from annotations.models import Image, ImageKind
from annotations.storage import pyramid_version
from classifier.engine.assist.decoder import Decoder
from classifier.engine.assist.embedding import VERSION, Embedding
from classifier.engine.assist.prompting import PreparedWindow
from classifier.engine.assist.windows import serves
from oralsite.files.models import StoredFile, derived_folder
from oralsite.files.storage import delete_stored, is_whole, names_under

KEPT_WINDOWS = 60  # in each project, of 8.4 MB each
OPEN_WINDOWS = 4  # in each web process, of 17 MB each


def window_serving(image: Image, view: Box) -> Box | None:
    """The earliest, so that an outline does not change when another window has been prepared."""
    pattern = re.compile(re.escape(_prefix(image)) + r"(\d+)-(\d+)-(\d+)-(\d+)\.safetensors")
    for name in _oldest_first(image.project_id):
        if match := pattern.fullmatch(name):
            x, y, width, height = map(int, match.groups())
            if serves((x, y, width, height), view):
                return x, y, width, height
    return None


def open_window(image: Image, window: Box) -> PreparedWindow | None:
    """None if its files were lost or damaged. It then counts as not prepared."""
    name = _name(image, window)
    try:
        return _opened(name, _decoder_name(image.project_id), window, image.kind == ImageKind.HISTOLOGY)
    except (FileNotFoundError, SafetensorError):
        default_storage.delete(name)
        return None


def store_window(image: Image, window: Box, embedding: Embedding, decoder: Decoder) -> None:
    """The decoder goes with it, since the host that serves the pages may have no weights."""
    if not is_whole(name := _decoder_name(image.project_id), len(content := decoder.to_bytes())):
        _replace(name, content)
    _replace(_name(image, window), embedding.to_bytes())
    if not Image.objects.filter(pk=image.pk).exists():
        delete_windows_of([image])
    delete_stored(_oldest_first(image.project_id)[:-KEPT_WINDOWS])


def delete_windows_of(images: Sequence[Image]) -> None:
    for project_id in {image.project_id for image in images}:
        leaving = tuple(f"{_folder(project_id)}{image.pk}-" for image in images)
        _delete(project_id, leaving)
        # Until then, a job still finds the image's row, and may add a window.
        transaction.on_commit(partial(_delete, project_id, leaving))
    _opened.cache_clear()


def _delete(project_id: int, prefixes: tuple[str, ...]) -> None:
    folder = _folder(project_id)
    # Not by the ledger alone: a restore brings none of these rows back, and may find the files still there.
    try:
        stored = {folder + name for name in default_storage.listdir(folder)[1]}
    except FileNotFoundError:
        stored = set()
    delete_stored(name for name in stored | names_under(folder) if name.startswith(prefixes))


@lru_cache(OPEN_WINDOWS)
def _opened(name: str, decoder_name: str, window: Box, histology: bool) -> PreparedWindow:
    return PreparedWindow(
        _decoder(decoder_name), Embedding.from_bytes(_read(name)), window, histology=histology
    )


@lru_cache(2)
def _decoder(name: str) -> Decoder:
    try:
        return Decoder.from_bytes(_read(name))
    except (FileNotFoundError, SafetensorError):
        default_storage.delete(name)  # so that the next job stores it again
        raise


def _read(name: str) -> bytes:
    with default_storage.open(name) as stored:
        return stored.read()


def _replace(name: str, content: bytes) -> None:
    # A kill in mid-write leaves a short file under the right name.
    default_storage.delete(name)
    default_storage.save(name, ContentFile(content))


def _oldest_first(project_id: int) -> list[str]:
    files = StoredFile.objects.filter(name__in=names_under(_folder(project_id)))
    return list(files.order_by("pk").values_list("name", flat=True))


def _folder(project_id: int) -> str:
    return f"{derived_folder(project_id)}assist/windows/"


def _decoder_name(project_id: int) -> str:
    return f"{derived_folder(project_id)}assist/decoder.v{VERSION}.safetensors"


def _prefix(image: Image) -> str:
    return f"{_folder(image.project_id)}{image.pk}-{image.sha256[:16]}-p{pyramid_version(image)}-v{VERSION}-"


def _name(image: Image, window: Box) -> str:
    return _prefix(image) + "-".join(map(str, window)) + ".safetensors"
