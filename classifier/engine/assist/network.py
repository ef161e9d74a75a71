"""Which network the assist uses. Its weights are found as a backbone's are."""

from pathlib import Path

from classifier.engine.errors import EngineError
from classifier.plans.backbones import Backbone
from oralsite.translation import gettext as _

SAM = Backbone(
    name="sam2.1-hiera-tiny",
    title="SAM 2.1 tiny",
    architecture="sam2_hiera_tiny",
    hub_id="facebook/sam2.1-hiera-tiny",
    licence="Apache-2.0",
    input_size=1024,
)


def not_its_weights(path: Path) -> EngineError:
    return EngineError(
        _(
            "%(path)s is damaged, or does not hold the weights of %(network)s. Replace it with "
            "model.safetensors from huggingface.co/%(source)s."
        )
        % {"path": path, "network": SAM.title, "source": SAM.hub_id}
    )
