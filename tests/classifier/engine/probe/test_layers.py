"""The default probe, which reads four layers of DINOv2-small."""

import numpy as np
import pytest
import torch

from classifier.engine.errors import EngineError
from classifier.engine.recipes import load_model
from classifier.engine.training import Folders
from classifier.plans.backbones import BACKBONES, Pooling
from classifier.plans.presets import PRESETS
from classifier.plans.recipes import Plan, Recipe
from frontend.reporting.plan_words import described
from tests.classifier.engine.backbones.test_backbones import trained
from tests.classifier.engine.finetune.test_finetune import sample
from tests.classifier.engine.networks import extract_features, noise, pretrained
from tests.classifier.engine.probe.test_features import as_published
from tests.classifier.plans.first_release import PLANS
from tests.classifier.small_networks import small_dinov2

DEFAULT = PRESETS["whole-images"].plan
RELEASED = Plan.from_json(PLANS["probe"] | {"backbone": "dinov2-small"})


@torch.inference_mode()
def test_its_features_are_those_of_layers_3_6_9_and_12_in_transformers():
    from transformers import Dinov2Model

    model = Dinov2Model.from_pretrained("facebook/dinov2-small")
    states = model(as_published(noise(0)), output_hidden_states=True).hidden_states
    layers = [model.layernorm(states[number])[0] for number in (3, 6, 9, 12)]
    expected = torch.cat([part for tokens in layers for part in (tokens[0], tokens[1:].mean(0))])
    network = pretrained("dinov2-small").seen_as(DEFAULT.pooling)
    np.testing.assert_allclose(extract_features(network, [noise(0)])[0], expected, atol=1e-3)


@pytest.mark.parametrize("views", [1, 2])
def test_a_heat_map_lies_on_the_evidence_and_averages_to_the_log_odds(views, tmp_path, monkeypatch):
    monkeypatch.setitem(BACKBONES, "dinov2-small", small_dinov2(112))
    plan = DEFAULT.with_options(views=views)
    outcome, _ = trained(plan, Folders(tmp_path))
    (fresh,) = load_model(plan, outcome.weights).explain([sample(11)])

    assert fresh.probabilities == pytest.approx(outcome.test[1], abs=1e-5)
    negative, positive = fresh.probabilities
    for evidence in (fresh.evidence, outcome.evidence[1]):
        assert evidence.mean() == pytest.approx(np.log(positive / negative), abs=1e-4)
        quarters = evidence.reshape(2, 2, 2, 2).mean((1, 3))
        assert quarters.argmax() == 1  # top right
    np.testing.assert_allclose(outcome.evidence[1], fresh.evidence, atol=2e-3)


def test_a_plan_of_the_first_release_still_reads_the_last_layer(tmp_path, small_resnet):
    """In one cache, so that neither may take the other's features."""
    widths = [
        len(load_model(plan, trained(plan, Folders(tmp_path))[0].weights).head.weights)
        for plan in (DEFAULT, RELEASED)
    ]
    assert widths == [3072, 768]


def test_the_record_names_the_features_only_of_a_transformer():
    assert described(DEFAULT)["pooling"].endswith("of four layers")
    assert described(RELEASED)["pooling"].endswith("of the last layer")
    assert "pooling" not in described(Plan.from_json(PLANS["probe"]))


def test_a_copy_of_a_resnet_takes_the_usual_features_of_its_new_network():
    assert Plan.from_json(PLANS["probe"]).with_options(backbone="uni").pooling is Pooling.AUTO


def test_a_network_without_a_class_token_is_refused_for_layers():
    with pytest.raises(EngineError, match="ResNet-18 has no class token"):
        pretrained("resnet18").seen_as(Pooling.LAYERS)


def test_each_recipe_brings_its_usual_network_unless_a_paper_names_one():
    probes = {one.plan.backbone for one in PRESETS.values() if one.plan.recipe is Recipe.PROBE}
    assert probes == {"dinov2-small"}
    assert PRESETS["whole-images"].plan_with(recipe="finetune").backbone == "resnet18"
    assert PRESETS["histology-mlp"].plan_with(recipe="probe").backbone == "dinov2-small"
    assert PRESETS["photograph-vgg16"].plan_with(recipe="probe").backbone == "vgg16"
