from typing import Any

from allauth.account import forms as account_forms
from allauth.socialaccount import forms as social_forms
from django import forms
from django.conf import settings


class AsksForEmailOnlyIfUsed(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not settings.SENDS_EMAIL:
            del self.fields["email"]


class SignupForm(AsksForEmailOnlyIfUsed, account_forms.SignupForm):
    pass


class ProviderSignupForm(AsksForEmailOnlyIfUsed, social_forms.SignupForm):
    pass
