"""Every route of the site, as a rater who has planted secrets all around them."""

import re

from django.db import transaction

from annotations.models import Image
from tests.routes.access import ACCESS
from tests.routes.world import FIRST_ID, all_routes


def test_the_table_knows_every_route():
    assert sorted(name for name, _ in all_routes()) == sorted(ACCESS)


def test_no_route_tells_a_rater_a_name_a_diagnosis_or_anothers_answer(world, project, rater, other, as_user):
    secrets = ["Planted", "P017", other.name, other.username, str(world.region.pk), "#123456"]
    secrets += [
        *(str(FIRST_ID + number) for number in range(5)),
        *Image.objects.values_list("sha256", flat=True),
    ]
    # The form names every grade, so a diagnosis shows as a grade anywhere else.
    form = re.compile(
        rb'<fieldset class="choices">.*?</fieldset>|"scale": \[.*?\]|"firstAnswer": ?"severe"', re.DOTALL
    )
    client, pictures = as_user(rater), 0
    session = client.session.session_key
    for name, url in world.urls.items():
        for method in ("get", "post"):
            client.cookies["sessionid"] = session  # one of the routes signs out
            with transaction.atomic():
                response = getattr(client, method)(url)
                served = form.sub(b"", response.getvalue() + str(response.headers).encode())
                transaction.set_rollback(True)
            assert [one for one in [*secrets, *project.scale] if one.encode() in served] == [], (name, method)
            pictures += response.get("Content-Type", "").startswith("image/")
    assert pictures == 3
