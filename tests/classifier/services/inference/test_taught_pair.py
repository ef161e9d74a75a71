"""From two drawn fields to calls in another project, with the real outliner."""

import pytest
from PIL import Image as Pillow

from classifier.services.outlining.bulk import start_accepting
from classifier.services.outlining.proposing import start_proposing
from classifier.services.outlining.teaching import Request, start_teaching
from classifier.services.predictors.origins import provider_of
from tests.annotations.services.exporting.exporting import empty_project
from tests.classifier.cohort import train
from tests.classifier.outliners import SIZE, add_layered, labels_of, layers
from tests.classifier.services.validation.validating import loaded_into, validate
from tests.classifier.test_commands import command
from tests.factories import add_image, run_jobs


@pytest.mark.slow
def test_a_taught_pair_gives_the_same_scores_in_another_project(project, lead, tmp_path):
    project.cutout_size = SIZE
    project.save()
    for number in range(4):
        diagnosis = project.scale[number % 2]
        add_layered(project, f"P{number}", 90 + 20 * number, drawn=number < 2, diagnosis=diagnosis)
    outliner = start_teaching(project=project, request=Request(labels_of(project)), actor=lead)
    run_jobs()
    outliner.refresh_from_db()
    start_proposing(outliner=outliner, images=project.images.all(), actor=lead)
    run_jobs()
    start_accepting(outliner=outliner, actor=lead)
    run_jobs()
    model = train(project, recipe="texture", samples="cutouts", size=SIZE)
    assert (model.outliner, set(model.dataset.region_origins)) == (outliner, {"unseen"})

    new = add_image(project, patient="New", diagnosis="severe", pixels=(pixels := layers(120)))
    validate(model)
    Pillow.fromarray(pixels).save(tmp_path / "new.png")
    Pillow.fromarray(layers(999)).save(tmp_path / "only-epithelium.png")
    elsewhere = empty_project(lead)
    scored = command("predict", elsewhere.name, loaded_into(elsewhere, model).pk, tmp_path)
    [one], [refused] = scored["predictions"], scored["refused"]
    assert one["score"] == pytest.approx(provider_of(model).scores("case")[new.case_id], abs=1e-4)
    assert 5 <= one["samples"] <= new.width // SIZE
    assert (refused["file"], "found no basal border" in refused["reason"]) == ("only-epithelium.png", True)
