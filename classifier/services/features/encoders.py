"""Know a plan's encoder by its files, so that features which are all stored need no torch."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from classifier.engine.backbones.weights import CONFIG, PREPROCESSOR, at_hand, in_folder, weights_path
from classifier.engine.slide.blocks import FEATURES_VERSION
from classifier.models import Encoder
from classifier.plans.backbones import BACKBONES, Backbone, Pooling
from classifier.plans.recipes import Plan
from classifier.storage import weights_folder

if TYPE_CHECKING:
    from classifier.engine.backbones.networks import FrozenNetwork

TILES_REMEMBERED = 50_000  # by the measured rate, so that it follows a machine that gets faster or busier


@dataclass(frozen=True)
class Encoding:
    """What a plan asks of its tiles' features."""

    backbone: str
    pooling: str
    views: int
    size: int
    microns: float

    @classmethod
    def of(cls, plan: Plan) -> Self:
        return cls(plan.backbone, plan.pooling, plan.views, plan.size, plan.microns)

    def encoders(self) -> QuerySet[Encoder]:
        """Of any project, the latest first. An earlier one may have had other weights."""
        pooled = Q(own_pooling=True) if self.pooling == Pooling.AUTO else Q(pooling=self.pooling)
        return Encoder.objects.filter(pooled, backbone=self.backbone, views=self.views).order_by("-loaded_at")


def known_encoder(project_id: int, encoding: Encoding) -> Encoder | None:
    """The one that loading would give, if it has been loaded before. It reads the weights' file."""
    encoders = encoding.encoders().filter(project=project_id)
    return next(
        (one for one in encoders if one.stamp and one.stamp == _stamp(one.backbone, one.hub_id)), None
    )


def load_frozen_network(encoding: Encoding) -> "FrozenNetwork":
    from classifier.engine.backbones.frozen_model import frozen_network

    plan = Plan(backbone=encoding.backbone).with_options(pooling=encoding.pooling, views=encoding.views)
    return frozen_network(plan, weights_folder())


def record_encoder(project_id: int, network: "FrozenNetwork") -> Encoder:
    from classifier.engine.devices import describe_device

    backbone, device = network.backbone, describe_device(network.device)[:200]
    # Without the device: workers with and without a GPU share one store.
    built = (_built(backbone), network.weights_sha256, network.pooling, network.views)
    facts = {
        "backbone": backbone.name,
        "pooling": network.pooling,
        "own_pooling": network.pooling is backbone.pooling,
        "views": network.views,
        "width": network.feature_width,
        "hub_id": backbone.hub_id,
        "stamp": _stamp(backbone.name, backbone.hub_id),
        "initial_weights": network.record,
        "device": device,
        "loaded_at": timezone.now(),
    }
    identity: dict[str, Any] = {"project_id": project_id, "fingerprint": _digest(backbone.name, *built)}
    Encoder.objects.filter(**identity).exclude(device=device).update(timed_tiles=0, timed_seconds=0)
    return Encoder.objects.update_or_create(**identity, defaults=facts)[0]


def record_time(encoder: Encoder, tiles: int, seconds: float) -> None:
    kept = TILES_REMEMBERED / (TILES_REMEMBERED + tiles)
    Encoder.objects.filter(pk=encoder.pk, device=encoder.device).update(
        timed_tiles=F("timed_tiles") * kept + tiles, timed_seconds=F("timed_seconds") * kept + seconds
    )


def _stamp(name: str, hub_id: str) -> str:
    """Of all that a network of this name is built from. Empty if its weights are not here."""
    folder, listed = weights_folder(), BACKBONES.get(name)
    backbone = replace(listed or BACKBONES["resnet18"], name=name, hub_id=hub_id)
    if not at_hand(backbone, folder):
        return ""
    configs = [in_folder(name, folder, file) for file in (CONFIG, PREPROCESSOR)] if folder else []
    stated = [path and hashlib.sha256(path.read_bytes()).hexdigest() for path in configs]
    stat = (weights := weights_path(backbone, folder)).stat()
    return _digest(listed and _built(listed), _sha256(weights, stat.st_size, stat.st_ctime_ns), stated)


def _built(backbone: Backbone) -> tuple[Any, ...]:
    one = backbone
    return one.architecture, one.options, one.input_size, one.mean, one.std, one.pooling


@lru_cache
def _sha256(path: Path, size: int, changed_at: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps([FEATURES_VERSION, *facts], sort_keys=True).encode()).hexdigest()
