"""Fine-tuning against a plain float32 DataLoader loop: `python -m tests.benchmarks.finetune [--quick]`.

All of ResNet-18 on patches of 128 px, batch 64, with six augmentations on both sides. Each side loads the
network, trains, and scores the samples. They draw different copies, so they must agree on the calls only.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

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
from classifier.engine.training import Folders, Task, Watcher
from classifier.plans.backbones import BACKBONES
from classifier.plans.presets import find_preset
from tests.benchmarks.patches import SIDE, examples, timed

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


def plain_loop(plan, pixels, labels, task):
    device, pixels = choose_device(), torch.from_numpy(pixels).permute(0, 3, 1, 2)
    torch.manual_seed(0)
    model = timm.create_model(BACKBONE.architecture)
    model.load_state_dict(load_file(weights_path(BACKBONE, None)))
    model.reset_classifier(2)
    optimiser = torch.optim.SGD(model.to(device).parameters(), plan.rate, MOMENTUM)
    copies = Copies(pixels[task.train], labels[task.train], 2 * plan.per_class)
    # On a CPU, workers would only take cores from the network.
    loader = DataLoader(copies, plan.batch, shuffle=True, num_workers=8 * (device.type == "cuda"))
    for _ in range(plan.epochs):
        for batch, truth in loader:
            optimiser.zero_grad()
            cross_entropy(model(batch.to(device)), truth.to(device)).backward()
            optimiser.step()
    with torch.no_grad():
        calls = torch.cat([model.eval()(INPUT(some).to(device)).argmax(1) for some in pixels.split(16)])
    return calls.cpu().numpy()[task.test]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    epochs = 3 if parser.parse_args().quick else 10
    plan = find_preset("photograph-vgg16").plan
    plan = plan.with_options(backbone=BACKBONE.name, per_class=96, epochs=epochs, rate=0.01)
    data, pixels = examples(8, 8)
    task = Task(np.flatnonzero(data.patients > 1), np.arange(0), np.flatnonzero(data.patients <= 1), seed=0)
    weights_path(BACKBONE, None)
    theirs, baseline = timed(lambda: plain_loop(plan, pixels, data.labels, task))
    with TemporaryDirectory() as cache:
        trainer = Trainer(plan, data, Folders(Path(cache)))
        outcome, ours = timed(lambda: next(trainer.train([task], Watcher())))
    np.testing.assert_array_equal(outcome.test.argmax(1), theirs)
    np.testing.assert_array_equal(theirs, data.labels[task.test])
    device, figures = choose_device(), {"ours_s": ours, "baseline_s": baseline, "ratio": baseline / ours}
    facts = {"device": describe_device(device), "bfloat16": has_bfloat16(device)}
    print(json.dumps(facts | {name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
