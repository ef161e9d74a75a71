"""The facts of any backbone: from our registry, from timm's, or from the config beside its weights."""

import json
from dataclasses import replace
from pathlib import Path

import timm

from classifier.engine.backbones.building import same_network
from classifier.engine.backbones.configs import as_first_read, configured, described
from classifier.engine.backbones.weights import CONFIG, PREPROCESSOR, from_hub, in_folder
from classifier.engine.errors import EngineError
from classifier.plans.backbones import BACKBONES, OWN_FILES, Backbone, backbone_title, without_suffix
from oralsite.translation import gettext as _


def find_backbone(name: str, folder: Path | None = None) -> Backbone:
    config = folder and in_folder(name, folder, CONFIG)
    if known := BACKBONES.get(name):
        if known.pathology and (config or not known.architecture):
            return _read(name, config if folder else from_hub(known, [CONFIG]), folder)
        return known
    if name.endswith(OWN_FILES):
        return _read(name, config, folder)
    try:
        published = timm.get_pretrained_cfg(name, allow_unregistered=False)
    except RuntimeError:
        published = None
    if published and published.hf_hub_id:
        return replace(described(name, name, published.to_dict(), {}), hub_id=published.hf_hub_id)
    if config:
        return _read(name, config, folder)
    raise EngineError(
        _(
            "timm has no pretrained network '%(name)s', and no weights folder holds its config.json. "
            "Check the spelling, or choose one of: %(choices)s."
        )
        % {"name": name, "choices": ", ".join(BACKBONES)}
    )


def built_as_at_first(backbone: Backbone, folder: Path | None) -> bool:
    """Whether the first release, which ignored part of a config, built the same network from it."""
    config = folder and not backbone.hub_id and in_folder(backbone.name, folder, CONFIG)
    if not config:
        return True
    return not backbone.from_transformers and same_network(
        backbone, as_first_read(backbone.name, json.loads(config.read_bytes()))
    )


def _read(name: str, config: Path | None, folder: Path | None) -> Backbone:
    if config is None:
        if folder is None:
            raise EngineError(_("Set ORALSITE_WEIGHTS to the folder that holds %(name)s.") % {"name": name})
        raise EngineError(
            _("The config.json of %(network)s is not in the weights folder. Save it as %(path)s.")
            % {"network": backbone_title(name), "path": folder / f"{without_suffix(name)}.json"}
        )
    preprocessor = folder and in_folder(name, folder, PREPROCESSOR)
    try:
        stated = json.loads(preprocessor.read_bytes()) if preprocessor else {}
        colours = {key: stated[key] for key in ("image_mean", "image_std") if key in stated}
        return configured(name, colours | json.loads(config.read_bytes()))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RuntimeError) as error:
        raise EngineError(
            _("%(path)s is not a config.json of timm or of transformers (%(error)s). Fetch it again.")
            % {"path": config, "error": repr(error)}
        ) from error
