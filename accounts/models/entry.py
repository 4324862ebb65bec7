"""Ways into an account, and the record of their use."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from accounts.models.people import Person


class Invitation(models.Model):
    """Creates one account. Without an inviter it is a setup link, good only while there is no admin."""

    digest = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(Person, models.CASCADE, null=True)
    note = models.CharField(max_length=100, blank=True)
    is_admin = models.BooleanField(default=False)
    expires_at = models.DateTimeField()


class SignInLink(models.Model):
    owner = models.ForeignKey(Person, models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class SecurityEvent(models.Model):
    """A line of the log that only the account's owner sees."""

    class Kind(models.TextChoices):
        SIGNED_IN = "signed_in", _("Signed in")
        SIGNED_IN_BY_LINK = "signed_in_by_link", _("One-time sign-in link used")
        WRONG_PASSWORD = "wrong_password", _("Wrong password entered")
        WRONG_CODE = "wrong_code", _("Wrong two-factor code entered")
        PASSWORD_CHANGED = "password_changed", _("Password changed")
        PASSWORD_RESET_BY_EMAIL = "password_reset_by_email", _("Password reset by e-mail")
        PASSWORD_RESET_FROM_SHELL = "password_reset_from_shell", _("Password reset from the server's shell")
        EMAIL_CONFIRMED = "email_confirmed", _("E-mail address confirmed")
        TWO_FACTOR_ON = "two_factor_on", _("Two-factor sign-in turned on")
        TWO_FACTOR_OFF = "two_factor_off", _("Two-factor sign-in turned off")
        TWO_FACTOR_OFF_FROM_SHELL = "two_factor_off_from_shell", _("Two-factor sign-in removed from the server's shell")
        RECOVERY_CODES_REPLACED = "recovery_codes_replaced", _("Recovery codes replaced")
        PROVIDER_CONNECTED = "provider_connected", _("Single sign-on connected")
        PROVIDER_DISCONNECTED = "provider_disconnected", _("Single sign-on disconnected")
        LOGIN_ENDED = "login_ended", _("A login was ended")
        TOKEN_CREATED = "token_created", _("API token created")
        TOKEN_REVOKED = "token_revoked", _("API token revoked")
        OPTED_IN = "opted_in", _("Location history turned on")
        OPTED_OUT = "opted_out", _("Location history turned off")
        DISABLED = "disabled", _("Account disabled by an admin")
        ENABLED = "enabled", _("Account enabled by an admin")
        MADE_ADMIN = "made_admin", _("Made an admin")
        NO_LONGER_ADMIN = "no_longer_admin", _("No longer an admin")

    owner = models.ForeignKey(Person, models.CASCADE)
    kind = models.CharField(choices=Kind)
    time = models.DateTimeField(auto_now_add=True)
    address = models.GenericIPAddressField(null=True)  # Null for what an admin or the shell did.
    user_agent = models.CharField(max_length=200, blank=True)
