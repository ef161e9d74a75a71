"""How a sheet of predictions would be read. It gives no figure, or trying sheets would go uncounted."""

from dataclasses import dataclass, field
from pathlib import Path

from django.utils.translation import gettext as _

from annotations.sheets.encodings import Preview, UnknownEncoding, previews
from annotations.sheets.questions import ColumnQuestion, OpenQuestion
from classifier.models import ImportedModel
from classifier.services.importing.planning import ImportPlan, Options, layout_of
from classifier.services.importing.saving import digest_of
from classifier.sheets.predictions import UnknownWords
from classifier.sheets.thresholds import NeedsThreshold
from oralsite.projects.models import Project
from oralsite.refusal import Refusal


@dataclass
class PredictionsPreview:
    """`examples` and `roles` go by column. `words` are values whose grade the lead must name."""

    examples: dict[str, list[str]] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    encoding: str = ""
    encodings: list[Preview] = field(default_factory=list)
    question: ColumnQuestion | None = None
    words: list[str] = field(default_factory=list)
    needs_threshold: bool = False
    problem: str = ""
    notes: list[str] = field(default_factory=list)
    plan: ImportPlan | None = None


def preview_predictions(*, project: Project, path: Path, options: Options) -> PredictionsPreview:
    found, has_choice = PredictionsPreview(), False
    try:
        layout = layout_of(project, path, options.encoding)
        found.examples = {column: layout.sheet.examples(column) for column in layout.sheet.columns}
        found.roles, found.encoding = layout.roles, layout.sheet.encoding
        found.plan = ImportPlan(project, layout, options)
        found.notes = [*_if_imported_before(project, path), *found.plan.notes]
        found.plan.require_settled()
    except OpenQuestion as asked:
        found.question = asked.question
    except Refusal as refusal:
        found.problem, has_choice = str(refusal), isinstance(refusal, UnknownEncoding)
        found.words = list(refusal.words) if isinstance(refusal, UnknownWords) else []
        found.needs_threshold = isinstance(refusal, NeedsThreshold)
    if has_choice or found.encoding:
        found.encodings = previews(path.read_bytes())
    return found


def _if_imported_before(project: Project, path: Path) -> list[str]:
    earlier = ImportedModel.objects.filter(project=project, sha256=digest_of(path)).last()
    text = _("This sheet was imported before, as “%(name)s”. Each import counts as one more model tried.")
    return [text % {"name": earlier}] if earlier else []
