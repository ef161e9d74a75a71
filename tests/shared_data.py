"""Public data that lies beside the checkout, and tools that a machine may lack."""

import os
from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def absent(what):
    """Skip the test on a developer's machine; fail it in CI, where everything must be present."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is required in CI")
    pytest.skip(f"{what} is absent")


def shared(relative):
    path = DATA / relative
    if not path.exists():
        absent(f"shared/data/{relative}")
    return path
