import pytest
import requests

from tests.faults.servers import running_s3
from tests.faults.work import announce, picture, send
from tests.processes import eventually, free_port

PROXIED = {"Host": "oralsite.example.org", "X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.1"}


def findings(site, code):
    return {one["check"]: one for one in site.run("doctor", "--json", code=code)["checks"]}


def test_doctor_names_each_fault_and_its_remedy(install):
    away = f"127.0.0.1:{free_port()}"
    found = findings(
        install(f"postgres://oralsite@{away}/none", f"redis://{away}", TEST_EMAIL_URL=f"smtp://{away}"),
        code=1,
    )
    for check, variable in {"database": "DATABASE_URL", "queue": "REDIS_URL", "mail": "EMAIL_URL"}.items():
        assert (found[check]["level"], variable in found[check]["mend"]) == ("fault", True)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "postgres://oralsite:s3/cr#et@127.0.0.1/none"),
        ("EMAIL_URL", "s3cr.example.org"),
        ("ORALSITE_IDLE_MINUTES", "1h"),
        ("ORALSITE_OIDC_URL", "https://127.0.0.1"),
    ],
)
def test_a_faulty_variable_is_named_and_not_repeated(install, name, value):
    said = install(**{name: value, f"TEST_{name}": value}).run("doctor", code=1)
    assert (said.startswith(name), said.count("\n"), "s3" in said) == (True, 1, False)


def test_two_hosts_share_only_postgres_redis_and_s3(install, on_postgres, postgres, redis, tmp_path):
    with running_s3(tmp_path) as bucket:
        shared = (postgres.new_database(), redis.url)
        web = install(*shared, **bucket, TEST_ORALSITE_URL="https://oralsite.example.org")
        on_postgres.migrated(web).furnish()
        host = install(*shared, **bucket)
        web.serve()
        assert web.api("GET", "projects/").status_code == 301
        page = requests.get(f"http://127.0.0.1:{web.port}/sign-in/", headers=PROXIED)
        assert ("Secure" in page.headers["Set-Cookie"], "Strict-Transport-Security" in page.headers) == (
            True,
            True,
        )
        assert "oralsite worker" in findings(web, code=1)["workers"]["mend"]

        host.spawn("worker")
        plain = web.api
        web.api = lambda *arguments, **options: plain(*arguments, headers=PROXIED, **options)
        batch = announce(web, content := picture())
        send(web, batch, content)
        web.settled()
        web.api("POST", f"batches/{batch['id']}/", json={})
        settings = {"recipe": "texture", "samples": "grid", "size": 32, "protocol": "kfold:2"}
        web.api("POST", "projects/1/experiments/", json={"settings": settings})
        assert web.settled() == {"done"}
        assert web.api("GET", "images/9/original/").content == content
        assert all(
            web.api("GET", path).ok for path in ("images/9/tiles/0/0/0.jpg", "experiments/1/model.zip")
        )

        eventually(lambda: web.rows("SELECT 1 FROM jobs_worker"))
        assert {one["level"] for one in findings(web, code=0).values()} <= {"ok", "warning"}
        web.run("check", "--deploy", "--fail-level", "WARNING")
        assert web.run("verify", "--json")["faults"] == []
        assert not (web.folder / "files").exists()
        assert not (host.folder / "files").exists()
