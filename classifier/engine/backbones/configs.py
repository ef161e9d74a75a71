"""What the config.json beside some weights says of their network, in timm's form or in transformers'."""

import inspect
from dataclasses import replace
from typing import Any

import timm

from classifier.engine.backbones import transformers_layout
from classifier.engine.backbones.building import outline
from classifier.engine.errors import EngineError
from classifier.plans.backbones import BACKBONES, Backbone, backbone_title
from oralsite.translation import gettext as _
from oralsite.translation import gettext_noop

NO_LICENCE = gettext_noop("licence not stated")
OF_THE_HEAD = ("num_classes", "num_features")


def configured(name: str, config: dict[str, Any]) -> Backbone:
    """A foundation model's published config leaves arguments to its model card, so ours fill its gaps."""
    known = _recognised(name, config)
    read = _from_timm if "architecture" in config else _from_transformers
    found = read(name, config, known)
    if name in BACKBONES:
        # A config may only repeat its architecture's normalisation, where the card gives the one to use.
        return replace(found, mean=BACKBONES[name].mean, std=BACKBONES[name].std)
    # A team's own file keeps its own name, whatever it was recognised as.
    return replace(found, name=name, title=backbone_title(name), hub_id="")


def described(name: str, architecture: str, facts: dict[str, Any], options: dict[str, Any]) -> Backbone:
    """From a `pretrained_cfg` of timm."""
    return Backbone(
        name=name,
        title=backbone_title(name),
        architecture=architecture,
        hub_id="",
        licence=facts["license"] or NO_LICENCE,
        input_size=facts["input_size"][-1],
        mean=tuple(facts["mean"]),
        std=tuple(facts["std"]),
        options=options,
    )


def as_first_read(name: str, config: dict[str, Any]) -> Backbone:
    """The first release read only `model_args` and `pretrained_cfg`."""
    facts = _usual_facts(name, config["architecture"]) | config.get("pretrained_cfg", {})
    return described(name, config["architecture"], facts, config.get("model_args", {}))


def _recognised(name: str, config: dict[str, Any]) -> Backbone | None:
    tag, stem = config.get("pretrained_cfg", {}).get("tag"), backbone_title(name).lower()
    alike = [
        b for b in BACKBONES.values() if b.pathology and b.architecture == config.get("architecture", "")
    ]
    tagged = next((one for one in alike if tag and one.tag == tag), None)
    named = next((one for one in alike if one.name == stem), None)
    if name in BACKBONES and (not named or tagged not in (None, named)):
        raise EngineError(
            _("The config.json beside the weights of %(network)s is another network's. Fetch both again.")
            % {"network": backbone_title(name)}
        )
    return tagged or named


def _from_timm(name: str, config: dict[str, Any], known: Backbone | None) -> Backbone:
    architecture = config["architecture"]
    usual = _usual_facts(name, architecture)
    start = known or described(name, architecture, usual, {})
    # An older config has no `pretrained_cfg`, and states the same at the top.
    facts = config.get("pretrained_cfg", config)
    taken = inspect.signature(type(outline(replace(start, options={})))).parameters.keys() - OF_THE_HEAD
    at_top = {key: value for key, value in config.items() if key in taken and key not in usual}
    options = start.options | at_top | config.get("model_args", {})
    stated = facts.get("input_size") or options.get("img_size") or start.input_size
    size = stated if isinstance(stated, int) else stated[-1]
    if "img_size" in taken and "img_size" not in at_top | config.get("model_args", {}):
        options["img_size"] = size
    return replace(
        start,
        licence=facts.get("license") or start.licence,
        input_size=size,
        mean=tuple(facts.get("mean", start.mean)),
        std=tuple(facts.get("std", start.std)),
        options=options,
    )


def _from_transformers(name: str, config: dict[str, Any], known: Backbone | None) -> Backbone:
    options = transformers_layout.timm_options(backbone_title(name), config)
    if not known:
        if not {"image_mean", "image_std"} <= config.keys():
            raise EngineError(
                _(
                    "Nothing says how to normalise images for %(network)s. Save its preprocessor_config.json "
                    "beside its config.json, or add its image_mean and image_std to the config."
                )
                % {"network": backbone_title(name)}
            )
        facts = {"license": None, "input_size": [0], "mean": config["image_mean"], "std": config["image_std"]}
        known = described(name, "", facts, {})
    return replace(
        known,
        architecture=transformers_layout.ARCHITECTURE,
        input_size=options["img_size"],
        options=options,
        from_transformers=True,
    )


def _usual_facts(name: str, architecture: str) -> dict[str, Any]:
    # Checked first, since timm would read a name with a prefix as an address.
    if not timm.is_model(architecture):
        raise EngineError(
            _("%(network)s is not supported: timm has no architecture '%(architecture)s'.")
            % {"network": backbone_title(name), "architecture": architecture}
        )
    usual = timm.get_pretrained_cfg(architecture) or timm.models.PretrainedCfg()
    return usual.to_dict() | {"license": None}
