"""Score new image files with a model. It loads torch: not for the web process."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from django.utils.translation import gettext as _

from annotations.imaging.sources import group_files, opened
from annotations.services.records.finding_copies import KnownPictures
from annotations.services.records.validation import usable_header
from classifier.models import Predictor, Sample
from classifier.models.runs import CAUTIONS, verdict_in_words
from classifier.plans.domain import NOTHING_PROPOSED, Caution
from classifier.services.evaluation.looks import record_files_look
from classifier.services.inference.predict import Scorer, Subject
from classifier.services.inference.runs import locked_for
from classifier.services.inference.sampling_words import sampling_in_words
from classifier.services.predictors.origins import provider_of
from oralsite.progress import Progress, one_by_one
from oralsite.projects.models import Site
from oralsite.refusal import Refusal


@dataclass(frozen=True)
class ScoredFile:
    file: str
    score: float
    call: str | None  # None for an unfamiliar image
    positive: bool | None
    probabilities: dict[str, float] | None  # by grade
    familiar: bool | None  # None where it cannot be checked
    distance: float | None
    nearest: list[str]  # the training images that are most like an unfamiliar one
    samples: int
    warnings: list[str]


@dataclass(frozen=True)
class RefusedFile:
    file: str
    reason: str


@dataclass
class InferenceReport:
    predictions: list[ScoredFile] = field(default_factory=list)
    refused: list[RefusedFile] = field(default_factory=list)


@dataclass(frozen=True)
class FileFacts:
    """A file tells its scale at most."""

    microns_per_pixel: float | None
    magnification: float | None
    kind: str = ""


class FileScorer:
    def __init__(self, predictor: Predictor, progress: Progress, site: Site | None = None) -> None:
        """`site` is where the files come from. It counts if a lead has accepted it."""
        self.scorer = Scorer(predictor, predictor.operating_point(), predictor, progress)
        self.sampling = sampling_in_words(predictor, predictor)
        self.plan, self.point, self.site = self.scorer.plan, self.scorer.point, site
        self.unchecked = self.scorer.checker.unchecked
        seen = provider_of(predictor).seen()
        unseen = locked_for(predictor) - (seen.patients if seen else frozenset())
        self.predictor = predictor
        self.locked = KnownPictures(predictor.project.images.filter(case__patient__in=unseen))

    def score_files(self, files: Mapping[str, Path], progress: Progress) -> InferenceReport:
        report = InferenceReport()
        images = group_files(files)
        for (name, parts), within in one_by_one(images.items(), progress, _("File %(number)d of %(total)d")):
            try:
                report.predictions.append(self._score(name, {part: files[part] for part in parts}, within))
            except Refusal as refusal:
                report.refused.append(RefusedFile(name, str(refusal)))
        return report

    def _score(self, name: str, files: Mapping[str, Path], progress: Callable[[float], None]) -> ScoredFile:
        with opened(files) as prepared:
            header = usable_header(asdict(prepared.facts))
            facts = FileFacts(header["microns_per_pixel"], header["magnification"])
            found = self.scorer.whole(
                Subject(prepared.picture, facts, self.site.pk if self.site else None), progress
            )
            if found.score is not None and (locked := self.locked.copied_in(prepared.picture)):
                record_files_look(self.predictor, {image.case.patient_id for image in locked}, None)
        if why := [one for one in found.cautions if one in NOTHING_PROPOSED]:
            raise Refusal(str(CAUTIONS[why[0]]))
        if found.score is None:
            raise Refusal(
                _("Its %(width)d × %(height)d pixels hold no tile of %(size)d px with tissue in it.")
                % (vars(found.box) | {"size": self.plan.size})
            )
        warnings = [str(CAUTIONS[one]) for one in found.cautions if one is not Caution.UNDRAWN]
        verdict, grades = found.verdict, found.probabilities
        if remark := verdict_in_words(verdict):
            warnings.insert(0, remark)
        nearest = Sample.objects.select_related("image").in_bulk(verdict.nearest)
        return ScoredFile(
            file=name,
            score=found.score,
            call=found.call,
            positive=found.positive,
            probabilities=dict(zip(self.predictor.grades, grades, strict=True)) if grades else None,
            familiar=verdict.familiar,
            distance=verdict.distance,
            nearest=[nearest[pk].image.name for pk in verdict.nearest],
            samples=found.samples,
            warnings=warnings,
        )
