"""Find a backbone's files: in the weights folder, in the hub's cache, or by download."""

import shutil
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from classifier.engine.errors import EngineError
from classifier.plans.backbones import BACKBONES, OWN_FILES, Backbone, backbone_title, without_suffix
from oralsite.translation import gettext as _

WEIGHTS, PICKLE, CONFIG = "model.safetensors", "pytorch_model.bin", "config.json"
PREPROCESSOR = "preprocessor_config.json"


def weights_path(backbone: Backbone, folder: Path | None = None) -> Path:
    """With a folder, only its files will do. Without, the network is the last resort."""
    if folder is None:
        return from_hub(backbone, _offered(backbone))
    name = backbone.name
    for file in (WEIGHTS, PICKLE):
        # A name that ends as a file's does means that very file.
        wanted = not name.endswith(OWN_FILES) or name.endswith(Path(file).suffix)
        if wanted and (path := in_folder(name, folder, file)):
            return path
    if not backbone.hub_id:
        raise EngineError(
            _("The weights of %(network)s are not in the weights folder. Save them as %(path)s.")
            % {
                "network": backbone.title,
                "path": folder / name if name.endswith(OWN_FILES) else folder / name / WEIGHTS,
            }
        )
    message = (
        _(
            "The weights of %(network)s are not in the weights folder. Save the files of "
            "huggingface.co/%(source)s in the folder %(folder)s."
        )
        if backbone.pathology
        else _(
            "The weights of %(network)s are not in the weights folder. Save %(file)s from "
            "huggingface.co/%(source)s as %(folder)s.safetensors."
        )
    )
    raise EngineError(
        message
        % {"network": backbone.title, "file": WEIGHTS, "source": backbone.hub_id, "folder": folder / name}
    )


def at_hand(backbone: Backbone, folder: Path | None) -> bool:
    """Whether its weights can be read without a download."""
    if folder:
        return any(in_folder(backbone.name, folder, file) for file in (WEIGHTS, PICKLE))
    return _downloaded(backbone, _offered(backbone)) is not None


def fetch(backbone: Backbone, folder: Path | None) -> Path:
    """Download what a built-in network needs. A file that the folder already holds is never replaced."""
    if not backbone.architecture:
        _fetch(backbone, [CONFIG], folder)
    return _fetch(backbone, _offered(backbone), folder)


def _fetch(backbone: Backbone, files: Sequence[str], folder: Path | None) -> Path:
    if folder is None:
        return from_hub(backbone, files)
    for file in files:
        if there := in_folder(backbone.name, folder, file):
            return there
    source = from_hub(backbone, files)
    path = folder / f"{backbone.name}{source.suffix}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Renamed into place, so that an interruption leaves no half of a file.
        return shutil.copyfile(source, path.with_name(f"{path.name}.partial")).replace(path)
    except OSError as error:
        raise EngineError(
            _("%(path)s could not be written (%(error)s). Choose a writable folder with room.")
            % {"path": path, "error": error.strerror}
        ) from error


def _offered(backbone: Backbone) -> tuple[str, ...]:
    return (WEIGHTS, PICKLE) if backbone.pathology else (WEIGHTS,)


def in_folder(name: str, folder: Path, file: str) -> Path | None:
    """`NAME.json` stands for `NAME/config.json`, and so on. A built-in network may have its title as NAME."""
    stems = (name, backbone_title(name)) if name in BACKBONES else (without_suffix(name),)
    places = [folder / stem / file for stem in stems]
    if file in (WEIGHTS, PICKLE, CONFIG):
        places = [folder / f"{stem}{Path(file).suffix}" for stem in stems] + places
    return next((path for path in places if path.is_file()), None)


def from_hub(backbone: Backbone, files: Sequence[str]) -> Path:
    """The first of these files that its publisher offers. The hub's client sends the token of HF_TOKEN."""
    return _downloaded(backbone, files) or _download(backbone, files)


def _downloaded(backbone: Backbone, files: Sequence[str]) -> Path | None:
    cached = (try_to_load_from_cache(backbone.hub_id, file) for file in files)
    return next((Path(path) for path in cached if isinstance(path, str)), None)


def _download(backbone: Backbone, files: Sequence[str]) -> Path:
    try:
        return Path(hf_hub_download(backbone.hub_id, files[0]))
    except Exception as error:  # the client's transports raise errors that share no base class
        cause = error.__cause__ or error  # its own message only says that the cache is empty
        status = getattr(getattr(cause, "response", None), "status_code", None)
        if status == HTTPStatus.NOT_FOUND and files[1:]:
            return _download(backbone, files[1:])
        if backbone.gated and status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            message = _(
                "%(network)s can be downloaded only with its publisher's permission. Ask for access at "
                "huggingface.co/%(source)s. Then an administrator sets HF_TOKEN to a token of that account, "
                "and restarts oralsite."
            )
        else:
            message = _(
                "The weights of %(network)s could not be downloaded from %(source)s (%(kind)s: %(cause)s). "
                "Check the connection. Without one, an administrator runs `oralsite download-weights "
                "%(name)s` on another computer, and puts its files in the weights folder."
            )
        facts = {"network": backbone.title, "source": backbone.hub_id, "name": backbone.name}
        raise EngineError(message % (facts | {"kind": type(cause).__name__, "cause": cause})) from error
