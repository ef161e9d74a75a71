"""Every architecture of the registry. Where its weights cannot be downloaded, it has random ones."""

import json
from dataclasses import replace

import numpy as np
import pytest
import safetensors.torch
import timm
import torch

from classifier.engine.backbones.cam import grad_cam
from classifier.engine.backbones.catalogue import find_backbone
from classifier.engine.errors import EngineError
from classifier.engine.finetune.model import FineTuned, pretrained_for
from classifier.engine.recipes import load_model, trainer_for
from classifier.engine.training import Examples, Folders, Keep, Task, Watcher
from classifier.plans.backbones import BACKBONES
from classifier.plans.presets import PRESETS
from classifier.plans.recipes import Plan, Recipe, Trains
from tests.classifier.engine.finetune.test_finetune import LABELS, SOURCES, sample
from tests.classifier.engine.networks import PRETRAINED, noise

TASK = Task(np.arange(4), np.array([4, 5]), np.array([10, 11]), seed=1, keep=Keep.FINAL)
BRIEF = {"size": 64, "epochs": 1, "per_class": 2, "batch": 4}
TRAINED = {
    "inception-resnet-v2": set(),
    "inception-v3": set(),
    "resnet101": {"layer3", "layer4"},
    "vgg16": {"features", "pre_logits"},
}

# The foundation models have tests of their own, and DINOv2-base differs from the small one only in width.
GENERAL = [name for name, one in BACKBONES.items() if not one.pathology and name != "dinov2-base"]

# At full width, VGG's first dense layer alone is 400 MB.
NARROWER = {"vgg16": {"mlp_ratio": 1 / 32}}


def save_random(architecture, path, **options):
    torch.manual_seed(0)
    safetensors.torch.save_file(timm.create_model(architecture, **options).state_dict(), path)


def skip_random_starts(monkeypatch):
    """Drawing weights, which the file then replaces, took most of the time of the large networks."""
    create = timm.create_model

    def create_blank(*arguments, **options):
        with monkeypatch.context() as patch:
            for draw in ("normal_", "uniform_"):
                patch.setattr(torch.Tensor, draw, lambda tensor, *_, **__: tensor)
            return create(*arguments, **options)

    monkeypatch.setattr(timm, "create_model", create_blank)


def trained(plan, folders):
    trainer = trainer_for(plan, Examples(SOURCES, LABELS, np.arange(len(LABELS))), folders)
    return next(trainer.train([TASK], Watcher())), trainer.facts


@pytest.mark.slow
@pytest.mark.parametrize("name", GENERAL)
def test_each_architecture_trains_saves_reloads_and_explains(name, tmp_path, monkeypatch):
    backbone, weights = BACKBONES[name], None if name in PRETRAINED else tmp_path
    if weights:
        published = timm.get_pretrained_cfg(backbone.architecture)
        assert (backbone.input_size, backbone.mean, backbone.std) == (
            published.input_size[-1],
            published.mean,
            published.std,
        )
        assert (backbone.hub_id, backbone.licence.lower()) == (published.hf_hub_id, published.license)
        backbone = replace(backbone, options=backbone.options | NARROWER.get(name, {}))
        save_random(backbone.architecture, tmp_path / f"{name}.safetensors", **backbone.options)
        skip_random_starts(monkeypatch)
    if not backbone.from_transformers:
        monkeypatch.setitem(BACKBONES, name, replace(backbone, input_size=backbone.input_size // 2))
    preset = PRESETS[f"photograph-{name}" if weights else "photograph-resnet101"]
    plan = preset.plan.with_options(backbone=name, **BRIEF)
    outcome, facts = trained(plan, Folders(tmp_path, weights))

    model = load_model(plan, outcome.weights, weights)
    explained = list(model.explain([sample(10), sample(11)]))
    assert np.array([one.probabilities for one in explained]) == pytest.approx(outcome.test, abs=1e-5)
    np.testing.assert_allclose(explained[1].evidence, outcome.evidence[1], atol=1e-4)
    assert min(outcome.evidence[1].shape) > 1
    assert np.ptp(outcome.evidence[1]) > 0
    assert facts["initial_weights"]["licence"] == backbone.licence
    if name in TRAINED:
        start = FineTuned.untrained(plan, pretrained_for(plan, weights), seed=TASK.seed).network.state_dict()
        changed = [key for key, one in model.network.state_dict().items() if not torch.equal(one, start[key])]
        assert {key.split(".")[1] for key in changed if key.startswith("trunk")} == TRAINED[name]
        assert {key.split(".")[1] for key in model.network.trained_state() if "trunk" in key} == TRAINED[name]
        assert "head.weight" in changed
        (tmp_path / f"{name}.safetensors").unlink()


def test_cam_is_grad_cam_on_a_resnet(small_resnet):
    plan = Plan(recipe=Recipe.FINETUNE, trains=Trains.HEAD)
    network = FineTuned.untrained(plan, pretrained_for(plan, None)).network.eval()
    features = torch.tensor(np.stack(list(network.pretrained.feature_maps([noise(0), noise(1)]))))
    torch.testing.assert_close(
        grad_cam(network.logits, features) + network.head.bias, network.class_maps(features)
    )


@pytest.mark.parametrize(
    ("architecture", "options"),
    [
        ("test_vit", {"img_size": 64}),
        ("swin_tiny_patch4_window7_224", {"img_size": 64, "depths": [1, 1, 1, 1]}),
    ],
)
def test_a_teams_own_file_brings_its_size_normalisation_and_licence(tmp_path, architecture, options):
    save_random(architecture, tmp_path / "Ours.safetensors", num_classes=0, **options)
    plan = Plan(backbone="Ours.safetensors", size=64)
    with pytest.raises(EngineError, match=r"Ours\.json"):
        trained(plan, Folders(tmp_path, tmp_path))
    facts = {"input_size": [3, 64, 64], "mean": [0.7, 0.5, 0.7], "license": "CC-BY-NC-4.0"}
    config = {"architecture": architecture, "model_args": options, "pretrained_cfg": facts}
    (tmp_path / "Ours.json").write_text(json.dumps(config))

    outcome, recorded = trained(plan, Folders(tmp_path, tmp_path))
    model = load_model(plan, outcome.weights, tmp_path)
    assert model.network.backbone.mean == (0.7, 0.5, 0.7)
    assert recorded["initial_weights"]["licence"] == "CC-BY-NC-4.0"
    assert outcome.evidence[0].shape == ((4, 4) if "vit" in architecture else (2, 2))


def test_any_timm_name_is_found_and_a_wrong_one_is_named():
    found = find_backbone("efficientnet_b2.ra_in1k")
    assert (found.hub_id, found.input_size) == ("timm/efficientnet_b2.ra_in1k", 256)
    for name in ("resnet81", "resnet18.nonsense"):
        with pytest.raises(EngineError, match=f"no pretrained network '{name}'"):
            find_backbone(name)
