"""What exported outlines know their picture by, since an export changes its name."""

import hashlib

from annotations.models import Image


def picture_key(image: Image) -> str:
    """The project, then the content."""
    project = hashlib.sha256(f"{image.project_id} {image.project.created_at}".encode()).hexdigest()
    return f"{project[:8]}:{image.sha256[:16]}"
