"""From real fields and their model-labelled outlines to a border, by the command line alone."""

import os
from contextlib import nullcontext
from statistics import mean

import pytest

from oralsite.refusal import Refusal
from tests.annotations.services.outlines.outline_files import command
from tests.classifier.engine.outliner.lessons import border_shares, reference_borders
from tests.processes import job_taker
from tests.shared_data import shared


@pytest.mark.django_db(transaction=True)
def test_four_fields_teach_the_border_of_two_others(project, tmp_path):
    names, taught, shown = list(reference_borders()), tmp_path / "taught", tmp_path / "shown"
    for folder, some in ((taught, names[2:]), (shown, names[:2])):
        folder.mkdir()
        for name in some:
            (folder / name).symlink_to(shared(f"carcinoma-full/images/{name}"))
    for name in names[2:]:
        drawn = name.replace(".jpg", ".geojson")
        (taught / drawn).symlink_to(shared(f"basal-border/tissue/{drawn}"))
    command("import_images", project.name, taught, "--kind=histology")
    command("import_annotations", project.name, taught)

    with job_taker() if os.environ["REDIS_URL"] else nullcontext():
        learnt = command("learn_outlines", project.name, "--labels", "epithelium, Connective tissue")
    assert learnt["dice"]["ci95"][0] < learnt["dice"]["value"] < learnt["dice"]["ci95"][1]
    images = command("propose", project.name, learnt["outliner"], shown)["images"]

    found, right = zip(
        *(border_shares(reference_borders()[one["file"]], one["borders"]) for one in images), strict=True
    )
    assert mean(found) >= 0.8
    assert mean(right) >= 0.75
    for one in images:
        assert len(one["cutouts"]) >= 3
        assert {region["label"] for region in one["regions"]} == {"epithelium", "connective tissue"}


def test_a_mistyped_label_or_outliner_is_answered_with_those_that_exist(project, outliner):
    with pytest.raises(Refusal, match=r"no label “stroma”. Choose from: .*epithelium"):
        command("learn_outlines", project.name, "--labels", "epithelium,stroma")
    with pytest.raises(Refusal, match=f"Choose from: {outliner.pk} "):
        command("propose", project.name, "lesions")
