"""An experiment's final refit, loaded. Most recipes need torch for that: not for the web process."""

from django.utils.translation import gettext as _

from classifier import storage
from classifier.engine.calibration import Calibrated, Calibration
from classifier.engine.recipes import load_model
from classifier.engine.training import Model
from classifier.models import Experiment, Learner
from oralsite.refusal import Refusal


def final_model(experiment: Experiment) -> Model:
    experiment.require_finished()
    fit = experiment.fits.get(learner=Learner.MODEL, fold=None)
    model = load_model(
        experiment.choices, storage.weights_of(fit), storage.folders(experiment.project_id).weights
    )
    initial = (fit.environment or {}).get("initial_weights", {})
    if model.initial_weights not in (None, initial.get("sha256")):
        raise Refusal(
            _("The weights of %(source)s have changed since training. Restore them, or train again.")
            % initial
        )
    return Calibrated(model, Calibration(**fit.calibration)) if fit.calibration else model
