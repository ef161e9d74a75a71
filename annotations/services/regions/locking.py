from django.db import connection

from annotations.models import Image


def lock_regions_of(image: Image) -> None:
    """One image's saves take turns, so its revisions' ids rise in the order that they become visible."""
    if connection.features.has_select_for_update:  # on SQLite, all writers take turns
        Image.objects.select_for_update(no_key=True).filter(pk=image.pk).values_list("pk").first()
