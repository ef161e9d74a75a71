"""A model of release 505665f goes on scoring the tiles that it did: those that are darker than white glass.

That release's samples are models of whole images, so one of them is relabelled here as a model of tiles.
"""

import json

import numpy as np
import pytest
from PIL import Image as Pillow

from classifier.services.inference.model_files import FACTS, WEIGHTS
from tests.classifier.services.inference.test_model_files import load, members_of
from tests.releases.installation import command


def test_a_model_of_tiles_keeps_its_rule_for_glass_also_in_a_new_file(release, project, tmp_path):
    facts = json.loads(release.member("model-texture.zip", FACTS))
    facts["plan"]["samples"] = facts["dataset"]["kind"] = "grid"
    project.scale, project.positive = facts["dataset"]["scale"], facts["dataset"]["positive"]
    project.save()
    members = {name: release.member("model-texture.zip", name) for name in (WEIGHTS, "README.md")}
    old = load(project, members | {FACTS: json.dumps(facts)})
    facts["plan"]["tissue_rule"] = "mask"
    new = load(project, members | {FACTS: json.dumps(facts)})

    # One tile of tissue, two of dim glass, one of white glass and one of black padding.
    field = np.asarray(Pillow.open(release.path("new/new-1.jpg")))
    plain = [np.full_like(field, level) for level in (205, 205, 240, 0)]
    Pillow.fromarray(np.hstack([field, *plain])).save(tmp_path / "strip.png")

    def scored(model):
        [found] = command("predict", project.name, model.pk, tmp_path)["predictions"]
        return found["samples"], found["score"]

    # What that release's own code gives for this model and picture.
    assert scored(old) == (3, pytest.approx(1.97653e-10, rel=0.01))
    assert scored(load(project, members_of(old))) == scored(old)
    assert scored(new)[0] == 1
