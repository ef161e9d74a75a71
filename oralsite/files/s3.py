"""Needs the `s3` extra."""

from storages.backends.s3 import S3Storage

from oralsite.files.storage import RecordedStorage


class Bucket(RecordedStorage, S3Storage):
    file_overwrite = False
    max_memory_size = 16 * 2**20  # a larger download is spooled to disk
