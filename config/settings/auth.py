"""Who may join, how people sign in, and the mail that serves their accounts."""

from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

from config.settings.environment import env
from config.settings.security import PUBLIC_URL

AUTH_USER_MODEL = "accounts.Person"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "/"

SIGNUP = env.str("SOJOURN_SIGNUP", "") or "invite"
if SIGNUP not in {"invite", "oidc", "open"}:
    raise ImproperlyConfigured("SOJOURN_SIGNUP must be invite, oidc or open.")

_smtp = urlsplit(env.str("SOJOURN_EMAIL_URL", ""))
SENDS_EMAIL = bool(_smtp.geturl())
if SENDS_EMAIL:
    if _smtp.scheme not in {"smtp", "smtp+tls", "smtp+ssl"} or not _smtp.hostname:
        raise ImproperlyConfigured("SOJOURN_EMAIL_URL must look like smtp+tls://user:password@mail.example.org:587.")
    if not PUBLIC_URL:
        raise ImproperlyConfigured("SOJOURN_EMAIL_URL needs SOJOURN_URL, the address that links in mail lead to.")
    DEFAULT_FROM_EMAIL = env.str("SOJOURN_EMAIL_FROM", "") or f"Sojourn <sojourn@{urlsplit(PUBLIC_URL).hostname}>"
_smtp_options = {
    "host": _smtp.hostname,
    "port": _smtp.port,
    "username": unquote(_smtp.username or ""),
    "password": unquote(_smtp.password or ""),
    "use_tls": _smtp.scheme == "smtp+tls",
    "use_ssl": _smtp.scheme == "smtp+ssl",
    "timeout": 10,
}
MAILERS = {"default": {"OPTIONS": _smtp_options}}
SILENT_AFTER_HOURS = env.int("SOJOURN_SILENT_HOURS", 24)

ACCOUNT_ADAPTER = "accounts.adapters.AccountAdapter"
ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*", "password2*"]
ACCOUNT_FORMS = {"signup": "accounts.adapters.SignupForm", "reset_password": "accounts.adapters.ResetPasswordForm"}
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_REAUTHENTICATION_METHODS = {"password", "mfa", *(["code"] if SENDS_EMAIL else [])}
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_EMAIL_VERIFICATION = "optional" if SENDS_EMAIL else "none"
ACCOUNT_EMAIL_NOTIFICATIONS = SENDS_EMAIL
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Sojourn] "
PASSWORD_RESET_TIMEOUT = 2 * 3600

MFA_TOTP_ISSUER = "Sojourn"
MFA_TOTP_TOLERANCE = 1  # A home server's clock drifts.
MFA_ALLOW_UNVERIFIED_EMAIL = True  # An address reserves nothing here until it is confirmed.

SOCIALACCOUNT_ADAPTER = "accounts.adapters.SocialAccountAdapter"
SOCIALACCOUNT_FORMS = {"signup": "accounts.adapters.ProviderSignupForm"}
SOCIALACCOUNT_AUTO_SIGNUP = False
if _oidc_url := env.str("SOJOURN_OIDC_URL", ""):
    _oidc_app = {
        "provider_id": "sso",
        "name": env.str("SOJOURN_OIDC_NAME", "") or "single sign-on",
        "client_id": env.str("SOJOURN_OIDC_CLIENT_ID"),
        "secret": env.str("SOJOURN_OIDC_CLIENT_SECRET"),
        "settings": {"server_url": _oidc_url.rstrip("/"), "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_oidc_app]}}
