"""Forms for patients, cases and images. A field has the name under which the services know its value."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar
from urllib.parse import quote, unquote

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from annotations.models import Case, Image, Patient, Record
from annotations.models.images import IMAGE_FIELDS
from annotations.models.records import PATIENT_FIELDS
from annotations.services.records.editing import Clash
from annotations.services.records.facts import defined_facts
from annotations.services.records.validation import EXTRA, InvalidValues, Values
from annotations.services.records.writing import value_of
from frontend.pages.records.own_fields import form_field
from oralsite.projects.models import Project, Site, User
from oralsite.projects.roles import CURATE
from oralsite.refusal import Refusal


class DecimalCommaField(forms.FloatField):
    """Takes a decimal comma too."""

    widget = forms.TextInput({"inputmode": "decimal"})

    def to_python(self, value: Any) -> Any:
        return super().to_python(str(value or "").strip().replace(",", "."))


def site_field(sites: QuerySet[Site]) -> forms.Field:
    return forms.TypedChoiceField(label=_("Site"), choices=list(sites.values_list("pk", "name")), coerce=int)


class RecordFields(forms.Form):
    """What one record's form and the form for many have in common. The writer checks the limits."""

    model: ClassVar[type[Record]]
    names: ClassVar[tuple[str, ...]]

    def __init__(self, data: QueryDict | None, *, project: Project, user: User) -> None:
        super().__init__(data)
        self.project, self.sites = project, Site.objects.visible_to(user, CURATE).filter(project=project)
        defined = [] if self.model is Image else defined_facts(project)
        self.own = {
            _field_name(EXTRA + fact.name): fact
            for fact in defined
            if fact.of_patient == (self.model is Patient)
        }
        in_use = {name: form_field(fact) for name, fact in self.own.items() if not fact.retired}
        self.fields = {name: self.field_for(name) for name in self.names} | in_use | self.fields

    def field_for(self, name: str) -> forms.Field:
        column: Any = self.model._meta.get_field(name)
        if column.get_internal_type() == "FloatField":
            return DecimalCommaField(label=capfirst(column.verbose_name), required=False)
        return column.formfield()

    def values(self) -> dict[str, Any]:
        extra = {unquote(name): text for name, text in self.cleaned_data.items() if name.startswith(EXTRA)}
        return {name: self.cleaned_data[name] for name in self.names} | extra

    def holder_of(self, name: str) -> str | None:
        """The form's field for a value. An extra field that it does not list was typed by name."""
        typed = ["extra_value"] if name.startswith(EXTRA) else []
        listed = [] if name == EXTRA + self.cleaned_data.get("extra_name", "") else [_field_name(name)]
        return next((one for one in (*listed, *typed) if one in self.fields), None)

    @contextmanager
    def showing_refusals(self, field: str | None = None) -> Iterator[None]:
        """A refused value is shown beside its own field, and any other refusal beside `field`."""
        try:
            yield
        except InvalidValues as invalid:
            for name, problem in invalid.problems.items():
                self.add_error(self.holder_of(name) or field, problem)
        except Refusal as refusal:
            self.add_error(field, str(refusal))


class PatientFields(RecordFields):
    model = Patient
    names: ClassVar[tuple[str, ...]] = ("pseudonym", "site_id", *PATIENT_FIELDS)

    def field_for(self, name: str) -> forms.Field:
        return site_field(self.sites) if name == "site_id" else super().field_for(name)


class CaseFields(RecordFields):
    model = Case
    names: ClassVar[tuple[str, ...]] = (
        *("code", "oral_site", "reference", "reference_source"),
        *("size_mm", "colour", "appearance", "exclusion_reason"),
    )

    extra_name = forms.CharField(label=_("Extra field: name"), required=False)
    extra_value = forms.CharField(label=_("Extra field: value"), required=False)

    def field_for(self, name: str) -> forms.Field:
        if name == "reference":
            choices = [("", "---------"), *((grade, grade) for grade in self.project.scale)]
            return forms.ChoiceField(label=_("Reference diagnosis"), choices=choices, required=False)
        field = super().field_for(name)
        field.help_text = {
            "reference_source": _("Such as biopsy report or panel consensus."),
            "exclusion_reason": _("A case with a reason stays out of new models and studies."),
        }.get(name, "")
        return field

    def clean(self) -> None:
        name, value = self.cleaned_data.get("extra_name"), self.cleaned_data.get("extra_value")
        if name == "" and value:
            self.add_error("extra_name", _("Give the extra field a name."))
        if name and value == "":
            self.add_error("extra_value", _("Give the extra field a value."))

    def values(self) -> dict[str, Any]:
        name = self.cleaned_data["extra_name"]
        return super().values() | ({EXTRA + name: self.cleaned_data["extra_value"]} if name else {})


