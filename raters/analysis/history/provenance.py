"""Where each model's predictions of a study's units came from. Counts are of the units analysed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from classifier.models import Declaration, ImportedModel, Learnt, Origin, Unit, Validation
from classifier.models.validations import WhyOmitted
from classifier.services.combining.cautions import about_size, assumption
from classifier.services.datasets.declarations import declaration_in_words
from classifier.services.datasets.outliners import never_tested
from classifier.services.datasets.region_origins import RegionOrigins
from classifier.services.predictors.combined import Combined
from classifier.services.predictors.origins import training_of
from classifier.services.predictors.provider import Basis, Provider
from classifier.services.predictors.runnable import Runnable
from oralsite.projects.models import User
from raters.analysis.study import Analysis, once_per_analysis
from raters.models import StudyCase
from raters.stats.codes import DECLINED


@dataclass(frozen=True)
class Declared:
    """A lead's word on whom the model learnt from. `by` is empty for the command line."""

    learnt_from: str
    in_words: str
    by: str
    at: datetime


@dataclass(frozen=True)
class Acceptance:
    site: str
    reason: str
    at: datetime


@dataclass(frozen=True)
class Validated:
    """`learnt_patients` were left out of the whole validation. `unfamiliar` includes accepted sites'."""

    name: str
    at: datetime
    units: int
    sites: dict[str, int]
    declared: Declared | None
    learnt_patients: int
    locked_patients: int
    unfamiliar: int
    called_by_acceptance: int
    unchecked: int
    accepted: list[Acceptance]
    whole_images: bool  # in place of the regions or cutouts that the model learnt from
    by_region: bool  # the worst region speaks for a case
    guided_unblinded: bool
    region_origins: list[str]  # in sentences, of the whole validation
    nothing_found: int  # cases that the paired outliner gave no sample, in the whole validation
    damage: tuple[int, int]  # tiles that could not be read, and their slides, in the whole validation


@dataclass(frozen=True)
class FromSheet:
    """`left_out` counts rows of the whole sheet, by reason."""

    at: datetime
    units: int
    source: str
    declared: Declared
    left_out: dict[str, int]
    locked_patients: int


@dataclass(frozen=True)
class CombinedValidation:
    name: str
    at: datetime
    units: int


@dataclass(frozen=True)
class FromCombination:
    """Most units came from the stored `cohort`. `lacking` counts those that lack a part."""

    cohort: int
    validations: list[CombinedValidation]
    lacking: int
    assumptions: list[str]  # about the parts whose patients oralsite does not know itself
    maybe_seen: bool
    too_small: list[str]  # in a sentence, if it had too few events for its terms


@dataclass(frozen=True)
class Provenance:
    """`predicted` of the `units` have a prediction, withheld or not."""

    name: str
    origin: str
    units: int
    predicted: int
    folds: int
    locked_test: int
    locked_test_at: datetime | None
    validations: list[Validated]
    sheet: FromSheet | None
    taught_outliner: int = 0  # units without a prediction, since an outliner behind it learnt their diagnosis
    combined: FromCombination | None = None

    @property
    def validated(self) -> list[Validated | CombinedValidation]:
        return [*self.validations, *(self.combined.validations if self.combined else ())]

    @property
    def unrecorded(self) -> int:
        validated, imported = (
            sum(one.units for one in self.validated),
            self.sheet.units if self.sheet else 0,
        )
        return self.predicted - self.folds - self.locked_test - validated - imported

    @property
    def declarations(self) -> list[Declared]:
        each = [*(one.declared for one in self.validations), self.sheet and self.sheet.declared]
        return [one for one in each if one]

    @property
    def never_saw(self) -> bool:
        """Whether oralsite itself knows that the model saw none of these patients."""
        return not (self.declarations or self.unrecorded or (self.combined and self.combined.assumptions))

    @property
    def may_have_seen(self) -> bool:
        """Whether nobody even says so."""
        if self.combined and self.combined.maybe_seen:
            return True
        return bool(self.unrecorded) or any(one.learnt_from == Learnt.UNKNOWN for one in self.declarations)

    def scored_before(self, at: datetime) -> int:
        """A model is finished before anything is chosen for it, so its folds and its sheet always count."""
        later = sum(one.units for one in self.validated if one.at >= at)
        return (
            self.predicted
            - later
            - self.locked_test * bool(self.locked_test_at and self.locked_test_at >= at)
        )


@once_per_analysis
def provenance(analysis: Analysis) -> dict[int, Provenance]:
    """By row, of each model that has any prediction here."""
    found = {}
    for row in analysis.panel.models:
        calls = zip(analysis.entries, analysis.panel.calls[row], strict=True)
        if predicted := [entry for entry, call in calls if call >= 0 or call == DECLINED]:
            found[row] = _provenance(analysis, row, predicted)
    return found


