"""More work must bring no more transfers that block, and no wait for the device inside a step."""

import threading
from functools import partial

import numpy as np
import pytest
import torch

from classifier.engine import batching, feeding, transfers
from classifier.engine.backbones import networks
from classifier.engine.batching import Batching
from classifier.engine.familiarity.features import Extractor
from classifier.engine.feeding import read_ahead
from classifier.engine.mlp import recipe as mlp
from classifier.engine.recipes import trainer_for
from classifier.engine.training import Examples, Folders, Keep, Source, Task, Watcher
from classifier.plans.backbones import BACKBONES
from classifier.plans.recipes import Plan
from tests.classifier.engine.distant_device import DISTANT, Waits
from tests.classifier.engine.networks import noise

BATCH = 4
LABELS = np.arange(8) % 2
TASK = Task(np.arange(6), np.arange(6, 8), np.arange(0), seed=0, keep=Keep.NOTHING)


def sources(count, threads=None):
    def read(seed):
        if threads is not None:
            threads.add(threading.current_thread())
        return noise(seed, 32, 32)

    return [Source(f"{count}/{seed}", partial(read, seed)) for seed in range(count)]


def train(folder, samples, **options):
    examples = Examples(samples, LABELS, np.arange(len(LABELS)))
    plan = Plan().with_options(size=32, **options)
    return list(trainer_for(plan, examples, Folders(folder)).train([TASK], Watcher()))


@pytest.fixture
def added_waits(monkeypatch, small_resnet):
    monkeypatch.setattr(transfers, "WITHOUT_WAITING", {DISTANT.type})
    monkeypatch.setitem(batching.SCORING_SIZES, DISTANT.type, BATCH)
    monkeypatch.setitem(mlp.STACK_FLOATS, DISTANT.type, 2**19)
    for module in (networks, mlp):
        monkeypatch.setattr(module, "choose_device", lambda **needs: DISTANT)

    def count(work, little, much):
        """The blocking uploads and the downloads that more work adds. A first run fills the caches."""
        for amount, waits in zip((little, little, much), counts := (Waits(), Waits(), Waits()), strict=True):
            with waits:
                work(amount)
        return counts[2].uploads - counts[1].uploads, counts[2].downloads - counts[1].downloads

    return count


def test_the_count_sees_each_way_of_waiting(added_waits):
    def careless(steps):
        for _ in range(steps):
            values = torch.ones(3).to(DISTANT, non_blocking=True) + torch.tensor(1.0, device=DISTANT)
            values[[0, 1]].sum().item()

    assert added_waits(careless, 1, 3) == (6, 2)


@pytest.mark.parametrize("use", ["probe", "slide", "familiarity"])
def test_a_frozen_network_waits_only_for_each_batchs_features(added_waits, use):
    network = networks.load_network(BACKBONES["resnet18"])
    run = {
        "probe": network.feature_maps,
        "slide": network.features,
        "familiarity": Extractor(network).features,
    }
    assert added_waits(lambda batches: list(run[use]([noise(0, 32, 32)] * BATCH * batches)), 1, 3) == (0, 2)


@pytest.mark.filterwarnings("ignore:.*to a meta parameter")
@pytest.mark.parametrize(("trains", "jitter"), [("all", "stain"), ("head", "colour")])
def test_a_step_of_fine_tuning_never_waits(added_waits, tmp_path, trains, jitter):
    options = {"recipe": "finetune", "backbone": "resnet18", "augmentation": "photograph", "epochs": 1}
    options |= {"trains": trains, "jitter": jitter, "per_class": 4}
    assert added_waits(lambda batch: train(tmp_path, sources(8), batch=batch, **options), 8, 4) == (0, 0)


def test_the_mlps_of_a_stack_are_read_once_between_iterations(added_waits, tmp_path):
    options = {"recipe": "mlp", "layers": 1, "width": 4}
    assert added_waits(lambda count: train(tmp_path, sources(8), iterations=count, **options), 2, 4) == (0, 2)


@pytest.mark.parametrize(
    "options",
    [
        {"recipe": "texture"},
        {"recipe": "mlp", "layers": 1, "width": 4, "iterations": 1},
        {"recipe": "probe", "backbone": "resnet18"},
        {"recipe": "finetune", "backbone": "resnet18", "trains": "head", "augmentation": "none", "epochs": 1},
    ],
    ids=lambda options: options["recipe"],
)
def test_samples_are_decoded_beside_the_training(small_resnet, tmp_path, options):
    train(tmp_path, sources(8, threads := set()), **options)
    assert threads
    assert threading.current_thread() not in threads


def test_a_gpu_gets_its_next_batch_before_the_caller_gets_the_last_ones_results():
    events = []

    def work(batch):
        events.append(f"begin {batch[0]}")
        return [torch.tensor(batch)]

    for (rows,) in Batching(2, overlaps=True).map(work, range(5)):
        events.append(rows.tolist())
    assert events == ["begin 0", "begin 2", [0, 1], "begin 4", [2, 3], [4]]


def test_reads_run_side_by_side_stay_few_and_fail_in_their_turn(monkeypatch):
    monkeypatch.setattr(feeding, "reading_threads", lambda: 2)
    together, numbers = threading.Barrier(2, timeout=30), iter(range(100))

    def read(number):
        if number < 2:
            together.wait()
        return 6 // (3 - number)

    results = read_ahead(partial(read, number) for number in numbers)
    assert next(results) == 2
    assert next(numbers) == 2 * feeding.AHEAD
    assert [next(results), next(results)] == [3, 6]
    with pytest.raises(ZeroDivisionError):
        next(results)
