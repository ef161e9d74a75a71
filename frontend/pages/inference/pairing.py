"""Choose the outliner that a model is paired with."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from classifier.models import Predictor
from classifier.services.predictors.pairing import fitting_outliners


class PairingForm(forms.Form):
    def __init__(self, data: Any, predictor: Predictor) -> None:
        super().__init__(data, initial={"outliner": predictor.outliner_id})
        self.fitting = [one.pk for one in fitting_outliners(predictor)]
        self.fields["outliner"] = forms.ModelChoiceField(
            predictor.project.outliners.filter(pk__in=self.fitting),
            label=_("Outliner"),
            required=False,
            empty_label=_("None: take the whole image"),
            help_text=_("It applies to new runs and validations, and is downloaded with the model."),
        )
