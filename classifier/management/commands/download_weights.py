from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from classifier.engine.assist.network import SAM
from classifier.engine.backbones.weights import fetch
from classifier.plans.backbones import BACKBONES, backbone_name
from classifier.plans.presets import DEFAULT_NETWORKS
from classifier.storage import weights_folder
from oralsite.management.base import OralsiteCommand, Output
from oralsite.refusal import Refusal

DEFAULTS = (*DEFAULT_NETWORKS, SAM.name)


class Command(OralsiteCommand):
    help = "Download pretrained networks, for this computer or for one without internet access."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "networks",
            nargs="*",
            metavar="NETWORK",
            help=f"{', '.join([*BACKBONES, SAM.name])}; by default, {', '.join(DEFAULTS)}",
        )
        parser.add_argument(
            "--to", type=Path, metavar="FOLDER", help="by default ORALSITE_WEIGHTS, if that is set"
        )

    def run(self, **options: Any) -> Output:
        known = {**BACKBONES, SAM.name: SAM}
        names = [backbone_name(one) for one in options["networks"] or DEFAULTS]
        if unknown := next((name for name in names if name not in known), None):
            raise Refusal(
                _("'%(name)s' is not a built-in network. Choose from: %(choices)s.")
                % {"name": unknown, "choices": ", ".join(known)}
            )
        folder = options["to"] or weights_folder()
        files = {name: str(fetch(known[name], folder)) for name in names}
        lines = [f"{known[name].title} ({_(known[name].licence)}): {files[name]}" for name in files]
        return Output("\n".join(lines), {"files": files})
