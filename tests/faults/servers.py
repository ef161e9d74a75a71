"""PostgreSQL, Redis and an S3 server of a test's own, which it may stop and start."""

import os
import shutil
import socket
import subprocess
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import boto3
import psycopg2
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.processes import eventually, free_port
from tests.shared_data import absent


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    def __init__(self, folder):
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None) or absent("PostgreSQL")
        self.folder, self.port, self.databases = folder, free_port(), 0
        # It refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(folder, self.user)
        self._run("initdb", "--username", "oralsite", "--auth", "trust", "--encoding", "UTF8", "--no-sync")

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", f"{self.folder}/data", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, stdout=subprocess.DEVNULL, check=True)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder}"
        self._run("pg_ctl", "--wait", "--log", f"{self.folder}/log", "-o", options, "start")

    def crash(self):
        self._run("pg_ctl", "--mode", "immediate", "stop")

    def dump(self, database):
        return subprocess.check_output([self.programs / "pg_dump", database], text=True)

    def load(self, database, dump):
        command = [
            self.programs / "psql",
            "--set",
            "ON_ERROR_STOP=1",
            "--single-transaction",
            "--file=-",
            database,
        ]
        subprocess.run(command, input=dump, text=True, stdout=subprocess.DEVNULL, check=True)

    def new_database(self):
        self.databases += 1
        with closing(psycopg2.connect(f"postgres://oralsite@127.0.0.1:{self.port}/postgres")) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE site{self.databases}")
        return f"postgres://oralsite@127.0.0.1:{self.port}/site{self.databases}"


@contextmanager
def running_postgres():
    with TemporaryDirectory() as folder:
        server = Postgres(folder)
        server.start()
        yield server
        server.crash()


class Redis:
    def __init__(self):
        self.program, self.port = shutil.which("redis-server") or absent("Redis"), free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        eventually(lambda: listens(self.port))

    def crash(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def running_s3(folder):
    """SeaweedFS. Yields the variables that lead to its one bucket."""
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    options = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={folder}", "-s3", "-master.telemetry=false"]
    options += [
        "-master.volumeSizeLimitMB=64",
        "-volume.max=20",
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_DEFAULT_REGION": "us-east-1"}
    endpoint, command = (
        f"http://127.0.0.1:{ports['s3.port']}",
        [shutil.which("weed") or absent("SeaweedFS"), "server"],
    )
    with subprocess.Popen(
        [*command, *options],
        env=os.environ | keys | {"TMPDIR": str(folder)},
        cwd=folder,
        stderr=subprocess.DEVNULL,
    ) as server:
        try:
            once = Config(retries={"total_max_attempts": 1})
            client = boto3.client(
                "s3",
                endpoint_url=endpoint,
                config=once,
                aws_access_key_id="test",
                aws_secret_access_key="test",
            )

            def has_bucket():
                with suppress(BotoCoreError, ClientError):
                    return client.create_bucket(Bucket="oralsite")

            eventually(has_bucket)
            yield keys | {"AWS_ENDPOINT_URL": endpoint, "TEST_ORALSITE_FILES": "s3://oralsite/site"}
        finally:
            server.kill()