class ImageFields(RecordFields):
    model = Image
    names: ClassVar[tuple[str, ...]] = IMAGE_FIELDS


class EditForm(RecordFields):
    """Carries the values that it was opened with, so that saving can tell who changed what."""

    seen = forms.JSONField(widget=forms.HiddenInput)

    def open(self, record: Record) -> None:
        names = [*self.names, *(EXTRA + name for name in sorted(getattr(record, "extra", ())))]
        seen = {name: value_of(record, name) for name in names}
        self.initial = {_field_name(name): value for name, value in seen.items()} | {"seen": seen}
        # A posted form has the extra fields that it was shown with, whatever has been added since.
        for name in self.data if self.is_bound else list(self.initial):
            if fact := self.own.get(name):
                self.fields[name] = form_field(fact, seen.get(unquote(name), ""))
                self.initial[name] = fact.written_in(record)  # type: ignore[arg-type]
            elif name.startswith(EXTRA):
                self.fields[name] = forms.CharField(
                    label=unquote(name).removeprefix(EXTRA),
                    required=False,
                    help_text=_("Empty it to remove it."),
                )
        self.order_fields([name for name in self.fields if not name.startswith("extra_")])

    def clean_seen(self) -> Values:
        if not isinstance(self.cleaned_data["seen"], dict):
            raise forms.ValidationError(_("Open the form again."))
        return self.cleaned_data["seen"]

    def values(self) -> dict[str, Any]:
        """A value that the form only showed in another spelling has not been edited."""
        values, seen = super().values(), self.cleaned_data["seen"]
        for field, fact in self.own.items():
            name = unquote(field)
            if name in values and fact.is_same(str(seen.get(name, "")), values[name]):
                del values[name]
        return values

    def show(self, clash: Clash) -> None:
        """Keep what was typed, with the other person's value beside it. Saving again then replaces theirs."""
        posted = self.data.copy()  # type: ignore[attr-defined]
        posted["seen"] = self.fields["seen"].prepare_value({**self.cleaned_data["seen"], **clash.theirs})
        self.data = posted
        self.add_error(None, str(clash))
        for name, value in clash.theirs.items():
            field = _field_name(name) if _field_name(name) in self.fields else "extra_value"
            shown = dict(getattr(self.fields[field], "choices", ())).get(value, value)
            if value in ("", None):
                text = str(_("They cleared it. Save again to replace that with yours."))
            else:
                text = _("They saved “%(value)s”. Save again to replace that with yours.") % {"value": shown}
            self.add_error(field, text)


def _field_name(name: str) -> str:
    return quote(name, safe="")


class PatientForm(EditForm, PatientFields):
    pass


class CaseForm(EditForm, CaseFields):
    pass


class ImageForm(EditForm, ImageFields):
    pass


class MoveForm(forms.Form):
    """The case is typed, since a project can have too many for a menu."""

    pseudonym = forms.CharField(label=_("Patient"))
    code = forms.CharField(label=_("Case"))
    seen = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, *, image: Image, user: User) -> None:
        patient = image.case.patient
        initial = {"site": patient.site_id, "pseudonym": patient.pseudonym, "seen": image.case_id}
        super().__init__(data, initial=initial)
        sites = Site.objects.visible_to(user, CURATE).filter(project=image.project_id)
        self.fields = {"site": site_field(sites), **self.fields}

    def clean(self) -> None:
        if self.errors:
            return
        typed = self.cleaned_data
        patient = Patient.objects.filter(site=typed["site"], pseudonym=typed["pseudonym"]).first()
        if patient is None:
            self.add_error("pseudonym", _("That site has no such patient. Check the spelling, or add them."))
        elif case := patient.cases.filter(code=typed["code"]).first():
            typed["case_id"] = case.pk
        elif codes := ", ".join(patient.cases.order_by("code").values_list("code", flat=True)[:20]):
            message = _("The patient has no such case; add it on their page. Their cases: %(codes)s.")
            self.add_error("code", message % {"codes": codes})
        else:
            self.add_error("code", _("The patient has no case yet. Add one on their page."))


class EraseForm(forms.Form):
    typed = forms.CharField(
        label=_("To confirm, type the pseudonym"), widget=forms.TextInput({"autocomplete": "off"})
    )
