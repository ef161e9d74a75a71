"""An installation apart from the test's own, reached only as its users and its operator reach it."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import psycopg2
import requests

from tests.processes import ROOT, eventually, free_port

PRELUDE = """
import json
from oralsite.jobs.services import enqueue
from oralsite.projects.models import Project, User
project = Project.objects.first()
"""
FURNISH = """
from oralsite.projects.scales import Scale
from oralsite.projects.services.projects import create_project
from oralsite.projects.services.tokens import issue_token
from tests.classifier.cohort import add_cohort
from tests.factories import add_user
lead = add_user("lead")
project = create_project(name="Tongue", scale=Scale(("healthy", "severe"), ("severe",)), lead=lead)
add_cohort(project, patients=8)
result = issue_token(user=lead, name="Test", days=1)
"""


class Installation:
    def __init__(self, folder, database="", redis="", **variables):
        self.folder, self.database, self.processes, self.port = folder, database, [], free_port()
        own = {"ORALSITE_TEST_DATA": str(folder), "TEST_DATABASE_URL": database, "TEST_REDIS_URL": redis}
        self.environment = os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings"} | own | variables
        # The browser tests set this for their own process, and a deployment must not have it.
        self.environment.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)

    def command(self, *arguments):
        return [sys.executable, ROOT / "manage.py", *map(str, arguments)]

    def run(self, *arguments, code=0):
        done = subprocess.run(self.command(*arguments), env=self.environment, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout + done.stderr

    def python(self, code):
        """The value that the code leaves in `result`."""
        script = f"{PRELUDE}\nresult = None\n{code}\nprint(json.dumps(result, default=str))"
        return json.loads(self.run("shell", "--no-imports", "-c", script).splitlines()[0])

    def furnish(self):
        self.token = self.python(FURNISH)
        return self

    def spawn(self, *arguments, through=()):
        command = [*through, *self.command(*arguments)]
        self.processes.append(
            subprocess.Popen(command, env=self.environment, stdout=subprocess.DEVNULL, start_new_session=True)
        )
        return self.processes[-1]

    def serve(self, **options):
        served = (
            ("serve", "--workers", 1, "--bind", f"127.0.0.1:{self.port}")
            if self.database
            else ("start", "--port", self.port)
        )
        process = self.spawn(*served, **options)

        def answers():
            with suppress(requests.ConnectionError):
                return requests.get(f"http://127.0.0.1:{self.port}/healthz").ok

        eventually(answers)
        return process

    def api(self, method, path, headers=None, **options):
        headers = {"Authorization": f"Bearer {self.token}"} | (headers or {})
        return requests.request(
            method,
            f"http://127.0.0.1:{self.port}/api/{path}",
            headers=headers,
            allow_redirects=False,
            **options,
        )

    def rows(self, query):
        connect = psycopg2.connect if self.database else sqlite3.connect
        with closing(connect(self.database or self.folder / "oralsite.sqlite3")) as connection:
            cursor = connection.cursor()
            cursor.execute(query)
            return cursor.fetchall()

    def settled(self, seconds=120):
        """Every job's state, once none is active."""
        eventually(lambda: not self.rows("SELECT 1 FROM jobs_job WHERE finished_at IS NULL"), seconds)
        return {status for [status] in self.rows("SELECT status FROM jobs_job")}

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, 9)
        process.wait()

    def stop(self):
        for process in self.processes:
            self.kill(process)
