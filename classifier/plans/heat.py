"""Class activation maps as stored, and stitched into one picture over their image."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import zoom

from classifier.plans.windows import Window

Evidence = NDArray[np.float32]  # over one window: rows x columns of log odds, or with a last axis of logits

LONGEST_SIDE = 1536
EVIDENCE_VERSION = 2  # the first is a bare .npy
MOST_PLAIN_CELLS = 1024
# Blue to orange, darkening evenly from the middle: readable with each kind of colour blindness.
STOPS = ("#08519c", "#6baed6", "#f7f7f7", "#f29a2e", "#963a04")


def pack(evidence: Evidence) -> bytes:
    """A small map as it is. Of a large one, only the cells that are known, in 65,535 steps."""
    buffer = io.BytesIO()
    if evidence.shape[0] * evidence.shape[1] <= MOST_PLAIN_CELLS:
        np.save(buffer, evidence.astype(np.float32), allow_pickle=False)
        return buffer.getvalue()
    known = np.isfinite(evidence).reshape(*evidence.shape[:2], -1).all(axis=-1)
    values = evidence[known].astype(np.float64)
    step = np.abs(values).max(initial=0) / np.iinfo(np.int16).max or 1.0
    steps = (values / step).round().astype(np.int16)
    np.savez_compressed(buffer, version=EVIDENCE_VERSION, known=known, step=step, steps=steps)
    return buffer.getvalue()


def unpack(stored: bytes | memoryview) -> Evidence:
    loaded = np.load(io.BytesIO(stored), allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return loaded
    with loaded:
        known, steps = loaded["known"], loaded["steps"]
        evidence = np.full(known.shape + steps.shape[1:], np.nan, dtype=np.float32)
        evidence[known] = steps * loaded["step"]
    return evidence


def colour_limit(maps: Iterable[Evidence]) -> float:
    """The log odds at which colours saturate: one for a whole experiment, so that its images compare."""
    values = [one.ravel() for one in maps] or [np.zeros(1, np.float32)]
    return float(np.percentile(np.abs(np.concatenate(values)), 95)) or 1.0


def evidence_for(evidence: Evidence, chosen: Sequence[bool]) -> Evidence:
    """The log odds of the chosen classes against the others."""
    if evidence.ndim == 2:
        return evidence if chosen[1] else -evidence
    mask, known = np.array(chosen), ~np.isnan(evidence[..., 0])
    logits, odds = evidence[known], np.full(known.shape, np.nan, dtype=np.float32)
    odds[known] = np.logaddexp.reduce(logits[:, mask], axis=1) - np.logaddexp.reduce(logits[:, ~mask], axis=1)
    return odds


def stitch(
    width: int, height: int, maps: Iterable[tuple[Window, Evidence]], longest_side: int = LONGEST_SIDE
) -> Evidence:
    """One map or more over the whole image, shrunk if large: averaged in overlaps, and NaN in gaps."""
    shrink = min(1, min(longest_side, LONGEST_SIDE) / max(width, height))
    rows, columns = max(1, round(height * shrink)), max(1, round(width * shrink))
    for done, (window, evidence) in enumerate(maps):
        if not done:
            total, count = np.zeros((2, rows, columns, *evidence.shape[2:]), dtype=np.float32)
        box = _span(window.y, window.height, height, rows), _span(window.x, window.width, width, columns)
        values, known = _stretched(evidence, total[box].shape)
        total[box] += values * known
        count[box] += known
    return np.divide(total, count, out=np.full_like(total, np.nan), where=count > 0)


def stitch_within(box: Window, maps: Sequence[tuple[Window, Evidence]]) -> Evidence:
    """Over a box of the image, past whose edges the maps may reach."""
    windows = [box, *(window for window, _ in maps)]
    left, top = min(one.x for one in windows), min(one.y for one in windows)
    width = max(one.x + one.width for one in windows) - left
    height = max(one.y + one.height for one in windows) - top
    whole = stitch(width, height, ((replace(one, x=one.x - left, y=one.y - top), each) for one, each in maps))
    rows, columns = whole.shape[:2]
    return whole[_span(box.y - top, box.height, height, rows), _span(box.x - left, box.width, width, columns)]


def heat_inside(evidence: Evidence, lesion: NDArray[np.bool_]) -> tuple[float, float] | None:
    """The share of the evidence for the class that lies in the lesion, and the lesion's share of the map."""
    mapped = ~np.isnan(evidence)
    heat, inside = evidence[mapped].clip(min=0), lesion[mapped]
    if inside.all() or not inside.any() or not heat.any():
        return None
    return float(heat[inside].sum() / heat.sum()), float(inside.mean())


def paint(evidence: Evidence, limit: float) -> NDArray[np.uint8]:
    """RGBA pixels, transparent where nothing was sampled."""
    levels = np.linspace(-limit, limit, len(STOPS))
    stops = np.array([list(bytes.fromhex(stop[1:])) for stop in STOPS])
    known = np.nan_to_num(evidence)
    channels = [np.interp(known, levels, channel) for channel in stops.T]
    return np.stack([*channels, 255 * ~np.isnan(evidence)], axis=-1).round().astype(np.uint8)


def _stretched(evidence: Evidence, shape: tuple[int, ...]) -> tuple[Evidence, NDArray[np.bool_] | bool]:
    """With where it is known, since a stitched map has gaps."""

    def stretch(values: NDArray[np.float32]) -> NDArray[np.float32]:
        # `grid_mode` takes each value as the centre of its cell, not as a corner of the window.
        return zoom(values, np.divide(shape, values.shape), order=1, mode="nearest", grid_mode=True)

    gaps = np.isnan(evidence)
    if not gaps.any():
        return stretch(evidence), True
    weight = stretch((~gaps).astype(np.float32))
    return stretch(np.nan_to_num(evidence)) / weight.clip(min=0.5), weight >= 0.5


def _span(start: int, length: int, side: int, shrunk_side: int) -> slice:
    first = min(round(start * shrunk_side / side), shrunk_side - 1)
    return slice(first, max(first + 1, round((start + length) * shrunk_side / side)))
