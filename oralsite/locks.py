from collections.abc import Iterator
from contextlib import contextmanager, suppress
from zlib import crc32

from django.conf import settings
from django.db import Error, connection
from filelock import FileLock


@contextmanager
def exclusive(name: str) -> Iterator[None]:
    """One holder at a time, on any host that shares the database. It ends with its process."""
    if connection.vendor != "postgresql":
        with FileLock(settings.DATA_DIR / "locks" / name):
            yield
        return
    key = crc32(name.encode())
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [key])
    try:
        yield
    finally:
        # A lost connection has released it already.
        with suppress(Error), connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [key])
