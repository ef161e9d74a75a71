"""The form for reads that were made elsewhere. The report repeats what it is told, and no more."""

from functools import partial
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from frontend.pages.sheet_choices import NOT_USED, SheetChoices
from oralsite.projects.models import User
from raters.models import Aid, Medium, Study
from raters.services.reading.imported_reads import import_uploaded_reads
from raters.services.reading.sheet_preview import preview_sheet
from raters.sheets.choices import ONE_CASE, ONE_RATER, UNUSED
from raters.stats import AIDED, UNAIDED

NOT_RECORDED = _("Not recorded")
# What a study takes from a sheet.
ROLES = {
    "case": _("Case"),
    "rater": _("Name of the rater"),
    "rating": _("Rating"),
    ONE_RATER: _("One rater's ratings"),
    ONE_CASE: _("Ratings of one case"),
    "unit": _("Image or region"),
    "patient": _("Patient"),
    "site": _("Site (centre)"),
    "round": _("Round"),
    "condition": _("Condition"),
    "repeat": _("Repeat"),
    "confidence": _("Confidence"),
    "comment": _("Comment"),
    UNUSED: NOT_USED,
}


def _yes_or_no(label: Any, help_text: Any = "") -> forms.TypedChoiceField:
    return forms.TypedChoiceField(
        label=label,
        help_text=help_text,
        choices=[("", NOT_RECORDED), ("yes", _("Yes")), ("no", _("No"))],
        coerce="yes".__eq__,
        empty_value=None,
        required=False,
    )


def _day(label: Any) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))


class ImportReads(forms.Form):
    title, button = _("Import reads made elsewhere"), _("Import")
    lead = _("If one row is faulty, nothing is imported. What you leave open is reported as not recorded.")

    sheet = forms.FileField(
        label=_("Sheet"),
        widget=forms.FileInput({"accept": ".csv,.tsv,.xlsx"}),
        help_text=_(
            "CSV or xlsx, with a row for each read, for each case, or for each rater. Optional columns: "
            "round, condition, confidence, comment."
        ),
    )
    new_raters = forms.BooleanField(
        label=_("Add the sheet's raters who are not yet in the study"), required=False
    )
    condition = forms.ChoiceField(
        label=_("Rows of the aided round that have no condition"),
        required=False,
        choices=[
            ("", _("Ask me if there are any")),
            (AIDED, _("Aided: read with the model's help")),
            (UNAIDED, _("Unaided: read without help")),
        ],
    )
    despite_design = forms.BooleanField(
        label=_("These reads really depart from the design: import them as they are"), required=False
    )
    source = forms.CharField(
        label=_("Where and how they were made"),
        max_length=120,
        help_text=_("Such as “on glass, at the hospital”. Name no patient: the report quotes it."),
    )
    medium = forms.ChoiceField(
        label=_("What the raters looked at"), choices=[("", NOT_RECORDED), *Medium.choices], required=False
    )
    blinded = _yes_or_no(_("Were the raters blind to the reference diagnosis?"))
    independent = _yes_or_no(_("Did each rater read without knowing the others' answers?"))
    read_from, read_until = _day(_("First day of reading")), _day(_("Last day of reading"))
    washout_days = forms.IntegerField(
        label=_("Washout in days"),
        required=False,
        min_value=0,
        max_value=3650,
        help_text=_("The fewest days since a rater read the same case in an earlier round."),
    )
    answers_seen = _yes_or_no(
        _("Has anyone who designs or amends this study seen these answers?"),
        _(
            "Unless you answer no, they count as seen. The comparison then stays primary only if the reading "
            "began after the day on which it was fixed, and nothing is amended from then on."
        ),
    )

    def __init__(self, request: HttpRequest, study: Study) -> None:
        super().__init__(request.POST or None, request.FILES or None)
        self.study, sheet = study, request.FILES.get("sheet")
        self.choices = None
        if sheet:
            read = partial(preview_sheet, study=study, sheet=sheet)
            self.choices = SheetChoices(sheet, request.POST, ROLES, read)
        if study.aid == Aid.NONE:
            del self.fields["condition"]
        if not study.rounds.filter(number__gt=1).exists():
            del self.fields["washout_days"]
        if not self.data.get("despite_design"):
            self.fields["despite_design"].widget = forms.HiddenInput()

    def add_error(self, field: str | None, error: Any) -> None:
        """The confirmation appears once there is something to confirm. No browser keeps the chosen file."""
        self.fields["sheet"].label = _("Sheet (choose it again)")
        if field == "despite_design":
            self.fields[field].widget = forms.CheckboxInput()
        super().add_error(field, error)

    def apply(self, actor: User) -> str:
        chosen: dict[str, Any] = (
            {"columns": self.choices.columns, "encoding": self.choices.encoding} if self.choices else {}
        )
        done = import_uploaded_reads(study=self.study, actor=actor, **self.cleaned_data, **chosen)
        text = _("Reads imported: %(added)d. Already there: %(already_there)d.") % vars(done)
        return " ".join([text, *done.notes])
