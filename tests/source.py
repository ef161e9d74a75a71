"""The product's Python files, for the tests that read them."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("oralsite", "annotations", "classifier", "raters", "frontend")
NOT_WRITTEN_HERE = {"migrations", "node_modules"}


def source_files():
    """Relative to the repository."""
    found = (path.relative_to(ROOT) for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
    return sorted(path for path in found if NOT_WRITTEN_HERE.isdisjoint(path.parts))
