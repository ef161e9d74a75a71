"""Reading and embedding a slide, against OpenSlide loops: `python -m tests.benchmarks.slides [--quick]`.

A 40,000 px JPEG slide of 0.25 µm is read at 0.5 µm, in tiles of 224 px. `ratio` is reading, by processor
time, against a `read_region` loop; `ratio_rgb` is the same where the JPEGs hold RGB, not YCbCr. `end_to_end`
is from the file to ResNet-18 features, by the clock, against a float32 DataLoader loop with two workers,
or beside a GPU with as many as oralsite has threads.
`--quick` takes a band of the tissue. The sides take turns, and each one's better time of two counts.
"""

import argparse
import json
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from openslide import OpenSlide
from safetensors.torch import load_file
from timm import create_model
from torch.utils.data import DataLoader, Dataset
from torchvision.transforms.functional import normalize, to_tensor

from annotations.imaging.slides import Slide
from classifier.engine.backbones.catalogue import find_backbone
from classifier.engine.backbones.networks import load_network
from classifier.engine.backbones.weights import weights_path
from classifier.engine.devices import describe_device, has_bfloat16
from classifier.engine.feeding import reading_threads
from classifier.engine.slide.blocks import joined
from classifier.engine.slide.embedding import embed, read_tiles, runs_of
from classifier.plans.tiling import Tiling
from tests.benchmarks.large_slide import FIELD, write_slide
from tests.benchmarks.patches import as_torch_comes

SLIDE, SIZE, SIDE = 40_000, 224, 448
BAND = slice(40, 48)  # rows of tiles
ROUNDS, BATCH, WORKERS = 2, 32, 2
MOST_DIFFERENCE = 2.5  # the mean over any one tile, in grey levels of 255
# Between the two sides' features: of any tile, from the same pixels; and on average, from each side's own.
# Those differ since OpenSlide blurs a YCbCr tile's colour, which is stored at half size, by enlarging it.
LEAST_COSINE, LEAST_MEAN_COSINE = 0.9999, 0.99


def region(slide, window):
    return slide.read_region((window.x, window.y), 0, (SIDE, SIDE)).convert("RGB").reduce(SIDE // SIZE)


def plain_tiles(path, tiling):
    with OpenSlide(path) as slide:
        for window in tiling.windows(tiling.places):
            yield np.asarray(region(slide, window))


def our_tiles(path, tiling):
    """In the runs in which they are read for embedding."""
    slide = Slide(path)
    for runs in runs_of(tiling, SIZE).values():
        for places in runs:
            yield from zip(map(tuple, places), read_tiles(slide, tiling, places, SIZE), strict=True)


class Tiles(Dataset):
    def __init__(self, path, tiling, backbone):
        self.path, self.windows, self.backbone = path, tiling.windows(tiling.places), backbone
        self.slide = None  # each worker opens its own

    def __len__(self):
        return len(self.windows)

    def __getitem__(self, index):
        self.slide = self.slide or OpenSlide(self.path)
        return as_input(region(self.slide, self.windows[index]), self.backbone)


def as_input(tile, backbone):
    return normalize(to_tensor(tile), backbone.mean, backbone.std, inplace=True)


@as_torch_comes()
@torch.inference_mode()
def plain_features(path, tiling, backbone, model, device):
    cuda = device.type == "cuda"
    workers = reading_threads() if cuda else WORKERS
    loader = DataLoader(Tiles(path, tiling, backbone), BATCH, num_workers=workers, pin_memory=cuda)
    batches = [model(batch.to(device, non_blocking=True)) for batch in loader]
    return torch.cat(batches).cpu()


def our_features(path, tiling, network):
    return joined(*(one.block for one in embed(Slide(path), tiling, SIZE, network))).features


def in_turns(clock, *sides):
    """Each side's last result, and its best time."""
    results, times = {}, {side: [] for side in sides}
    for side in sides * ROUNDS:
        start = clock()
        results[side] = side()
        times[side].append(clock() - start)
    return [(results[side], min(times[side])) for side in sides]


def tiling_of(fields, rows):
    """The tiles whose centres lie on tissue."""
    centres = (np.arange(SLIDE // SIDE) * SIDE + SIDE // 2) // FIELD
    kept = np.zeros((len(centres),) * 2, bool)
    kept[rows] = fields[np.ix_(centres, centres)][rows]
    return Tiling(SIDE, kept)


def reading(path, tiling):
    (_, ours), (_, plain) = in_turns(
        time.process_time,
        lambda: sum(1 for _ in our_tiles(path, tiling)),
        lambda: sum(1 for _ in plain_tiles(path, tiling)),
    )
    with OpenSlide(path) as slide:
        difference = max(
            np.abs(
                tile.astype(np.int16) - np.asarray(region(slide, *tiling.windows(np.array([place]))))
            ).mean()
            for place, tile in our_tiles(path, tiling)
        )
    assert difference < MOST_DIFFERENCE, difference
    rates = {"ours_per_cpu_s": tiling.count / ours, "baseline_per_cpu_s": tiling.count / plain}
    return {"pixel_difference": difference, **rates, "ratio": plain / ours}


def embedding(path, tiling, network):
    backbone, device = network.backbone, network.device
    model = create_model(backbone.architecture)
    model.load_state_dict(load_file(weights_path(backbone, None)))
    model.reset_classifier(0)
    (found, ours), (expected, plain) = in_turns(
        time.perf_counter,
        partial(our_features, path, tiling, network),
        partial(plain_features, path, tiling, backbone, model.eval().to(device), device),
    )
    found = torch.from_numpy(found).float()
    tiles = read_tiles(Slide(path), tiling, tiling.places[:BATCH], SIZE)
    with torch.inference_mode():
        of_same_pixels = model(torch.stack([as_input(tile, backbone) for tile in tiles]).to(device)).cpu()
    assert torch.cosine_similarity(found[:BATCH], of_same_pixels).min() > LEAST_COSINE
    cosines = torch.cosine_similarity(found, expected)
    assert cosines.mean() > LEAST_MEAN_COSINE, cosines.mean()
    agreement = {"mean_cosine": cosines.mean().item(), "least_cosine": cosines.min().item()}
    rates = {"ours_per_s": tiling.count / ours, "baseline_per_s": tiling.count / plain}
    return {**agreement, **rates, "end_to_end": plain / ours}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    network = load_network(find_backbone("resnet18"))
    with TemporaryDirectory() as folder:
        path = Path(folder) / "slide.svs"
        fields, _focus = write_slide(path, SLIDE)
        tiling = tiling_of(fields, BAND if quick else slice(None))
        figures = {"tiles": tiling.count} | reading(path, tiling) | embedding(path, tiling, network)
        write_slide(path, SLIDE, "rgb")
        figures |= {f"{name}_rgb": value for name, value in reading(path, tiling).items()}
    machine = {"device": describe_device(network.device), "bfloat16": has_bfloat16(network.device)}
    print(json.dumps(machine | {name: round(value, 4) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
