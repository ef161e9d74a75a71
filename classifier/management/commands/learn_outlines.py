from argparse import BooleanOptionalAction
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from annotations.models import ImageKind
from annotations.services.regions.labels import label_named
from classifier.metrics import Estimate
from classifier.models import Outliner
from classifier.services.outlining import descriptions
from classifier.services.outlining.proposing import jobs_of
from classifier.services.outlining.results import results_of
from classifier.services.outlining.teaching import (
    Request,
    labels_named,
    outliner_named,
    start_teaching,
    teach_again,
)
from oralsite.jobs.runner import wait_for
from oralsite.management.base import OralsiteCommand, Output, progress_bar
from oralsite.projects.services.projects import project_named
from oralsite.refusal import Refusal

SETTINGS = ("name", "kind", "background", "neutral", "microns")


class Command(OralsiteCommand):
    help = "Teach an outliner from the polygons that exist, and test it on held-out patients."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument("--labels", help="the border runs between the first and the second")
        what.add_argument("--again", metavar="OUTLINER", help="teach this one again, with the corrections")
        parser.add_argument("--name")
        parser.add_argument("--kind", choices=ImageKind.values, help="default: that of most outlined images")
        parser.add_argument(
            "--background",
            action=BooleanOptionalAction,
            help="teach undrawn parts as background (default: on photographs, and with one label)",
        )
        parser.add_argument(
            "--neutral",
            action=BooleanOptionalAction,
            help="the labels say nothing of the diagnosis (default: only tissues such as epithelium)",
        )
        parser.add_argument("--microns", type=float, help="microns per pixel at which it looks at histology")

    def run(self, **options: Any) -> Output:
        project, chosen = project_named(options["project"]), options["labels"] or ""
        settings = {name: options[name] for name in SETTINGS if options[name] is not None}
        if not options["again"]:
            # A label's own name may hold a comma.
            names = [chosen] if label_named(project, chosen) else list(filter(str.strip, chosen.split(",")))
            request = Request(labels_named(project, names), **settings)
            outliner = start_teaching(project=project, request=request, actor=None)
        elif settings:
            raise Refusal(_("Teaching again keeps the settings. To change them, teach a new outliner."))
        else:
            outliner = teach_again(outliner=outliner_named(project, options["again"]), actor=None)
        with progress_bar() as progress:
            assert outliner.job
            wait_for(outliner.job, progress)
            for renewing in jobs_of(outliner).active():
                wait_for(renewing, progress)
        outliner.refresh_from_db()
        return Output(_as_text(outliner), descriptions.outliner_as_json(outliner))


def _as_text(outliner: Outliner) -> str:
    results = results_of(outliner)
    facts = {"number": outliner.pk, "name": outliner, "images": results.images, "patients": results.patients}
    by_label = results.by_label if len(results.by_label) > 1 else []
    return "\n".join(
        [
            _("Outliner %(number)d, “%(name)s”. Images that taught it: %(images)d. Patients: %(patients)d.")
            % facts,
            _("Dice on held-out patients: %(dice)s") % {"dice": _written(results.dice)},
            *(f"  {label}: {_written(dice)}" for label, dice in by_label),
            *(_("Left out: %(why)s: %(count)d") % {"why": why, "count": n} for why, n in outliner.omissions),
            descriptions.background_in_words(outliner),
            descriptions.scale_in_words(outliner),
            descriptions.leak_in_words(outliner),
        ]
    )


def _written(dice: Estimate) -> str:
    if not dice.defined:
        return _(dice.why)
    return _("%(value).2f (95%% CI %(low).2f to %(high).2f, n = %(n)d)") % vars(dice)
