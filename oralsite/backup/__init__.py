"""A whole installation as one zip: a manifest, each table as JSON lines, and every stored file."""

BACKUP_VERSION = 1
MANIFEST, SECRET = "manifest.json", "secret-key"


def table_member(label: str) -> str:
    return f"tables/{label}.jsonl"


def file_member(name: str) -> str:
    return f"files/{name}"
