"""Find a backbone's pretrained weights: in a folder, in the hub's cache, or by download."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from classifier.engine.errors import EngineError
from classifier.plans.backbones import OWN_FILE, Backbone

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
        origin = f" from huggingface.co/{backbone.hub_id}" if backbone.hub_id else ""
        raise EngineError(
            f"The weights of {backbone.title} are not in the weights folder. "
            f"Save {HUB_FILE}{origin} as {path}."
        )
    return path


def _download(backbone: Backbone) -> Path:
    try:
        return Path(hf_hub_download(backbone.hub_id, HUB_FILE))
    except Exception as error:  # the client's transports raise errors that share no base class
        cause = error.__cause__ or error  # its own message only says that the cache is empty
        raise EngineError(
            f"The weights of {backbone.title} could not be downloaded from {backbone.hub_id} "
            f"({type(cause).__name__}: {cause}). Check the connection, or save that model's {HUB_FILE} "
            f"as {backbone.name}.safetensors in a weights folder."
        ) from error
