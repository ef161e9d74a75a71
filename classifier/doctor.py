import json
import subprocess
import sys

from django.utils.translation import gettext as _

from classifier.engine.assist.network import SAM
from classifier.engine.backbones.weights import at_hand
from classifier.plans.backbones import BACKBONES
from classifier.plans.presets import DEFAULT_NETWORKS
from classifier.storage import weights_folder
from oralsite.doctor import CheckFailed
from oralsite.jobs.workers import gpu_name

PROBE = "from classifier.engine.devices import try_out; try_out()"


def training() -> str:
    """In a process of its own, as a job would find it."""
    found = subprocess.run(
        [sys.executable, "-c", PROBE], capture_output=True, text=True, timeout=120, check=False
    )
    if found.returncode:
        error = found.stderr.strip().rpartition("\n")[2] or found.returncode
        raise CheckFailed(_("PyTorch does not load: %(error)s") % {"error": error})
    tried = json.loads(found.stdout.splitlines()[-1])
    if "fault" in tried:
        raise CheckFailed(tried["fault"])
    if gpu_name() and tried["device"].startswith("CPU"):
        raise CheckFailed(
            _("There is a GPU, but PyTorch cannot use it."),
            _("Install the PyTorch build for this host's CUDA driver."),
        )
    return str(tried["device"])


def weights() -> str:
    """Nothing is downloaded. A host that only serves pages needs none, so a lack is a warning."""
    folder, needed = weights_folder(), [BACKBONES[name] for name in DEFAULT_NETWORKS]
    missing = {"networks": ", ".join(one.title for one in needed if not at_hand(one, folder))}
    if not missing["networks"]:
        return _("At hand: %(networks)s.") % {"networks": ", ".join(one.title for one in needed)}
    if folder:
        raise CheckFailed(
            _("The default model needs weights that are not in ORALSITE_WEIGHTS: %(networks)s.") % missing,
            _(
                "Run `oralsite download-weights --to FOLDER` on a computer with internet access, and copy "
                "its files into %(folder)s."
            )
            % {"folder": folder},
            serious=False,
        )
    raise CheckFailed(
        _("The first training will need huggingface.co, to download: %(networks)s.") % missing,
        _("Run `oralsite download-weights`. Without internet access, set ORALSITE_WEIGHTS."),
        serious=False,
    )


def assist() -> str:
    """Only the host that takes the queue "files" needs its weights, and it works without them."""
    folder, facts = weights_folder(), {"network": SAM.title, "name": SAM.name}
    if at_hand(SAM, folder):
        return _("At hand: %(networks)s.") % {"networks": SAM.title}
    if folder:
        raise CheckFailed(
            _("The outline assist goes by colour alone, since %(network)s is not in ORALSITE_WEIGHTS.")
            % facts,
            _(
                "Run `oralsite download-weights --to FOLDER %(name)s` on a computer with internet access, "
                "and copy its file into %(folder)s."
            )
            % (facts | {"folder": folder}),
            serious=False,
        )
    raise CheckFailed(
        _("The first use of the outline assist will need huggingface.co, to download %(network)s.") % facts,
        _("Run `oralsite download-weights`. Without internet access, set ORALSITE_WEIGHTS."),
        serious=False,
    )
