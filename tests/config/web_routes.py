"""The real routes, and some whose timing a test controls. Only the web server of test_gate.py loads them."""

import threading
from itertools import repeat

from django.db import connection
from django.http import JsonResponse, StreamingHttpResponse
from django.urls import path
from rest_framework.decorators import api_view

from config.urls import *  # noqa: F403
from config.urls import urlpatterns

released = threading.Event()
counts = {"held": 0, "downloads": 0}


@api_view()
def hold(request):
    counts["held"] += 1
    return JsonResponse({"released": released.wait(60)})


@api_view(["GET", "POST"])
def state(request):
    if request.method == "POST":
        released.set()
    connection.ensure_connection()
    return JsonResponse(counts | {"database_pid": connection.connection.info.backend_pid})


@api_view()
def download(request):
    def chunks():
        counts["downloads"] += 1
        try:
            yield from repeat(b"x" * 2**16, int(request.GET["chunks"]))
            assert "fails" not in request.GET
        finally:
            counts["downloads"] -= 1

    return StreamingHttpResponse(chunks())


urlpatterns = [path("hold", hold), path("state", state), path("download", download), *urlpatterns]
