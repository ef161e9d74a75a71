import json

import numpy as np
import pytest
import safetensors.torch
import torch

from classifier.engine.backbones.building import outline
from classifier.engine.backbones.catalogue import find_backbone
from classifier.engine.backbones.networks import load_network
from classifier.engine.errors import EngineError
from classifier.engine.recipes import load_model
from classifier.engine.training import Folders
from classifier.plans.backbones import BACKBONES, Pooling
from classifier.plans.errors import PlanError
from classifier.plans.recipes import Plan
from tests.classifier.engine.backbones.published import (
    COMMON,
    IMAGENET,
    OF_TIMM,
    SHRUNK,
    UNI2,
    VIRCHOW,
    publish,
    shrink_registry,
    write_config,
)
from tests.classifier.engine.backbones.test_backbones import trained
from tests.classifier.engine.finetune.test_finetune import sample
from tests.classifier.engine.networks import extract_features, noise

PATHOLOGY = [name for name, one in BACKBONES.items() if one.pathology]
MILLIONS = {
    "dinov2-base": 85.7,  # with its positions resized to 224 px
    "uni": 303.4,
    "uni2-h": 681.4,
    "virchow": 631.2,
    "virchow2": 631.2,
    "h-optimus-0": 1134.8,
    "h-optimus-1": 1134.8,
    "prov-gigapath": 1135.0,
}
FACTS = {"input_size": [3, 224, 224], "mean": IMAGENET[0], "std": IMAGENET[1]}
UNI = {
    "architecture": "vit_large_patch16_224",
    "num_features": 96,
    "global_pool": "token",
    **COMMON,
    **SHRUNK,
}


def loaded(name, folder, pooling=Pooling.AUTO):
    return load_network(find_backbone(name, folder), weights_folder=folder).seen_as(pooling)


def assert_gives(network, published):
    np.testing.assert_allclose(extract_features(network, [noise(0)])[0], published(noise(0)), atol=2e-5)


@pytest.mark.parametrize("name", MILLIONS)
def test_each_has_its_published_number_of_parameters(name):
    count = sum(one.numel() for one in outline(BACKBONES[name]).parameters())
    assert round(count / 1e6, 1) == MILLIONS[name]


@pytest.mark.parametrize("name", PATHOLOGY)
def test_each_gives_its_published_features_and_a_map_that_averages_to_the_score(name, tmp_path, monkeypatch):
    shrink_registry(monkeypatch, name)
    published = publish(name, tmp_path / BACKBONES[name].title)
    plan = Plan(backbone=BACKBONES[name].title, size=64)
    outcome, facts = trained(plan, Folders(tmp_path / "cache", tmp_path))
    model = load_model(plan, outcome.weights, tmp_path)
    model.require_network(facts["initial_weights"])

    assert_gives(model.network, published)
    assert facts["initial_weights"]["source"] == BACKBONES[name].hub_id
    (explained,) = model.explain([sample(11)])
    assert explained.evidence.shape in ((14, 14), (16, 16))
    assert np.ptp(explained.evidence) > 0.1
    negative, positive = explained.probabilities
    for evidence in (explained.evidence, outcome.evidence[1]):
        assert evidence.mean() == pytest.approx(np.log(positive / negative), abs=1e-3)


@pytest.mark.parametrize("name", ["virchow2", "phikon"])
def test_one_can_be_fine_tuned(name, tmp_path, monkeypatch):
    shrink_registry(monkeypatch, name)
    publish(name, tmp_path / name)
    plan = Plan(recipe="finetune", backbone=name, trains="late", augmentation="none", size=64, epochs=1)
    outcome, _ = trained(plan, Folders(tmp_path / "cache", tmp_path))
    assert load_model(plan, outcome.weights, tmp_path).probabilities(
        [sample(10), sample(11)]
    ) == pytest.approx(outcome.test, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "tag", "arguments"),
    [
        ("uni", "uni_mass100k", COMMON | SHRUNK),
        ("uni2-h", "uni2-h", SHRUNK),
        ("virchow2", "virchow_v2", {"model_args": COMMON | VIRCHOW | SHRUNK | {"reg_tokens": 4}}),
    ],
)
def test_a_published_config_is_known_under_any_name(name, tag, arguments, tmp_path):
    published = publish(name, tmp_path / "Ours")
    facts = FACTS | {"tag": tag}
    write_config(
        tmp_path / "Ours/config.json", architecture=OF_TIMM[name][0], pretrained_cfg=facts, **arguments
    )
    for given in ("Ours", "Ours.safetensors"):
        network = loaded(given, tmp_path)
        assert_gives(network, published)
        assert (network.record["source"], network.record["licence"]) == (given, BACKBONES[name].licence)


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("uni", UNI | {"pretrained_cfg": FACTS}),
        ("uni", UNI | FACTS),
        (
            "uni2-h",
            {"model_args": COMMON | UNI2 | SHRUNK, "mlp_layer": "SwiGLUPacked", "act_layer": "silu", **FACTS},
        ),
        ("h-optimus-0", SHRUNK | {"pretrained_cfg": FACTS}),
    ],
)
def test_the_arguments_at_the_top_of_any_timm_config_are_used(name, config, tmp_path, monkeypatch):
    monkeypatch.setattr("tests.classifier.engine.backbones.published.COLOURS", {})
    published = publish(name, tmp_path / "Ours")
    write_config(tmp_path / "Ours.json", **config | {"architecture": OF_TIMM[name][0], "note": "from 2024"})
    assert_gives(loaded("Ours", tmp_path, Pooling.CLASS), published)


