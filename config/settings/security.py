"""The addresses of this server, and what every response is protected with."""

import socket
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from django.utils.csp import CSP

from config.settings.environment import env

DEBUG = False

LISTEN_HOST = env.str("SOJOURN_HOST", "") or "127.0.0.1"
LISTEN_PORT = env.int("SOJOURN_PORT", 8000)

_public = urlsplit(env.str("SOJOURN_URL", "").strip().lower().rstrip("/"))
if _public.geturl() and (_public.scheme not in {"http", "https"} or not _public.hostname or any(_public[2:])):
    raise ImproperlyConfigured("SOJOURN_URL must look like https://sojourn.example.org, with no path.")
# Browsers leave the default port out of the origin that they send.
PUBLIC_URL = _public.geturl().removesuffix(":443" if _public.scheme == "https" else ":80")

_reached_at = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(LISTEN_HOST, LISTEN_HOST.strip("[]"))
SITE_URL = PUBLIC_URL or f"http://{f'[{_reached_at}]' if ':' in _reached_at else _reached_at}:{LISTEN_PORT}"

# Django's list cannot say "any IP address", which a home network needs. KnownHostMiddleware checks instead.
ALLOWED_HOSTS = ["*"]
KNOWN_HOSTS = [name for name in (_public.hostname, LISTEN_HOST, socket.gethostname()) if name]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []

if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    ALLAUTH_TRUSTED_PROXY_COUNT = 1
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Entering browsers' preload lists binds a whole domain for years: that is for its owner to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]
    CSRF_TRUSTED_ORIGINS += [f"http://{name}:{LISTEN_PORT}" for name in ("localhost", "127.0.0.1")]

SESSION_COOKIE_NAME = "sojourn_session"  # Cookies ignore ports, and a home server runs other Django apps.
SESSION_COOKIE_AGE = 30 * 24 * 3600
SECURE_REFERRER_POLICY = "strict-origin-when-cross-origin"  # OpenStreetMap's tile servers require an origin.

DATA_UPLOAD_MAX_MEMORY_SIZE = 1_000_000  # Of any body but an upload. Phones have a limit of their own.
STALLED_AFTER_S = env.int("SOJOURN_STALLED_SECONDS", 30)  # Without a byte of a body.
FILE_UPLOAD_HANDLERS = ["config.web.bodies.SmallFormsOnly"]

METRICS_TOKEN = env.str("SOJOURN_METRICS_TOKEN", "")

MIDDLEWARE = [
    "accounts.middleware.MachineRequestMiddleware",
    "accounts.middleware.KnownHostMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "accounts.middleware.FinalSlashMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "accounts.middleware.SignInFirstMiddleware",
    "analysis.corrections.middleware.ReadsSeeCorrectionsMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "accounts.middleware.PrivateByDefaultMiddleware",
]

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "script-src": [CSP.SELF, CSP.NONCE],
    "img-src": [CSP.SELF, "data:", "https://tile.openstreetmap.org"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
}
# Browsers hold a form's redirects to this rule too, and only the provider knows where its sign-in leads.
if not env.str("SOJOURN_OIDC_URL", ""):
    SECURE_CSP["form-action"] = [CSP.SELF]
