"""The API against its own schema."""

from io import StringIO

import pytest
import schemathesis
from django.core.management import call_command
from django.db import transaction
from drf_spectacular.generators import SchemaGenerator
from hypothesis import HealthCheck, Phase, given, settings
from requests import Request

from tests.routes.world import build_world

EXAMPLES = 12


def test_the_schema_is_valid_and_has_no_warnings(db):
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=StringIO())


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_no_generated_request_meets_a_server_error(project, lead, rater, other, as_user, mode):
    world = build_world(project, lead, rater, other)
    schema = schemathesis.openapi.from_dict(SchemaGenerator().get_schema(public=True))
    clients, failures, answered = {False: as_user(lead), True: as_user(rater)}, {}, set()

    for operation in (found.ok() for found in schema.get_all_operations()):
        client = clients["/assignments/" in operation.path]
        client.raise_request_exception = False
        # Real ids, or nearly every request would end at "not found".
        ids = world.values | ({"study_id": world.draft.pk} if operation.method == "patch" else {})
        url = operation.path.format(**ids)
        if not (operation.body or operation.query) and mode is schemathesis.GenerationMode.NEGATIVE:
            continue

        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(case=operation.as_strategy(generation_mode=mode))
        def send(client, url, label, case):
            sent = case.as_transport_kwargs(base_url="http://testserver")
            parts = {name: sent.get(name) for name in ("params", "files")}
            prepared = Request("POST", f"http://testserver{url}", **parts).prepare()
            body = {
                "data": sent.get("json", sent.get("data") or ""),
                "content_type": case.media_type or "application/json",
            }
            if parts["files"]:
                body = {"data": prepared.body, "content_type": prepared.headers["Content-Type"]}
            with transaction.atomic():
                response = getattr(client, case.method.lower())(
                    prepared.path_url, **body if case.method != "GET" else {}
                )
                transaction.set_rollback(True)
            answered.add((label, response.status_code < 400))
            if response.status_code >= 500:
                failures[label] = (response.exc_info and repr(response.exc_info[1]), case.query, case.body)

        send(client, url, operation.label)
    assert failures == {}
    assert len(answered) > 40
