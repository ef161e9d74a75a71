from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.utils.translation import gettext_lazy as _

from oralsite.projects.models import User

EMAIL_USE = _("Optional: for reminders, and to reset a forgotten password.")


class NewAccountForm(forms.Form):
    name = forms.CharField(
        label=_("Your name"),
        max_length=150,
        widget=forms.TextInput({"autocomplete": "name", "autofocus": True}),
    )
    username = forms.CharField(
        label=_("Username"),
        max_length=150,
        validators=[UnicodeUsernameValidator()],
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none"}),
        help_text=_("What you will sign in with. An email address will do."),
    )
    email = forms.EmailField(label=_("Email address"), required=False, help_text=EMAIL_USE)
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        validators=[password_validation.validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("At least 10 characters."),
    )

    def clean_username(self) -> Any:
        username = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=username).exists():
            raise forms.ValidationError(_("That username is taken. If it is yours, sign in instead."))
        return username


class DetailsForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["name", "email"]
        help_texts = {"email": EMAIL_USE}


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What it is for"), max_length=80)
    days = forms.IntegerField(label=_("Valid for, in days"), min_value=1, max_value=365, initial=90)
