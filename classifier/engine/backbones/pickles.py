"""The one pickle that oralsite opens: pretrained weights that are published in no other form."""

from pathlib import Path

import torch
from filelock import FileLock
from huggingface_hub import cached_assets_path
from safetensors import SafetensorError
from safetensors.torch import save_file

from classifier.engine.errors import EngineError
from oralsite.translation import gettext as _


def as_safetensors(path: Path, sha256: str) -> Path:
    """Converted once, and kept beside the hub's downloads, since the weights folder may be read-only."""
    try:
        converted = cached_assets_path("oralsite", "converted") / f"{sha256}.safetensors"
        with FileLock(converted.with_suffix(".lock")):
            if not converted.is_file():
                # Renamed into place, so that a killed worker leaves no half of a file.
                partial = converted.with_suffix(".partial")
                save_file(_tensors(path), partial)
                partial.replace(converted)
    except (OSError, SafetensorError) as error:
        raise EngineError(
            _("%(path)s could not be converted (%(error)s). Set HF_HOME to a writable folder with room.")
            % {"path": path, "error": error}
        ) from error
    return converted


def _tensors(path: Path) -> dict[str, torch.Tensor]:
    try:
        # With `weights_only`, a file that asks for any code to be run is refused.
        stored = torch.load(path, map_location="cpu", weights_only=True)
        # Copied one at a time, since safetensors takes no tensors that share memory.
        return {key: stored.pop(key).clone(memory_format=torch.contiguous_format) for key in list(stored)}
    except Exception as error:  # unpickling a damaged file can raise nearly anything
        raise EngineError(
            _("%(path)s is damaged, or holds more than plain weights. Fetch it again from its publisher.")
            % {"path": path}
        ) from error
