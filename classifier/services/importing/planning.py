"""What a sheet of predictions would add to a project. The preview and the write both read this."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from django.utils.translation import gettext as _

from annotations.models import Case, Image, Region
from classifier.models import ImportedPrediction, Omission, OperatingPoint, Unit
from classifier.plans.recipes import Kind
from classifier.plans.votes import Aggregation
from classifier.services.datasets.declarations import Declared
from classifier.services.datasets.locks import link_numbers, locked_patients
from classifier.services.importing.records import records_of
from classifier.sheets import headers
from classifier.sheets.grade_names import GradeNames
from classifier.sheets.layout import UNUSED, Layout, open_sheet
from classifier.sheets.reading import Choices, Line, read
from oralsite.projects.models import Project
from oralsite.refusal import Refusal

UNITS = {"region": Unit.REGION, "image_number": Unit.IMAGE, "file": Unit.IMAGE}
MOST_DOUBTS_TOLD = 5


@dataclass(frozen=True)
class Options:
    """All that a lead says of a sheet. Locked patients stay out unless they are asked for."""

    choices: Choices = field(default_factory=Choices)
    encoding: str = ""
    declared: Declared = field(default_factory=Declared)
    kind: Kind = Kind.AUTO
    aggregation: Aggregation | None = None
    with_locked: bool = False


def layout_of(project: Project, path: Path, encoding: str) -> Layout:
    """Its roles fill in as it is planned, so that a question can be shown beside them."""
    return Layout(open_sheet(path, encoding), GradeNames(project.scale, project.positive))


class ImportPlan:
    """Every row of the sheet is in `rows`, in `left_out` by its number and name, or among the doubts."""

    def __init__(self, project: Project, layout: Layout, options: Options) -> None:
        self.project, self.layout, self.options = project, layout, options
        self.reading = read(layout, records_of(project), options.choices)
        self.unit = UNITS.get(layout.named_by, Unit.CASE)
        self.left_out = defaultdict(
            list, {Omission(why): rows for why, rows in self.reading.left_out.items()}
        )
        self.rows: list[ImportedPrediction] = []
        self.images: list[Image] = []
        self._cases = {one.pk: one for one in project.cases.select_related("patient")}
        self._learnt, self._locked = options.declared.patient_ids(project), locked_patients(project)
        self._links = link_numbers(project)
        for line in self.reading.lines:
            self._take(line)
        self._ask_if_reference()

    @property
    def aggregation(self) -> Aggregation:
        """Normal mucosa beside a lesion must not outvote it."""
        graded = any(row.label for row in self.rows)
        return self.options.aggregation or (Aggregation.MAX if graded else Aggregation.MEDIAN)

    @property
    def point(self) -> OperatingPoint:
        return OperatingPoint(threshold=self.reading.threshold.value)

    @property
    def combines(self) -> bool:
        """Whether some case has several rows."""
        return len({row.case_id for row in self.rows}) < len(self.rows)

    @property
    def patients(self) -> int:
        return len({row.case.patient_id for row in self.rows})

    @property
    def locked_patients(self) -> int:
        return len({row.case.patient_id for row in self.rows if row.locked})

    @property
    def omissions(self) -> list[tuple[Omission, list[tuple[int, str]]]]:
        return [(why, self.left_out[why]) for why in Omission if self.left_out.get(why)]

    @property
    def notes(self) -> list[str]:
        return [*self.reading.notes, *self._notes()]

    def require_settled(self) -> None:
        doubts = self.reading.doubts
        if len(doubts) > MOST_DOUBTS_TOLD:
            more = _("Rows in doubt in all: %(count)d.") % {"count": len(doubts)}
            doubts = [*doubts[:MOST_DOUBTS_TOLD], more]
        if doubts:
            raise Refusal("\n".join(doubts))
        if not self.rows:
            reasons = "; ".join(f"{why.label}: {len(rows)}" for why, rows in self.omissions)
            raise Refusal(_("Every row would be left out (%(reasons)s).") % {"reasons": reasons})

    def _take(self, line: Line) -> None:
        record = line.record
        case = self._cases[record.case]
        images = [one for one in self._images[case.pk] if record.image in (None, one.pk)]
        if why := self._why_not(case, images):
            self.left_out[why].append((line.row, line.name))
            return
        self.images += images
        probabilities = line.predicted.probabilities
        row = ImportedPrediction(
            case=case,
            image_id=record.image,
            region_id=record.region,
            score=line.predicted.score,
            probabilities=list(probabilities) if probabilities else None,
            reference=case.reference,
            reference_version=case.reference_version,
            label=self._own_grades.get(record.region, "") if record.region else "",
            site_id=case.patient.site_id,
            locked=case.patient_id in self._locked,
            link=self._links.get(case.patient_id),
        )
        self.rows.append(row)

    def _why_not(self, case: Case, images: list[Image]) -> Omission | None:
        reasons = {
            Omission.EXCLUDED: bool(case.exclusion_reason),
            Omission.OTHER_KIND: self.options.kind is not Kind.AUTO and not images,
            Omission.LEARNT: case.patient_id in self._learnt,
            Omission.LOCKED: case.patient_id in self._locked and not self.options.with_locked,
        }
        return next((why for why, applies in reasons.items() if applies), None)

    @cached_property
    def _images(self) -> dict[int, list[Image]]:
        """Of the model's kind, by case."""
        found, kind = defaultdict(list), self.options.kind
        images = self.project.images.only("project", "case", "kind", "magnification", "microns_per_pixel")
        for image in images if kind is Kind.AUTO else images.filter(kind=kind):
            found[image.case_id].append(image)
        return found

    @cached_property
    def _own_grades(self) -> dict[object, str]:
        labelled = Region.objects.filter(image__project=self.project).exclude(label=None)
        return dict(labelled.values_list("pk", "label__grade"))

    def _ask_if_reference(self) -> None:
        """A sheet of records has a column “grade” too, and would make a perfect model."""
        layout, found = self.layout, self.reading.predictions
        column, known = layout.column("grade"), [row for row in self.rows if row.reference]
        is_guess = "grade" not in layout.settled and found.columns == [column]
        if not (known and is_guess and headers.BARE_GRADE.fullmatch(headers.header_words(column))):
            return
        for row in known:
            named = found.grades[row.probabilities.index(1)] if row.probabilities else row.reference
            if named != row.reference or bool(row.score) != (row.reference in self.project.positive):
                return
        text = _(
            "“%(column)s” is the reference diagnosis in every row. Say if it really is the model's grade."
        )
        raise layout.question(text, column, [("grade", column), (UNUSED, column)])

    def _notes(self) -> Iterator[str]:
        named = {line.record.case for line in self.reading.lines}
        absent = sum(not one.exclusion_reason and pk not in named for pk, one in self._cases.items())
        if absent and not self.reading.doubts:
            yield _("Cases of this project that get no prediction from the sheet: %(count)d.") % {
                "count": absent
            }
        if count := len({row.case_id for row in self.rows if not row.reference}):
            yield _("Cases without a reference diagnosis, which count in no figure: %(count)d.") % {
                "count": count
            }
        if self.unit != Unit.CASE and len({image.kind for image in self.images}) > 1:
            yield _(
                "The rows name both histology and photographs, and a case's score mixes them. If the model "
                "is for one kind of image, choose it."
            )
