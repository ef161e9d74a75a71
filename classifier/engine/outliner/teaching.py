"""Teach an outliner, and judge it on the persons that each fit never saw."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import shapely

from classifier.engine.devices import describe_device
from classifier.engine.outliner import rasters
from classifier.engine.outliner.head import Samples, fit_head
from classifier.engine.outliner.model import Model
from classifier.engine.outliner.scale import frame_of, with_scale
from classifier.engine.outliner.tokens import TokenReader
from classifier.engine.training import Folders
from classifier.plans.outlining import HeldOut, Lesson, Settings, Taught
from oralsite.translation import gettext as _


def teach(
    lessons: Sequence[Lesson], settings: Settings, folders: Folders, progress: Callable[[float, str], None]
) -> Taught:
    progress(0, _("Loading the pretrained network"))
    reader = TokenReader.load(folders.weights, folders.cache)
    settings = with_scale(settings, [one.scene for one in lessons])
    settings = replace(settings, backbone_sha256=reader.network.weights_sha256)
    samples = [_samples(one, settings, reader) for one in lessons]
    persons = sorted({one.person for one in lessons})
    held_out: list[HeldOut | None] = [None] * len(lessons)
    for fold in range(min(5, len(persons)) if len(persons) > 1 else 0):
        out = persons[fold::5]
        head = fit_head([s for s, one in zip(samples, lessons, strict=True) if one.person not in out])
        for index, one in enumerate(lessons):
            if one.person in out and one.scored:
                found = Model(settings, reader, head).outline(one.scene)
                dice = []
                for drawn, polygons in zip(one.outlines, found.polygons, strict=True):
                    proposed = shapely.union_all(polygons)
                    total = drawn.area + proposed.area
                    dice.append(2 * (drawn & proposed).area / total if total else None)
                held_out[index] = HeldOut(found, tuple(dice))
    known = [[d for d in one.dice if d is not None] if one else [] for one in held_out]
    curve = [(len(lessons), [float(np.mean(one)) if one else None for one in known])]
    weights = Model(settings, reader, fit_head(samples)).to_bytes()
    return Taught(weights, settings, held_out, curve, {"device": describe_device(reader.network.device)})


def _samples(lesson: Lesson, settings: Settings, reader: TokenReader) -> Samples:
    frame = frame_of(lesson.scene, settings).windows()[0].frame
    size = frame.columns, frame.rows
    drawn = [rasters.covered(one, frame, size) for one in lesson.outlines]
    glass = rasters.glass(lesson.scene, frame, size)
    none = glass | (~np.any(drawn, 0) & settings.background)
    shares = np.stack([none, *(one & ~glass for one in drawn)], -1).astype(np.float32)
    tokens = reader.read(lesson.scene, frame)
    return Samples(tokens.reshape(-1, tokens.shape[-1])[::2], shares.reshape(-1, shares.shape[-1])[::2])
