"""A final refit, loaded. Most recipes need torch for that: not for the web process."""

from django.utils.translation import gettext as _

from classifier import storage
from classifier.engine.calibration import Calibrated, read_calibration
from classifier.engine.recipes import load_model
from classifier.engine.training import Model
from classifier.services.training.final_fit import FinalFit
from oralsite.refusal import Refusal


def load_final_fit(fit: FinalFit, project_id: int) -> Model:
    model = load_model(fit.plan, storage.read_weights(fit.weights), storage.folders(project_id).weights)
    initial = (fit.environment or {}).get("initial_weights", {})
    if model.initial_weights not in (None, initial.get("sha256")):
        raise Refusal(
            _("The weights of %(source)s have changed since training. Restore them, or train again.")
            % initial
        )
    model.require_network(initial)
    return Calibrated(model, read_calibration(fit.calibration)) if fit.calibration else model