def test_a_built_in_name_keeps_the_normalisation_of_its_card(tmp_path):
    published = publish("h-optimus-0", tmp_path / "h-optimus-0")
    config = {"architecture": OF_TIMM["h-optimus-0"][0], "pretrained_cfg": FACTS, **SHRUNK}
    write_config(tmp_path / "h-optimus-0/config.json", **config)
    assert_gives(loaded("h-optimus-0", tmp_path), published)


def test_a_transformers_config_needs_its_normalisation(tmp_path):
    published = publish("midnight", tmp_path / "Ours")
    with pytest.raises(EngineError, match=r"normalise images for Ours.*preprocessor_config\.json"):
        loaded("Ours", tmp_path)
    write_config(tmp_path / "Ours/preprocessor_config.json", image_mean=[0.5] * 3, image_std=[0.5] * 3)
    assert_gives(loaded("Ours", tmp_path), published)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"init_values": None}, r"no place for: blocks\.0\.ls1\.gamma"),
        ({"depth": 1}, r"no place for: blocks\.1\."),
        ({"depth": 3}, r"Missing weights: blocks\.2\."),
        ({"mlp_ratio": 2}, r"another size: blocks\.0\.mlp\.fc1"),
        (
            {"architecture": "conch_ViT-B-16"},
            "Ours is not supported: timm has no architecture 'conch_ViT-B-16'",
        ),
        ({"architecture": "hf-hub:someone/something"}, "timm has no architecture"),
        ({"model_args": {"rotary": True}}, "Ours is not supported.*rotary"),
        ({"mlp_layer": "os.system"}, "Ours is not supported.*system"),
    ],
)
def test_a_config_that_does_not_fit_is_refused_with_its_cause(change, cause, tmp_path):
    publish("uni", tmp_path / "Ours")
    write_config(tmp_path / "Ours.json", **UNI | change)
    with pytest.raises(EngineError, match=cause):
        loaded("Ours", tmp_path)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ('{"model_type": "swin"}', "Ours is not supported: its config has model_type 'swin'"),
        ('{"model_type": "vit", "hidden_act": "relu"}', "hidden_act 'relu'"),
        ('{"name": "Ours"}', "is not a config.json of timm or of transformers"),
        ("<html>", "is not a config.json"),
    ],
)
def test_another_kind_of_config_is_refused_by_name(config, cause, tmp_path):
    (tmp_path / "Ours.json").write_text(config)
    with pytest.raises(EngineError, match=cause):
        find_backbone("Ours.safetensors", tmp_path)


def test_the_files_of_one_foundation_model_do_not_pass_for_another(tmp_path):
    publish("virchow2", tmp_path / "virchow")
    config = {"architecture": "vit_huge_patch14_224", "model_args": SHRUNK}
    write_config(tmp_path / "virchow/config.json", **config, pretrained_cfg={"tag": "virchow_v2"})
    with pytest.raises(EngineError, match="Virchow is another network's"):
        loaded("virchow", tmp_path)


def test_a_network_that_needs_its_own_code_is_refused_before_anything_is_queued():
    with pytest.raises(PlanError, match=r"CONCH is not supported.*uni, uni2-h"):
        Plan(backbone="CONCH")


def test_a_head_that_came_with_the_weights_is_left_out(tmp_path):
    published = publish("uni", tmp_path / "Ours")
    path = tmp_path / "Ours/model.safetensors"
    head = {"head.weight": torch.ones(9, 96), "head.bias": torch.ones(9), "head_dist.bias": torch.ones(9)}
    safetensors.torch.save_file(safetensors.torch.load(path.read_bytes()) | head, path)
    write_config(tmp_path / "Ours.json", **UNI | FACTS | {"num_classes": 9})
    assert_gives(loaded("Ours", tmp_path, Pooling.CLASS), published)


@pytest.mark.parametrize(
    ("at_top", "was_wrong"),
    [({}, False), ({"drop_path_rate": 0.1}, False), ({"init_values": 1.0}, True), ({"num_heads": 8}, True)],
)
def test_a_model_of_the_first_release_is_used_only_if_its_network_was_loaded_rightly(
    at_top, was_wrong, tmp_path
):
    publish("uni", tmp_path / "Ours")
    arguments = {key: value for key, value in (COMMON | SHRUNK).items() if key not in at_top}
    config = {
        "architecture": UNI["architecture"],
        "pretrained_cfg": FACTS | {"tag": ""},
        "model_args": arguments,
    }
    write_config(tmp_path / "Ours.json", **config, **at_top)
    network = loaded("Ours.safetensors", tmp_path)
    first_release = {key: network.record[key] for key in ("source", "licence", "sha256")}
    if was_wrong:
        with pytest.raises(EngineError, match="ignored part of the config of Ours"):
            network.require_as_recorded(first_release)
    else:
        network.require_as_recorded(first_release)
    network.require_as_recorded(network.record)


def test_a_config_that_was_edited_after_training_is_noticed(tmp_path):
    publish("uni", tmp_path / "Ours")
    write_config(tmp_path / "Ours.json", **UNI)
    recorded = json.loads(json.dumps(loaded("Ours", tmp_path).record))
    write_config(tmp_path / "Ours.json", **UNI | FACTS)
    with pytest.raises(EngineError, match="config of Ours has changed since training"):
        loaded("Ours", tmp_path).require_as_recorded(recorded)
