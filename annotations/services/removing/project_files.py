"""This app's share of deleting a project."""

import shutil

from django.conf import settings

from oralsite.deleting import delete_folder
from oralsite.projects.models import Project


def delete_project_files(project: Project) -> None:
    for batch in project.batches.values_list("pk", flat=True):
        delete_folder(f"uploads/{batch}/")
    for path in (
        *settings.CACHE_DIR.glob(f"pictures/{project.pk}-*"),
        settings.CACHE_DIR / f"importing/{project.pk}",
    ):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
