"""The form of the share dialog, and forms that never overwrite a newer edit."""

import zlib
from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.utils import timezone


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


class FreshForm(forms.ModelForm):
    """It is refused if what it showed has been changed since, which saving it would undo."""

    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["seen"].initial = str(zlib.crc32(repr(self.initial).encode()))

    def clean(self) -> dict[str, Any] | None:
        if self.cleaned_data.get("seen") not in ("", self.fields["seen"].initial):
            raise forms.ValidationError(
                "Somebody has changed this since you opened it, so nothing was saved."
                " Open the page again to see how it is now."
            )
        return super().clean()

    @property
    def changed_data(self) -> list[str]:
        return [name for name in super().changed_data if name != "seen"]
