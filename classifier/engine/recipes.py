"""The module that carries out each recipe. It is imported on first use, since most load torch."""

from importlib import import_module
from pathlib import Path

from classifier.engine.linear import head
from classifier.engine.training import BaseTrainer, Examples, Folders, Model
from classifier.plans.recipes import Plan, Recipe

MODULES = {
    Recipe.PROBE: "classifier.engine.probe.recipe",
    Recipe.TEXTURE: "classifier.engine.texture.recipe",
    Recipe.MLP: "classifier.engine.mlp.recipe",
    Recipe.FINETUNE: "classifier.engine.finetune.recipe",
    Recipe.SLIDE: "classifier.engine.slide.recipe",
}
# Of a final refit's weights. They stand here, so that a file can be checked without torch.
FORMATS = {
    Recipe.PROBE: head.FORMAT,
    Recipe.TEXTURE: head.FORMAT,
    Recipe.MLP: "mlp/1",
    Recipe.FINETUNE: "finetuned/1",
    Recipe.SLIDE: "slide/1",
}


def trainer_for(plan: Plan, examples: Examples, folders: Folders) -> BaseTrainer:
    return import_module(MODULES[plan.recipe]).Trainer(plan, examples, folders)


def load_model(plan: Plan, weights: bytes, weights_folder: Path | None = None) -> Model:
    return import_module(MODULES[plan.recipe]).load(plan, weights, weights_folder)
