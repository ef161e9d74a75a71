import json
import os
import socket
import subprocess
import sys

import pytest

from tests.processes import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The real program, with its real settings, on a data folder that is empty for the first test."""
    unset = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    environment["ORALSITE_DATA"] = str(tmp_path_factory.mktemp("program") / "data")
    return lambda *arguments: subprocess.run(
        [sys.executable, ROOT / "manage.py", *arguments], env=environment, capture_output=True, text=True
    )


def test_the_first_command_prepares_the_folder_and_a_refusal_is_one_line(run):
    arguments = ["create-project", "Tongue", "--scale", "healthy,severe", "--positive", "severe", "--json"]
    assert json.loads(run(*arguments).stdout)["positive"] == ["severe"]
    again = run(*arguments)
    assert (again.returncode, again.stdout) == (1, "")
    assert again.stderr.splitlines() == ["There is already a project named “Tongue”."]


def test_a_busy_port_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = run("start", "--port", str(busy.getsockname()[1]))
    assert result.returncode == 1
    assert "Try another --port" in result.stderr
    assert "Traceback" not in result.stderr
