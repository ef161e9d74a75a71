"""What one release stored means the same in every later one."""

from dataclasses import dataclass

import pytest

from classifier.plans.errors import PlanError
from classifier.plans.recipes import Plan, Recipe
from classifier.plans.search.design import Candidate, Design
from classifier.plans.settings import setting, settings_of
from tests.classifier.plans.first_release import DESIGN, PLANS, UNUSED

each_plan = pytest.mark.parametrize("stored", PLANS.values(), ids=PLANS)


def of(*recipes):
    return lambda plan: plan.recipe in recipes


@dataclass(frozen=True, kw_only=True)
class LaterPlan(Plan):
    # Added: to all plans, and to one recipe.
    tissue: int = setting(40, "Tissue", 0, 100, before=0)
    decay: float = setting(0.1, "Decay", 0, 1, applies=of("finetune"), unused=0.5, before=0.0)
    # With new defaults.
    realisations: int = setting(9, "Realisations", 1, 1000, applies=of("mlp", "finetune"), unused=1)
    patience: int = setting(3, "Patience", 1, 500, applies=of("finetune"), unused=6)
    # Widened to two recipes, of which one was always grey.
    grey: bool = setting(
        False,
        "Grey",
        applies=of("finetune", "mlp", "probe"),
        unused=False,
        before=lambda stored: stored["recipe"] == "mlp",
    )


@dataclass(frozen=True, kw_only=True)
class LaterDesign(Design):
    third_phase: bool = setting(True, "Third phase", before=False)


def values_of(plan):
    return {name: one.write(getattr(plan, name)) for name, one in settings_of(type(plan)).items()}


def without(stored, *names):
    return {name: value for name, value in stored.items() if name not in names}


@each_plan
def test_a_plan_of_the_first_release_opens_as_it_ran(stored):
    """If a setting now applies to more plans, give it `before`, and expect that value here."""
    ran_with = UNUSED | without(stored, "version")
    found = values_of(Plan.from_json(stored))
    assert {name: found[name] for name in ran_with} == ran_with


def test_grades_of_the_first_release_stay_unordered_and_new_ones_are_ordinal():
    assert not Plan.from_json(PLANS["probe"] | {"grades": True}).is_ordinal
    graded = Plan.from_json(PLANS["probe"]).with_options(grades=True)
    assert Plan.from_json(graded.as_json()).is_ordinal
    assert not graded.with_options(recipe="finetune").is_ordinal


def test_a_design_of_the_first_release_opens_as_it_ran():
    found = Design.from_json(DESIGN).as_json()
    assert found["plan"].items() >= DESIGN["plan"].items()
    assert found.items() >= without(DESIGN, "plan").items()


@pytest.mark.parametrize("recipe", [Recipe.FINETUNE, Recipe.PROBE])
def test_a_design_of_the_first_release_compares_with_the_same_networks(recipe):
    found = values_of(Design.from_json(DESIGN).plan_of(Candidate(recipe, 256)))
    not_stored = (
        "backbone",
        "grades",
        "views",
        "tuned_penalty",
        "trains",
        "augmentation",
        "jitter",
        "patience",
    )
    assert [found[name] for name in not_stored] == [UNUSED[name] for name in not_stored]


@pytest.mark.parametrize(("kind", "first"), [(Plan, set().union(*PLANS.values())), (Design, DESIGN)])
def test_each_setting_added_since_the_first_release_has_its_old_value(kind, first):
    forgotten = [name for name, one in settings_of(kind).items() if name not in first and one.before is None]
    assert not forgotten, "Give `before=`: the value that reproduces what stored plans did without it."


@each_plan
def test_an_added_setting_takes_its_old_value_and_not_its_default(stored):
    plan = LaterPlan.from_json(stored)
    assert (plan.tissue, plan.decay) == (0, 0.0 if stored["recipe"] == "finetune" else 0.5)
    assert plan.as_json()["tissue"] == 0
    assert LaterPlan.from_json(plan.as_json()) == plan


def test_a_new_plan_keeps_the_new_default_through_storage():
    assert LaterPlan.from_json(LaterPlan().as_json()).tissue == 40


def test_an_added_setting_of_a_design_takes_its_old_value():
    assert LaterDesign.from_json(DESIGN).third_phase is False


def test_a_new_default_does_not_reach_a_plan_that_left_the_setting_out():
    assert LaterPlan.from_json(PLANS["probe"]).realisations == 1
    assert LaterPlan().with_options(seed=1).realisations == 1


def test_a_copy_with_another_recipe_takes_todays_defaults_for_that_recipe():
    copy = LaterPlan.from_json(PLANS["probe"]).with_options(recipe="finetune")
    assert (copy.realisations, copy.patience, copy.decay) == (9, 3, 0.1)


def test_the_trainings_of_a_stored_search_take_no_new_default():
    design = Design(plan=LaterPlan.from_json(DESIGN["plan"]))
    resnet = design.plan_of(Candidate(Recipe.FINETUNE, 256))
    assert (resnet.patience, resnet.decay, resnet.tissue) == (6, 0.0, 0)


def test_a_widened_setting_takes_what_each_recipe_did():
    assert [LaterPlan.from_json(PLANS[name]).grey for name in ("mlp", "probe")] == [True, False]
    assert LaterPlan.from_json(PLANS["finetune"] | {"grey": True}).grey is True


def test_a_setting_added_or_widened_without_its_old_value_is_never_guessed():
    @dataclass(frozen=True, kw_only=True)
    class Added(Plan):
        tissue: int = setting(40, "Tissue", 0, 100)

    @dataclass(frozen=True, kw_only=True)
    class Widened(Plan):
        grey: bool = setting(False, "Grey", applies=of("finetune", "mlp"), unused=False)

    for kind, name in ((Added, "tissue"), (Widened, "grey")):
        with pytest.raises(PlanError, match=f"lacks a setting: {name}"):
            kind.from_json(PLANS["mlp"])


def test_a_setting_that_some_plans_leave_out_needs_its_value_there():
    with pytest.raises(TypeError, match="needs an `unused` value"):
        setting(3, "Layers", applies=of("mlp"))


@pytest.mark.parametrize(
    ("kind", "stored", "message"),
    [
        (Plan, LaterPlan(recipe="texture").as_json(), "does not know: tissue. Update oralsite"),
        (Plan, PLANS["probe"] | {"epochs": 3, "grey": True}, "does not know: epochs, grey. Update oralsite"),
        (Plan, PLANS["probe"] | {"version": 2}, "Update oralsite"),
        (Plan, PLANS["probe"] | {"seed": None}, "lacks a setting: seed"),
        (Plan, without(PLANS["probe"], "size"), "lacks a setting: size"),
        (Plan, without(PLANS["mlp"], "layers", "width"), "lacks some settings: layers, width"),
        (Design, LaterDesign().as_json(), "does not know: third_phase. Update oralsite"),
        (Design, DESIGN | {"plan": DESIGN["plan"] | {"tissue": 0}}, "does not know: tissue"),
        (Design, DESIGN | {"version": 2}, "Update oralsite"),
        (Design, without(DESIGN, "epochs"), "lacks a setting: epochs"),
    ],
)
def test_what_a_later_release_stored_or_what_is_damaged_is_refused(kind, stored, message):
    with pytest.raises(PlanError, match=message):
        kind.from_json(stored)
