"""The facts of any backbone: from our registry, from timm's, or from the file beside a team's own weights."""

import json
from pathlib import Path
from typing import Any

import timm

from classifier.engine.errors import EngineError
from classifier.plans.backbones import BACKBONES, OWN_FILE, Backbone, backbone_title
from oralsite.translation import gettext as _
from oralsite.translation import gettext_noop


def find_backbone(name: str, folder: Path | None = None) -> Backbone:
    if name in BACKBONES:
        return BACKBONES[name]
    if name.endswith(OWN_FILE):
        return _own(name, folder)
    try:
        published = timm.get_pretrained_cfg(name, allow_unregistered=False)
    except RuntimeError:
        published = None
    if not published or not published.hf_hub_id:
        raise EngineError(
            _("timm has no pretrained network '%(name)s'. Check the spelling, or choose one of: %(choices)s.")
            % {"name": name, "choices": ", ".join(BACKBONES)}
        )
    return _described(name, name, published.hf_hub_id, published.to_dict(), {})


def _own(name: str, folder: Path | None) -> Backbone:
    if folder is None:
        raise EngineError(_("Set ORALSITE_WEIGHTS to the folder that holds %(name)s.") % {"name": name})
    path = (folder / name).with_suffix(".json")
    try:
        config = json.loads(path.read_bytes())
        architecture = config["architecture"]
        # timm would read a name with a prefix as an address.
        usual = timm.get_pretrained_cfg(architecture, allow_unregistered=False).to_dict()  # type: ignore[union-attr]
        facts = usual | {"license": None} | config.get("pretrained_cfg", {})
        return _described(name, architecture, "", facts, config.get("model_args", {}))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise EngineError(
            _("Save the model's config.json, which names its timm architecture, as %(path)s (%(error)s).")
            % {"path": path, "error": error}
        ) from error


def _described(
    name: str, architecture: str, hub_id: str, facts: dict[str, Any], options: dict[str, Any]
) -> Backbone:
    return Backbone(
        name=name,
        title=backbone_title(name),
        architecture=architecture,
        hub_id=hub_id,
        licence=facts["license"] or gettext_noop("licence not stated"),
        input_size=facts["input_size"][-1],
        mean=tuple(facts["mean"]),
        std=tuple(facts["std"]),
        options=options,
    )
