"""The secret key, the public address, and what every response is protected with."""

from django.utils.csp import CSP

from config.settings.environment import env

DEBUG = False
SECRET_KEY = env.str("SOJOURN_SECRET_KEY", "")

LISTEN_HOST = env.str("SOJOURN_HOST", "127.0.0.1")
LISTEN_PORT = env.int("SOJOURN_PORT", 8000)
PUBLIC_URL = env.str("SOJOURN_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "script-src": [CSP.SELF, CSP.NONCE],
    "img-src": [CSP.SELF, "data:", "https://tile.openstreetmap.org"],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
}
