"""Fine-tuning against two DataLoader loops: `python -m tests.benchmarks.finetune [--quick]`.

All of ResNet-18 on patches of 128 px, batch 64, with six augmentations on both sides. Each side loads the
network, trains, and scores the samples. They draw different copies, so they must agree on the calls only.
`ratio` is against a plain float32 loop. `ratio_autocast` is against the same loop with channels-last tensors
and, where the hardware has bfloat16, autocast.
"""

import argparse
import json

import numpy as np
import timm
import torch
from safetensors.torch import load_file
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader, Dataset
from torchvision.transforms import v2

from classifier.engine.backbones.weights import weights_path
from classifier.engine.devices import choose_device, describe_device, has_bfloat16
from classifier.engine.finetune.fitting import MOMENTUM
from classifier.engine.finetune.recipe import Trainer
from classifier.engine.training import Task
from classifier.plans.backbones import BACKBONES
from classifier.plans.presets import find_preset
from tests.benchmarks.patches import SIDE, as_torch_comes, examples, timed_warm, trained

BACKBONE = BACKBONES["resnet18"]
INPUT = v2.Compose(
    [v2.Resize(224), v2.ToDtype(torch.float32, scale=True), v2.Normalize(BACKBONE.mean, BACKBONE.std)]
)
AUGMENT = v2.Compose(
    [
        v2.RandomHorizontalFlip(),
        v2.RandomVerticalFlip(),
        v2.RandomApply([v2.RandomAffine(45, (50 / SIDE,) * 2, (0.5, 1.5), interpolation=2)]),
        v2.RandomAdjustSharpness(2),
        v2.RandomApply([v2.ElasticTransform(70.0, 5.0)]),
    ]
)


class Copies(Dataset):
    def __init__(self, pixels, labels, count):
        self.pixels, self.labels, self.count = pixels, labels, count

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        row = index % len(self.pixels)
        return INPUT(AUGMENT(self.pixels[row])), self.labels[row]


def data_loader_loop(device, plan, pixels, labels, task, *, layout=torch.contiguous_format, bfloat16=False):
    pixels = torch.from_numpy(pixels).permute(0, 3, 1, 2)
    torch.manual_seed(0)
    model = timm.create_model(BACKBONE.architecture)
    model.load_state_dict(load_file(weights_path(BACKBONE, None)))
    model.reset_classifier(2)
    optimiser = torch.optim.SGD(model.to(device, memory_format=layout).parameters(), plan.rate, MOMENTUM)
    copies = Copies(pixels[task.train], labels[task.train], 2 * plan.per_class)
    # On a CPU, workers would only take cores from the network.
    feeding = {"num_workers": 8, "persistent_workers": True, "pin_memory": True}
    loader = DataLoader(copies, plan.batch, shuffle=True, **(feeding if device.type == "cuda" else {}))
    for _ in range(plan.epochs):
        for batch, truth in loader:
            optimiser.zero_grad()
            with torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
                loss = cross_entropy(model(batch.to(device, memory_format=layout)), truth.to(device))
            loss.backward()
            optimiser.step()
    with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, enabled=bfloat16):
        calls = torch.cat([model.eval()(INPUT(some).to(device)).argmax(1) for some in pixels.split(16)])
    return calls.cpu().numpy()[task.test]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="3 epochs, not 10, of half the samples and batch"
    )
    epochs, batch = (3, 32) if parser.parse_args().quick else (10, 64)
    plan = find_preset("photograph-vgg16").plan
    plan = plan.with_options(
        backbone=BACKBONE.name, batch=batch, per_class=3 * batch // 2, epochs=epochs, rate=0.03
    )
    data, pixels = examples(8, batch // 8)
    task = Task(np.flatnonzero(data.patients > 1), np.arange(0), np.flatnonzero(data.patients <= 1), seed=0)
    weights_path(BACKBONE, None)
    device = choose_device()

    def loop(**options):
        with as_torch_comes():
            return data_loader_loop(device, plan, pixels, data.labels, task, **options)

    theirs, baseline = timed_warm(loop)
    outcome, ours = timed_warm(lambda: trained(Trainer, plan, data, [task])[task])
    with_autocast, autocast = timed_warm(
        lambda: loop(layout=torch.channels_last, bfloat16=has_bfloat16(device))
    )
    for calls in (outcome.test.argmax(1), theirs, with_autocast):
        np.testing.assert_array_equal(calls, data.labels[task.test])
    figures = {"ours_s": ours, "baseline_s": baseline, "ratio": baseline / ours}
    figures |= {"autocast_s": autocast, "ratio_autocast": autocast / ours}
    facts = {"device": describe_device(device), "bfloat16": has_bfloat16(device)}
    print(json.dumps(facts | {name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
