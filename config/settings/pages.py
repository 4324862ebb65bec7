"""Templates and static files."""

from pathlib import Path

from config.settings.environment import BASE_DIR, env

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.csp",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

NODE_MODULES = Path(env.str("SOJOURN_NODE_MODULES", str(BASE_DIR / "node_modules")))

STATICFILES_DIRS = [
    BASE_DIR / "static",
    ("vendor/htmx", NODE_MODULES / "htmx.org/dist"),
    ("vendor/idiomorph", NODE_MODULES / "idiomorph/dist"),
    ("vendor/inter", NODE_MODULES / "@fontsource-variable/inter"),
    ("vendor/protomaps-leaflet", NODE_MODULES / "protomaps-leaflet/dist"),
    ("vendor/supercluster", NODE_MODULES / "supercluster/dist"),
    ("vendor/topojson", NODE_MODULES / "topojson-client/dist"),
]
