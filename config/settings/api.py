"""The API, and limits on what comes in."""

from config.settings.environment import env

MAX_UPLOAD_BYTES = env.int("SOJOURN_MAX_UPLOAD_GB", 20) * 10**9
# Of each account. Ten years of a point each second are 316 million.
QUOTA_POINTS = env.int("SOJOURN_QUOTA_POINTS", 500_000_000)
QUOTA_FILE_BYTES = env.int("SOJOURN_QUOTA_FILES_MB", max(50 * 1024, 2 * MAX_UPLOAD_BYTES // 2**20)) * 2**20
TRAFFIC_FLUSH_S = 2  # How long a process gathers traffic counts before it stores them.

API_CALLS_PER_MINUTE = env.int("SOJOURN_API_CALLS_PER_MINUTE", 6000)

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "accounts.authentication.ApiTokenAuthentication",
        "accounts.authentication.BrowserAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["config.api.reading.AccountRate"],
    "DEFAULT_PARSER_CLASSES": [
        "config.api.reading.JsonParser",
        "config.api.reading.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "config.api.reading.LenientNegotiation",
    "EXCEPTION_HANDLER": "config.api.replies.as_object",
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Sojourn",
    "DESCRIPTION": "Your location history. Send a token from Settings as `Authorization: Bearer TOKEN`.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "config.api.replies.add_errors",
        "config.api.replies.describe_clock_times",
    ],
}
