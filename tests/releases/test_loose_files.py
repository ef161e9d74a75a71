"""The files that travel without their project: models, and a study's ratings."""

import json

import pytest
from django.utils.html import escape

from tests.factories import PASSWORD
from tests.releases.comparing import assert_holds, picked
from tests.releases.installation import Visitor, command
from tests.releases.outcomes import assert_scores_new_images, assert_statistics_fit
from tests.releases.stored import RECIPES


def grading_of(release):
    return [f"--{name}={','.join(release.project[name])}" for name in ("scale", "positive")]


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_model_file_loads_and_scores_new_images_as_it_did(release, recipe, lead):
    # A new project goes to the installation's first account.
    lead.is_superuser = True
    lead.save()
    command("create-project", "Elsewhere", *grading_of(release))
    visitor = Visitor(lead.username, PASSWORD)
    [project] = visitor.listed("projects/")
    with release.path(f"model-{recipe}.zip").open("rb") as file:
        response = visitor.client.post(f"/api/projects/{project['id']}/model-files/", {"file": file})
    assert response.status_code == 201, response.content
    number, stored = response.json()["id"], json.loads(release.member(f"model-{recipe}.zip", "model.json"))
    assert_holds(visitor.listed(f"projects/{project['id']}/experiments/"), [picked(stored, "name plan")])
    assert escape(stored["name"]) in visitor.get(f"/experiments/{number}/use/").decode()
    familiar = assert_scores_new_images(release, recipe, project["name"], number)
    assert familiar == {None}


def test_the_ratings_sheet_gives_the_study_s_results(release):
    assert_statistics_fit(command("stats", release.path("ratings.csv"), *grading_of(release)), release)
