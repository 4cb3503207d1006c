"""The forms of the account pages."""

from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.utils import timezone

from apps.accounts.models import ApiToken, Invitation


class PlainWords(forms.BaseForm):
    """Shorter wording for Django's own password forms."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.help_text = "At least 8 characters." if name.endswith("password1") else ""
            if name.endswith("password2"):
                field.label = "The same again"


class JoinForm(PlainWords, auth_forms.UserCreationForm):
    pass


class ResetForm(PlainWords, auth_forms.SetPasswordForm):
    pass


class PasswordForm(PlainWords, auth_forms.PasswordChangeForm):
    pass


class InvitationForm(forms.ModelForm):
    class Meta:
        model = Invitation
        fields = ["note", "is_staff"]


class TokenForm(forms.ModelForm):
    class Meta:
        model = ApiToken
        fields = ["name"]


class ShareForm(forms.Form):
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[("", "Never"), (1, "After a day"), (7, "After a week"), (30, "After 30 days")],
        coerce=int,
        required=False,
    )

    def expiry(self) -> datetime | None:
        days = self.cleaned_data["days"]
        return timezone.now() + timedelta(days=days) if days else None
