"""What pages, commands and progress messages call a search's stages and candidates."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from classifier.plans.recipes import Plan
from classifier.plans.search.design import Candidate
from classifier.plans.search.stages import Stage
from classifier.services.training.experiments import model_title

STAGE_TITLES = {
    Stage.FIRST: gettext_lazy("Phase 1, sample size"),
    Stage.SECOND: gettext_lazy("Phase 2, width and loss"),
    Stage.DEEPER: gettext_lazy("Deepening"),
    Stage.CURVE: gettext_lazy("Fewer training patients"),
    Stage.FINAL: gettext_lazy("Final selection"),
}


def title_of(candidate: Candidate) -> str:
    if candidate.is_colour:
        return _("Colour only")
    return model_title(Plan(**candidate._asdict()) if candidate.is_mlp else Plan(recipe=candidate.recipe))
