"""Find a backbone's pretrained weights: in a folder, in the hub's cache, or by download."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from classifier.engine.errors import EngineError
from classifier.plans.backbones import OWN_FILE, Backbone
from oralsite.translation import gettext as _

HUB_FILE = "model.safetensors"  # never the pickle beside it, which could run code


def weights_path(backbone: Backbone, folder: Path | None = None) -> Path:
    """With a folder, only `FOLDER/NAME.safetensors` will do. Without, the network is the last resort."""
    if folder is not None:
        return _from_folder(backbone, folder)
    cached = try_to_load_from_cache(backbone.hub_id, HUB_FILE)
    return Path(cached) if isinstance(cached, str) else _download(backbone)


def _from_folder(backbone: Backbone, folder: Path) -> Path:
    path = folder / f"{backbone.name.removesuffix(OWN_FILE)}{OWN_FILE}"
    if not path.is_file():
        message = (
            _(
                "The weights of %(network)s are not in the weights folder. Save %(file)s from "
                "huggingface.co/%(source)s as %(path)s."
            )
            if backbone.hub_id
            else _("The weights of %(network)s are not in the weights folder. Save %(file)s as %(path)s.")
        )
        raise EngineError(
            message % {"network": backbone.title, "file": HUB_FILE, "source": backbone.hub_id, "path": path}
        )
    return path


def _download(backbone: Backbone) -> Path:
    try:
        return Path(hf_hub_download(backbone.hub_id, HUB_FILE))
    except Exception as error:  # the client's transports raise errors that share no base class
        cause = error.__cause__ or error  # its own message only says that the cache is empty
        raise EngineError(
            _(
                "The weights of %(network)s could not be downloaded from %(source)s (%(kind)s: "
                "%(cause)s). Check the connection, or save that model's %(file)s as "
                "%(name)s.safetensors in a weights folder."
            )
            % {
                "network": backbone.title,
                "source": backbone.hub_id,
                "kind": type(cause).__name__,
                "cause": cause,
                "file": HUB_FILE,
                "name": backbone.name,
            }
        ) from error
