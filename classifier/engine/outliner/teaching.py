"""Teach an outliner, and judge it on the persons that each fit never saw."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product
from operator import add
from statistics import fmean
from typing import Any

import shapely

from classifier.engine.devices import describe_device
from classifier.engine.outliner.excerpts import excerpts_of
from classifier.engine.outliner.folds import Folds, Group
from classifier.engine.outliner.frames import Frame
from classifier.engine.outliner.model import Method, method_for
from classifier.engine.outliner.scale import with_scale
from classifier.engine.outliner.tokens import TokenReader
from classifier.engine.outliner.weights import Arrays, pack
from classifier.engine.training import Folders
from classifier.plans.outlining import HeldOut, Lesson, Outlines, Settings, Taught
from oralsite.translation import gettext as _

STUDYING = 0.6  # its share of the time
# In no fold: an earlier round made them, and they would pass on what it learnt of the held-out persons.
OWN_OUTLINES: Group = (-1, 0)


def teach(
    lessons: Sequence[Lesson], settings: Settings, folders: Folders, progress: Callable[[float, str], None]
) -> Taught:
    progress(0, _("Loading the pretrained network"))
    reader = TokenReader.load(folders.weights, folders.cache)
    settings = with_scale(settings, [one.scene for one in lessons])
    settings = replace(settings, backbone_sha256=reader.network.weights_sha256)
    scored = [at for at, one in enumerate(lessons) if one.scored]
    method, folds = method_for(settings, reader), Folds.of([lessons[at].person for at in scored])
    groups = dict(zip(scored, folds.groups, strict=True))
    excerpts = [excerpts_of(one, settings) for one in lessons]

    evidence: dict[Group, Any] = {}
    for index, lesson in enumerate(lessons):
        group = groups.get(index, OWN_OUTLINES)
        words = _("Learning from image %(number)d of %(total)d") % {
            "number": index + 1,
            "total": len(lessons),
        }
        progress(STUDYING * index / len(lessons), words)
        own = method.study(lesson, excerpts[index], len(lessons))
        evidence[group] = evidence[group] + own if group in evidence else own

    def fit(groups: Iterable[Group]) -> Arrays:
        return method.fit(reduce(add, (evidence[one] for one in sorted(set(groups)))))

    stages, done = folds.stages(), 0
    held_out: list[HeldOut | None] = [None] * len(lessons)
    curve: dict[int, list[float | None]] = {size: [None] * len(lessons) for size in stages}
    trials = len(stages) * len(scored)
    # The stage with every lesson comes last, and its outlines are the ones that stay.
    for (size, stage), fold in product(stages.items(), range(folds.count)):
        tried = [at for at in scored if groups[at][0] == fold]
        arrays = fit(folds.teaching(fold, stage))
        for at in tried:
            progress(STUDYING + (1 - STUDYING) * done / trials, _("Trying it on held-out patients"))
            held_out[at] = found = _held_out(method, arrays, lessons[at], excerpts[at], settings)
            known = [one for one in found.dice if one is not None]
            curve[size][at], done = fmean(known) if known else None, done + 1
    environment = {"device": describe_device(reader.network.device)}
    return Taught(pack(fit(evidence)), settings, held_out, list(curve.items()), environment)


def _held_out(
    method: Method, arrays: Arrays, lesson: Lesson, frames: Sequence[Frame], settings: Settings
) -> HeldOut:
    """Dice counts only where the lesson says what is right."""
    parts = [method.outline(arrays, lesson.scene, one, lambda share: None) for one in frames]
    known = shapely.union_all([shapely.box(*one.bounds) for one in frames])
    if not settings.background:
        known &= shapely.union_all(lesson.outlines)
    polygons, dice = [], []
    for label, outline in enumerate(lesson.outlines):
        joined = shapely.union_all([one for part in parts for one in part.polygons[label]])
        polygons.append(tuple(shapely.get_parts(joined)))
        drawn = outline & known
        total = drawn.area + (joined & known).area
        dice.append(min(1, 2 * (drawn & joined).area / total) if total else None)
    return HeldOut(Outlines(tuple(polygons), fmean(one.certainty for one in parts)), tuple(dice))
