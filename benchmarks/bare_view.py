"""A whole Django project: one DRF view that does one insert, with no middleware, authentication or checks."""

import environ
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.http import HttpResponse
from django.urls import path

settings.configure(
    ROOT_URLCONF=__name__,
    ALLOWED_HOSTS=["127.0.0.1"],
    DATABASES={"default": environ.Env().db_url("BARE_DATABASE_URL") | {"CONN_MAX_AGE": None}},
    REST_FRAMEWORK={
        "DEFAULT_AUTHENTICATION_CLASSES": [],
        "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
        "UNAUTHENTICATED_USER": None,
    },
)
application = get_wsgi_application()

# DRF reads the settings as it loads.
from rest_framework.decorators import api_view  # noqa: E402
from rest_framework.request import Request  # noqa: E402
from rest_framework.response import Response  # noqa: E402

INSERT = """
    INSERT INTO bare_point (
        time, owner_id, position_hash, device_id, import_id,
        accuracy_m, altitude_m, speed_mps, battery_percent, source, kind, position
    ) VALUES (%s, 1, 0, 1, 0, %s, 0, 0, 0, 0, 0, ST_Point(%s, %s, 4326))
"""


@api_view(["POST"])
def receive(request: Request) -> Response:
    point = request.data["locations"][0]  # type: ignore[call-overload]
    values = [point["properties"]["timestamp"], point["properties"]["horizontal_accuracy"]]
    with connection.cursor() as cursor:
        cursor.execute(INSERT, [*values, *point["geometry"]["coordinates"]])
    return Response({"result": "ok"})


urlpatterns = [path("ingest/overland", receive), path("healthz", lambda request: HttpResponse())]
