"""The GPU as `doctor` and the jobs' own processes find it."""

import pytest
import torch

from classifier import doctor
from classifier.models import Experiment
from oralsite.jobs.models import Job, Status
from tests.classifier.cohort import add_cohort, queue
from tests.classifier.engine.cuda.gpu import needs_cuda
from tests.processes import eventually, job_taker

pytestmark = [needs_cuda, pytest.mark.slow]


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.delenv("ORALSITE_DEVICE", raising=False)
    return f"CUDA, {torch.cuda.get_device_name()}"


def test_doctor_names_the_gpu_unless_it_is_to_stay_unused(gpu, monkeypatch):
    assert doctor.training() == gpu
    monkeypatch.setenv("ORALSITE_DEVICE", "cpu")
    doctor.gpu_name.cache_clear()
    assert doctor.training().startswith("CPU")
    doctor.gpu_name.cache_clear()


@pytest.mark.django_db(transaction=True)
def test_one_worker_trains_twice_in_a_row_on_the_gpu(gpu, project):
    add_cohort(project, patients=8)
    queued = [queue(project), queue(project, preset="histology-resnet18", epochs=2, tuning_share=30)]
    with job_taker():
        eventually(lambda: not Job.objects.filter(status__in=[Status.QUEUED, Status.RUNNING]).exists(), 240)
    for experiment in Experiment.objects.filter(pk__in=[one.pk for one in queued]):
        assert experiment.is_finished, experiment.job.error
        assert experiment.environment["device"] == gpu
