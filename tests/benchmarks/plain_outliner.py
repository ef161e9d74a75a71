"""The baseline of `tests.benchmarks.outliner`: a linear head on DINOv2 tokens, as a script would fit it."""

import json
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from transformers import Dinov2Model

SIZE, GRID = (672, 504), (48, 36)
MEAN, SPREAD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
EVERY = 3  # neighbouring tokens say much the same, so only some teach


@torch.inference_mode()
def tokens_of(network, pixels):
    small = (cv2.resize(pixels, SIZE, interpolation=cv2.INTER_AREA) / np.float32(255) - MEAN) / SPREAD
    states = network(torch.from_numpy(small).permute(2, 0, 1)[None], output_hidden_states=True).hidden_states
    return torch.cat([network.layernorm(states[one])[0, 1:] for one in (3, 6, 9, 12)], -1).numpy()


def mask_of(path, shape):
    mask = np.zeros(shape, np.uint8)
    for label, feature in enumerate(json.loads(path.read_text())["features"], start=1):
        cv2.fillPoly(mask, [np.int32(ring) for ring in feature["geometry"]["coordinates"]], label)
    return cv2.resize(mask, SIZE, interpolation=cv2.INTER_NEAREST)


def fit(tokens, masks):
    labels = np.concatenate([one[7::14, 7::14].ravel() for one in masks])[::EVERY]
    head = make_pipeline(StandardScaler(), LogisticRegression(C=0.01))
    return head.fit(np.concatenate(tokens)[::EVERY][labels > 0], labels[labels > 0])


def propose(head, tokens):
    second = head.predict_proba(tokens)[:, 1].reshape(GRID[::-1])
    return 1 + (cv2.resize(cv2.GaussianBlur(second, (0, 0), 1), SIZE) > 0.5)


def main(folder):
    network = Dinov2Model.from_pretrained("facebook/dinov2-small").eval()
    names, patients = np.loadtxt(folder / "sheet.csv", str, delimiter=",", skiprows=1).T
    fields = [np.array(Image.open(folder / "images" / name)) for name in names]
    tokens = np.stack([tokens_of(network, one) for one in fields])
    masks = np.stack(
        [mask_of(folder / f"outlines/{Path(one).stem}.geojson", fields[0].shape[:2]) for one in names]
    )
    dice = []
    for taught, tried in GroupKFold(5).split(names, groups=patients):
        head = fit(tokens[taught], masks[taught])
        for at in tried:
            found, drawn = propose(head, tokens[at]) * (masks[at] > 0), masks[at]
            dice += [
                2 * (found[drawn == one] == one).sum() / ((found == one).sum() + (drawn == one).sum())
                for one in (1, 2)
            ]
    head, start = fit(tokens, masks), time.perf_counter()
    propose(head, tokens_of(network, fields[0]))
    print(json.dumps({"dice": np.mean(dice), "proposal_seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
