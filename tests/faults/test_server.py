import socket
import subprocess
from pathlib import Path

import pytest

from tests.faults.work import announce, ended, picture, save, saved, send
from tests.processes import eventually


def test_an_upload_goes_on_after_the_server_is_killed_in_the_middle_of_a_chunk(embedded):
    site, content = embedded, picture()
    server, half = site.serve(), len(content) // 2
    batch = announce(site, content)
    send(site, batch, content[:half])
    region, _ = save(site)
    with socket.create_connection(("127.0.0.1", site.port)) as cut:
        head = f"PUT /api/uploads/1/chunks/{half}/ HTTP/1.1\r\nHost: localhost\r\n"
        head += f"Authorization: Bearer {site.token}\r\n"
        cut.sendall(
            f"{head}Content-Length: {len(content) - half}\r\n\r\n".encode() + content[half : half + 999]
        )
        site.kill(server)

    site.serve()
    resumed = announce(site, content)
    assert (resumed["id"], resumed["uploads"][0]["received"], saved(site)) == (batch["id"], half, {region})
    send(site, resumed, content[half:], half)
    site.settled()
    site.api("POST", f"batches/{batch['id']}/", json={})
    assert site.settled() == {"done"}
    assert site.api("GET", "images/9/original/").content == content
    assert site.run("verify", "--json")["faults"] == []


def test_a_full_disk_refuses_clearly_and_loses_nothing(embedded):
    if subprocess.run(["unshare", "--map-root-user", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("This machine lets no process mount a small disk of its own")
    site, content = embedded, picture()
    small = 'cd "$0" && mount -t tmpfs -o size=64m none "$0" && cp -r . "$0" && cd / && exec "$@"'
    server = site.serve(through=["unshare", "--map-root-user", "--mount", "sh", "-c", small, site.folder])
    filler = Path(f"/proc/{server.pid}/root{site.folder}/filler")

    def fill(leaving=0):
        with pytest.raises(OSError, match="No space"), filler.open("wb", buffering=0) as file:
            file.writelines(iter(lambda: bytes(4096), None))
        with filler.open("ab") as file:
            file.truncate(filler.stat().st_size - leaving)

    batch = announce(site, content)
    fill()
    refused = send(site, batch, content)
    answers = dict(save(site) for _ in range(30))
    assert (refused.status_code, "disk is full" in refused.json()["detail"]) == (507, True)
    assert {answer.status_code for answer in answers.values()} - {200} == {507}

    filler.unlink()
    assert saved(site) == {region for region, answer in answers.items() if answer.ok}
    send(site, batch, content)
    path = f"batches/{batch['id']}/"
    eventually(lambda: ended(site, site.api("GET", path).json()["survey"]))
    fill(leaving=len(content))
    job = site.api("POST", path, json={}).json()["job"]
    assert "disk is full" in eventually(lambda: ended(site, job))["error"]

    filler.unlink()
    job = site.api("POST", path, json={}).json()["job"]
    assert eventually(lambda: ended(site, job))["status"] == "done"
    assert site.api("GET", "images/9/original/").content == content
