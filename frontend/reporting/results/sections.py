"""The dashboard's sections, in order. Their modules load Altair, so commands do not import them."""

from importlib import import_module

from django.template.loader import get_template
from django.utils.translation import gettext_lazy as _

from frontend.reporting.blocks import Block
from frontend.reporting.results.dashboard import Dashboard

SECTIONS = {
    "summary": _("Summary"),
    "accuracy": _("Accuracy"),
    "variability": _("Variability"),
    "comparisons": _("Comparisons"),
    "outcome": _("Outcome"),
}


def load_all() -> None:
    for section in SECTIONS:
        import_module(f"frontend.reporting.results.{section}")
    for name in ("base.html", "results/results.html", "results/_filters.html", "results/_block.html"):
        get_template(name)


def blocks_of(dashboard: Dashboard, section: str) -> list[Block]:
    return list(import_module(f"frontend.reporting.results.{section}").blocks(dashboard))