def _provenance(analysis: Analysis, row: int, predicted: Sequence[StudyCase]) -> Provenance:
    model = analysis.model_in(row)
    provider = analysis.ratings.in_study[analysis.panel.names[row]].provider
    sources, counts = provider.sources(analysis.study.unit), Counter[Basis]()
    validated: dict[Validation, list[StudyCase]] = defaultdict(list)
    for entry in predicted:
        if source := sources.get(entry.unit_id):
            counts[source.basis] += 1
            if source.validation:
                validated[source.validation].append(entry)
    training = training_of(model) if counts[Basis.LOCKED_TEST] else None
    test = training.evaluations.exclude(results=None).order_by("pk").first() if training else None
    taught = never_tested(model.project, provider.datasets())
    is_imported = model.origin == Origin.IMPORTED
    return Provenance(
        name=analysis.panel.names[row],
        origin=model.origin,
        units=len(analysis.entries),
        predicted=len(predicted),
        folds=counts[Basis.FOLD],
        locked_test=counts[Basis.LOCKED_TEST],
        locked_test_at=test.created_at if test else None,
        validations=_validations(analysis, provider, validated),
        sheet=_sheet(analysis, model.importedmodel, counts[Basis.SHEET]) if is_imported else None,
        taught_outliner=sum(one.case.patient_id in taught for one in analysis.entries) if taught else 0,
        combined=_combination(analysis, provider, predicted) if isinstance(provider, Combined) else None,
    )


def _combination(analysis: Analysis, provider: Combined, predicted: Sequence[StudyCase]) -> FromCombination:
    calls = provider.first_calls(Unit.CASE)
    sources = [(calls[entry.case_id][0], entry.case_id) for entry in predicted]
    lacking = {(one, row.case_id) for one in provider.tested for row in one.rows if None in row.values}
    counts = Counter(cohort.stored for cohort, _case in sources)
    return FromCombination(
        counts.most_common(1)[0][0].pk,
        [
            CombinedValidation(analysis.quoted(one.name), one.finished_at or one.created_at, units)
            for one, units in counts.items()
            if one.is_validation
        ],
        sum(one in lacking for one in sources),
        [assumption(one) for one in provider.combination.parts.exclude(learnt_from="")],
        any(one.maybe_seen for one in counts),
        list(about_size(provider.combination)),
    )


def _validations(
    analysis: Analysis, provider: Provider, entries: dict[Validation, list[StudyCase]]
) -> list[Validated]:
    if not (entries and isinstance(provider, Runnable) and (fit := provider.final_fit())):
        return []
    accepted = provider.predictor.acceptances.in_force(provider.at).select_related("site")
    found = []
    for cohort in (one for one in provider.validated if one.validation in entries):
        validation, by_unit = cohort.validation, cohort.by_unit(analysis.study.unit)
        calls = [by_unit[entry.unit_id] for entry in entries[validation]]
        learnt = validation.omitted.filter(reason__in=[WhyOmitted.LEARNT, WhyOmitted.SHARED_PICTURE])
        sites, released = set(map(cohort.site_id, calls)), cohort.accepted(analysis.study.unit, provider.at)
        found.append(
            Validated(
                name=analysis.quoted(validation.name),
                at=validation.finished_at or validation.created_at,
                units=len(calls),
                sites=dict(Counter(one.site for one in calls).most_common()),
                declared=_declared(analysis, validation, validation.created_by, validation.created_at)
                if validation.learnt_from
                else None,
                learnt_patients=len(cohort.withdrawn.union(learnt.values_list("case__patient", flat=True))),
                locked_patients=validation.locked_patients,
                nothing_found=validation.omitted.filter(reason=WhyOmitted.NOTHING_FOUND).count(),
                damage=validation.dataset.samples.damage(),
                unfamiliar=sum(one.familiar is False for one in calls),
                called_by_acceptance=sum(one.key in released for one in calls),
                unchecked=sum(one.familiar is None for one in calls),
                accepted=[
                    Acceptance(one.site.name, analysis.quoted(one.reason), one.created_at)
                    for one in accepted
                    if one.site_id in sites
                ],
                whole_images=validation.dataset.kind != fit.samples.kind,
                by_region=validation.dataset.graded_regions,
                guided_unblinded=validation.dataset.guided_unblinded,
                region_origins=list(map(analysis.quoted, RegionOrigins.of(validation.dataset).sentences)),
            )
        )
    return found


def _sheet(analysis: Analysis, model: ImportedModel, units: int) -> FromSheet:
    declared = _declared(analysis, model, model.created_by, model.created_at)
    return FromSheet(
        model.created_at,
        units,
        analysis.quoted(model.source),
        declared,
        model.left_out,
        model.locked_patients,
    )


def _declared(analysis: Analysis, row: Declaration, by: User | None, at: datetime) -> Declared:
    return Declared(row.learnt_from, declaration_in_words(row), analysis.quoted(str(by)) if by else "", at)
