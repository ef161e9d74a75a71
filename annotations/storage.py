"""Where a project's files lie in Django's storage, and the one way to read an image's pixels."""

import re
import shutil
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path
from tempfile import mkdtemp

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import connection
from filelock import FileLock

from annotations.imaging.bundles import lay_out
from annotations.imaging.normalise import PYRAMID_VERSION
from annotations.imaging.picture import Picture, Pyramid
from annotations.imaging.slides import Slide
from annotations.models import Image, ImageFile
from oralsite.files.storage import is_whole
from oralsite.steps import steps_for

FIRST_RELEASED_PYRAMID = 2


def original_name(project_id: int, sha256: str) -> str:
    return f"projects/{project_id}/originals/{sha256}"


def pyramid_name(project_id: int, sha256: str) -> str:
    return f"projects/{project_id}/pyramids/{sha256}.v{PYRAMID_VERSION}.tif"


def pyramid_version(image: Image) -> int:
    """Caches of pixels go by it, since one file can give other pixels in a later version."""
    stated = re.search(r"\.v(\d+)\.tif$", image.pyramid)
    return int(stated[1]) if stated else FIRST_RELEASED_PYRAMID


def store(name: str, path: Path) -> str:
    """Names follow from content, so identical files share one. One that the ledger lacks was cut off."""
    if is_whole(name, path.stat().st_size) and default_storage.exists(name):
        return name
    default_storage.delete(name)
    with path.open("rb") as content:
        return default_storage.save(name, File(content))


def local_copy(image: Image) -> Path:
    """The image's pyramid or, for a slide that keeps its own, the file that OpenSlide opens."""
    on_disk = isinstance(default_storage, FileSystemStorage)
    if image.pyramid and on_disk:
        return Path(default_storage.path(image.pyramid))
    folder = _local_folder(image)
    if not (folder / "picture").exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not (folder / "picture").exists():
                _fetch(image, folder, on_disk)
    folder.touch()
    return (folder / "picture").readlink()


def local_original(file: ImageFile, scratch: Path) -> Path:
    on_disk = isinstance(default_storage, FileSystemStorage)
    return Path(default_storage.path(file.stored_as)) if on_disk else _download(file.stored_as, scratch)


def picture_of(image: Image) -> Picture:
    return _open(local_copy(image), is_slide=not image.pyramid)


def needed_files() -> list[str]:
    return [
        *Image.objects.values_list("pyramid", flat=True),
        *ImageFile.objects.values_list("stored_as", flat=True),
    ]


def delete_files(images: Iterable[Image]) -> None:
    """Remove all that holds these images' pixels, except what an identical image still needs.

    Call it before their rows are deleted, or with `files` prefetched.
    """
    images = list(images)
    names = [name for image in images for name in (image.pyramid, *(f.stored_as for f in image.files.all()))]
    delete_unused(names, leaving=[image.pk for image in images])
    for image in images:
        forget_local_copy(image)
    for step in steps_for("images leaving"):
        step(images)


def forget_local_copy(image: Image) -> None:
    shutil.rmtree(_local_folder(image), ignore_errors=True)
    _open.cache_clear()


def delete_unused(names: Collection[str], leaving: Collection[int] = ()) -> None:
    """Delete each stored file that no image needs, not counting the images that are `leaving`."""
    used = {
        *Image.objects.filter(pyramid__in=names).exclude(pk__in=leaving).values_list("pyramid", flat=True),
        *ImageFile.objects.filter(stored_as__in=names)
        .exclude(image__in=leaving)
        .values_list("stored_as", flat=True),
    }
    for name in set(names) - used - {""}:
        default_storage.delete(name)


@lru_cache(maxsize=16)
def _open(path: Path, is_slide: bool) -> Picture:
    return Slide(path) if is_slide else Pyramid(path)


def _local_folder(image: Image) -> Path:
    return settings.CACHE_DIR / "pictures" / f"{image.project_id}-{image.sha256}"


def _fetch(image: Image, folder: Path, on_disk: bool) -> None:
    """The link `picture` comes last, so a folder without it is unfinished."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    stored = {"pyramid.tif": image.pyramid} if image.pyramid else _originals(image)
    if on_disk:
        paths = {name: Path(default_storage.path(stored_as)) for name, stored_as in stored.items()}
    else:
        _make_room(folder)
        paths = {name: _download(stored_as, folder) for name, stored_as in stored.items()}
    (folder / "picture").symlink_to(lay_out(paths, Path(mkdtemp(dir=folder))))


def _originals(image: Image) -> dict[str, str]:
    """Many threads read ahead, and a connection left open by each would use up the database's."""
    was_closed = connection.connection is None
    try:
        return {file.name: file.stored_as for file in image.files.order_by("pk")}
    finally:
        if was_closed:
            connection.close()


def _download(name: str, folder: Path) -> Path:
    path = folder / f"{Path(name).name}.copy"
    with default_storage.open(name) as content, path.open("wb") as copy:
        shutil.copyfileobj(content, copy)
    return path


def _make_room(newcomer: Path) -> None:
    """Drop the copies that were used longest ago."""
    folders = [link.parent for link in newcomer.parent.glob("*/picture")]
    total = 0
    for folder in sorted(folders, key=lambda folder: folder.stat().st_mtime, reverse=True):
        total += sum(copy.stat().st_size for copy in folder.glob("*.copy"))
        if total > settings.CACHE_BYTES:
            shutil.rmtree(folder, ignore_errors=True)
