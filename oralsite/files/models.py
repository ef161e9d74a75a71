from django.db import models


def derived_folder(project_id: int) -> str:
    """For files that are made again if they are lost. Backups and `verify` pass over them."""
    return f"projects/{project_id}/derived/"


DERIVED = models.Q(name__regex=r"^projects/[0-9]+/derived/")


class StoredFile(models.Model):
    not_backed_up = DERIVED

    name = models.CharField(max_length=255, unique=True)
    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()
