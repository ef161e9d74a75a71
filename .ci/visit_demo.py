"""Start an installed oralsite with its demo, sign in with a printed password, and wait for its jobs."""

import os
import re
import socket
import sqlite3
import subprocess
import sys
import time
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener

with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
browser = build_opener(HTTPCookieProcessor())


def fetch(path, form=None):
    with browser.open(f"http://127.0.0.1:{port}{path}", form and urlencode(form).encode()) as response:
        return response.read().decode()


def job_states():
    with sqlite3.connect("data/oralsite.sqlite3") as database:
        return database.execute("SELECT kind, status, error FROM jobs_job").fetchall()


command = [sys.argv[1], "start", "--demo", "--port", str(port)]
environment = {**os.environ, "ORALSITE_DATA": "data"}
with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
    try:
        printed = ""
        while "is running" not in printed:
            printed += server.stdout.readline() or sys.exit("The server did not start.")
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', fetch("/sign-in/"))[1]
        password = re.search(r"demo-lead +(\S+)", printed)[1]
        home = fetch("/sign-in/", {"csrfmiddlewaretoken": token, "login": "demo-lead", "password": password})
        assert "Demo: epithelial dysplasia" in home
        for asset in re.findall(r'"(/static/[^"#]+)', home):
            fetch(asset)

        deadline = time.monotonic() + 900
        while any(status in ("queued", "running", "delegated") for _, status, _ in job_states()):
            assert time.monotonic() < deadline, job_states()
            time.sleep(1)
        assert {status for _, status, _ in job_states()} == {"done"}, job_states()
        print(f"The installed wheel served the demo and finished its {len(job_states())} jobs.")
    finally:
        server.terminate()
