import pytest

from annotations.services.archiving.reading import open_archive
from annotations.services.archiving.unpacking import import_archive
from annotations.services.exporting.exports import write_export
from classifier.models import SlideFeatures
from classifier.services.inference.runs import start_run
from oralsite.progress import no_progress
from tests.annotations.services.exporting.exporting import empty_project
from tests.classifier.slides import TISSUE, add_slides, train_slides
from tests.factories import run_jobs


def scores_of_a_run(project):
    run = start_run(predictor=project.predictors.get(), scope="all", actor=None)
    run_jobs()
    return dict(run.findings.values_list("image__name", "score"))


@pytest.mark.usefixtures("plan")
def test_a_project_from_an_archive_makes_its_features_again_and_scores_as_before(
    project, lead, embedded, tmp_path
):
    add_slides(project)
    train_slides(project)
    before = scores_of_a_run(project)
    assert (len(before), len(embedded)) == (4, 4 * len(TISSUE))
    with (path := tmp_path / "archive.zip").open("wb") as target:
        write_export(project=project, parts=["archive"], site=None, target=target, progress=no_progress)
    with open_archive(path) as archive:
        import_archive(
            project=(copy := empty_project(lead)), archive=archive, actor=None, progress=no_progress
        )
    assert not SlideFeatures.objects.filter(image__project=copy).exists()
    assert scores_of_a_run(copy) == pytest.approx(before, abs=0.01)
    assert len(embedded) == 8 * len(TISSUE)
