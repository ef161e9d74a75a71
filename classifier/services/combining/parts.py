"""What can be a part of a combination, and each case's value of it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from annotations.models import FieldKind, Treatment
from annotations.services.fields.catalogue import facts_of, proposed_facts
from annotations.services.records.facts import Fact
from annotations.sheets.text import folded, letters
from classifier.engine.stacking.terms import Coding, Terms, Value
from classifier.models import CombinedCase, Learnt, Origin, Part, Predictor, Unit
from classifier.plans.outputs import Output
from classifier.services.datasets.outliners import never_tested
from classifier.services.predictors.origins import provider_of, training_of
from classifier.services.predictors.provider import Basis
from oralsite.projects.models import Project
from oralsite.refusal import Refusal

MOST_LEVELS = 12
# They are known at the start of follow-up, so a risk may rest on them. A row has an attribute of each name.
AT_THE_START = ("reference", "treatment")


def usable_facts(project: Project) -> list[Fact]:
    """Whether one gives the answer away depends on what is predicted, and is not looked at here."""
    start = [
        Fact(
            "reference", _("Reference diagnosis"), FieldKind.CHOICE, "", _pairs(project.scale), built_in=True
        ),
        Fact(
            "treatment",
            _("Treatment"),
            FieldKind.CHOICE,
            "",
            _pairs(Treatment.values, Treatment.labels),
            built_in=True,
        ),
    ]
    # A sheet's own column of such a name comes first, since it is what its user means.
    facts = {fact.name: fact for fact in (*facts_of(project), *proposed_facts(project))}
    return [*facts.values(), *(fact for fact in start if fact.name not in facts)]


def facts_named(project: Project, names: Iterable[str]) -> list[Fact]:
    """By name or by label, so that “Ki-67” finds “ki67”."""
    facts, found = usable_facts(project), {}
    for name in names:
        if letters(name) in ("referencesource", letters(_("source of the reference"))):
            raise Refusal(
                _("The source of the reference follows from the diagnosis, so a model cannot use it.")
            )
        exact = [one for one in facts if one.name == name]
        alike = exact or [one for one in facts if letters(name) in (letters(one.name), letters(one.label))]
        if len(alike) != 1:
            raise Refusal(
                _("“%(name)s” does not name one field of this project. Choose from: %(names)s.")
                % {"name": name, "names": ", ".join(one.name for one in facts)}
            )
        found[alike[0].name] = alike[0]
    return list(found.values())


def fact_of(part: Part, current: Sequence[Fact]) -> Fact | None:
    """As the project defines it now, unless its type or its unit has changed since."""
    now = next((one for one in current if one.name == part.field), None)
    then = Fact.from_json(part.definition) if part.definition else None
    return then if then and (now is None or (now.kind, now.unit) != (then.kind, then.unit)) else now


def field_value(fact: Fact, row: CombinedCase) -> Value:
    """A number, or the key of a level."""
    if fact.built_in and fact.name in AT_THE_START:
        return folded(getattr(row, fact.name)) or None
    value = fact.value_of(row.case)
    if value is None or isinstance(value, float):
        return value
    return folded(fact.text(value))


def field_part(fact: Fact, values: Collection[Value]) -> Part:
    """Its levels are those that occur, which takes no look at the answers."""
    counts = Counter(values)
    present, named = set(counts) - {None}, {"name": fact.label, "most": MOST_LEVELS}
    if fact.kind == FieldKind.DATE:
        raise Refusal(_("“%(name)s” is a date, which a model cannot use. Give it as a number.") % named)
    if not present:
        raise Refusal(_("“%(name)s” is blank in all these cases, so it can tell nothing.") % named)
    if len(present) < 2:
        said = _(
            "“%(name)s” is the same in all cases that have it, so it can tell nothing. Fill in its other "
            "values."
        )
        raise Refusal(said % named)
    levels = []
    if fact.kind != FieldKind.NUMBER:
        if len(present) > MOST_LEVELS:
            raise Refusal(
                _("“%(name)s” has more than %(most)d different values. Make it a number, or fewer choices.")
                % named
            )
        known = fact.groups[::-1] if fact.kind == FieldKind.YES_NO else fact.groups
        labels = {folded(key): label for key, label in known} or {
            one: one for one in sorted(map(str, present))
        }
        levels = [[key, label] for key, label in labels.items() if key in present]
        if not fact.built_in and fact.kind != FieldKind.YES_NO and list(labels) == sorted(labels):
            # An alphabetical order means nothing, so the commonest level is the base.
            levels.insert(0, levels.pop(max(range(len(levels)), key=lambda at: counts[levels[at][0]])))
    definition = None if fact.built_in else fact.as_json()
    return Part(field=fact.name, definition=definition, label=fact.label, unit=fact.unit, levels=levels)


@dataclass
class ModelScores:
    """What a model can give some cases. Sets and keys are ids of cases, but `learnt` holds patients."""

    fixed: dict[int, float]  # from a validation, a locked test or a sheet
    withheld: set[int]  # unfamiliar to it
    learnt: frozenset[int]  # cannot be held out of it
    refitted: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, model: Predictor, cases: Collection[int] = ()) -> "ModelScores":
        """It is refitted if it learnt from any of the `cases`."""
        provider, experiment = provider_of(model), training_of(model)
        sources, withheld, seen = provider.sources(Unit.CASE), provider.unfamiliar(Unit.CASE), provider.seen()
        fixed = {
            case: score
            for case, score in provider.scores(Unit.CASE).items()
            if sources[case].basis is not Basis.FOLD and case not in withheld
        }
        # A search's finalist has no folds: all its patients chose its design, and no refit undoes that.
        if experiment and experiment.split.fold_count:
            own = experiment.dataset.samples.filter(locked=False).values_list("case", flat=True)
            if refitted := set(own).intersection(cases):
                return cls(
                    fixed, withheld, never_tested(model.project, [experiment.dataset]), refitted - withheld
                )
        return cls(fixed, withheld, seen.patients if seen else frozenset())

    def covers(self, case: int) -> bool:
        return case in self.fixed or case in self.refitted


def model_part(model: Predictor, scores: ModelScores) -> Part:
    is_probability = provider_of(model).output is Output.PROBABILITY
    return Part(
        model=model,
        label=model.name,
        is_probability=is_probability,
        refitted=bool(scores.refitted),
        learnt_from=declared_of(model),
    )


def declared_of(model: Predictor) -> str:
    """What a lead said of the patients that it learnt from. Empty where oralsite knows them itself."""
    if provider_of(model).seen() is None:
        return Learnt.UNKNOWN
    if model.origin == Origin.IMPORTED:
        return model.importedmodel.learnt_from
    said = set(model.validations.values_list("learnt_from", flat=True))
    return next((one for one in (Learnt.SOME, Learnt.NONE) if one in said), "")


def terms_of(parts: Iterable[Part]) -> Terms:
    return Terms([Coding([key for key, _label in one.levels], one.is_probability) for one in parts])


def _pairs(keys: Sequence[str], labels: Sequence[object] = ()) -> tuple[tuple[str, str], ...]:
    return tuple(zip(keys, map(str, labels or keys), strict=True))
