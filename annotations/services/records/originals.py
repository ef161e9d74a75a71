"""Hand out the files of an image as they were uploaded, with all that their headers say."""

import shutil
import zipfile
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO

from django.core.files.storage import default_storage

from annotations.models import Image
from oralsite.projects import audit
from oralsite.projects.models import User


def fetch_original(*, image: Image, actor: User) -> tuple[str, IO[bytes]]:
    """A file name and its content. A slide of several files comes as one zip."""
    audit.record("original.fetched", project=image.project, actor=actor, target=image)
    files = list(image.files.order_by("pk"))
    first = PurePosixPath(files[0].name)
    if len(files) == 1:
        return first.name, default_storage.open(files[0].stored_as)
    bundle = TemporaryFile()  # noqa: SIM115 - the response closes it
    with zipfile.ZipFile(bundle, "w") as archive:
        for file in files:
            name = str(PurePosixPath(file.name).relative_to(first.parent))
            with (
                default_storage.open(file.stored_as) as source,
                archive.open(name, "w", force_zip64=True) as copy,
            ):
                shutil.copyfileobj(source, copy)
    bundle.seek(0)
    return f"{PurePosixPath(image.name).name}.zip", bundle
