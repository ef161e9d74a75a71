"""Sheets of predictions for tests."""

from pathlib import Path
from tempfile import TemporaryDirectory

from classifier.services.importing.planning import Options
from classifier.services.importing.saving import import_predictions
from classifier.sheets.reading import Choices


def import_sheet(project, text, *, name="Vendor", source="", actor=None, choices=None, **options):
    with TemporaryDirectory() as folder:
        path = Path(folder, "scores.csv")
        path.write_text(text, encoding="utf-8")
        said = Options(Choices(**choices or {}), **options)
        return import_predictions(
            project=project, path=path, name=name, options=said, source=source, actor=actor
        )


def sheet_of(cases, *cells, header="score"):
    return "\n".join(
        [f"case,{header}", *(f"{case.code},{cell}" for case, cell in zip(cases, cells, strict=False))]
    )
