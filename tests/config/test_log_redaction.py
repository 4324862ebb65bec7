import logging
import traceback

import pytest
from celery import shared_task
from django.db import DataError, connection, transaction
from django.test import Client
from django.urls import include, path

from config.log_redaction import RedactingFormatter

TOKEN = "9f2c51e07ab34d66c0de9f2c51e07ab34d66c0de"
LATITUDE = 48.137154
logger = logging.getLogger("any.library")


def failing_view(request, token, x):
    raise ValueError(f"no point at {LATITUDE} for {token}")


urlpatterns = [path("ingest/phone/<token>/<int:x>", failing_view), path("", include("config.urls"))]


@shared_task
def failing_task(latitude):
    raise ValueError(f"nothing at {latitude}")


@pytest.fixture
def log(caplog):
    caplog.handler.setFormatter(RedactingFormatter())
    return caplog


def test_a_failed_request_is_named_by_its_route_alone(log, settings):
    settings.ROOT_URLCONF = __name__

    Client(raise_request_exception=False).get(f"/ingest/phone/{TOKEN}/17433?lat={LATITUDE}")

    assert "GET /ingest/phone/<token>/<int:x> 500\nValueError\n" in log.text
    assert "in failing_view" in log.text
    assert not any(secret in log.text for secret in (TOKEN, "17433", "48.1"))


def test_a_failed_task_keeps_its_name_and_loses_its_arguments(log):
    failing_task.apply([LATITUDE], throw=False)

    assert f"Task {failing_task.name}" in log.text
    assert "ValueError" in log.text
    assert "48.1" not in log.text


def test_a_database_error_gives_its_code_and_not_the_row(log, db):
    with pytest.raises(DataError) as failure, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT %s::int", [f"POINT(11.57 {LATITUDE})"])

    logger.error("Could not write", exc_info=failure.value)

    assert "Caused by psycopg.errors.InvalidTextRepresentation (22P02)" in log.text
    assert "48.1" not in log.text


@pytest.mark.parametrize(
    ("message", "arguments", "line"),
    [
        ("Import %d read %s at %.5f", (7, "Ada's flat.gpx", LATITUDE), "Import 7 read … at …"),
        ("Got %r", ({"lat": LATITUDE},), "Got …"),
        ("Got %(lat)s from %(name)s", ({"lat": LATITUDE, "name": "Ada's flat"},), "Got … from …"),
        ("Gave up: %s", (OSError(28, "No space", "Ada's flat.gpx"),), "Gave up: OSError (28)"),
        (f"Bad point {LATITUDE},-11.5 from {TOKEN}", (), "Bad point …,… from …"),
        ("Not found: /tiles/15/17433/11371.png", (), "Not found: …"),
        ("Lost redis://:hunter2@cache/0", (), "Lost …"),
        ({"lat": LATITUDE}, (), "…"),
    ],
)
def test_a_line_keeps_its_wording_and_loses_its_values(log, message, arguments, line):
    logger.warning(message, *arguments)

    assert log.text.endswith(f"WARNING any.library: {line}\n")


def test_a_traceback_written_into_the_message_loses_the_exceptions_text(log):
    try:
        float("Ada's flat")
    except ValueError:
        logger.error("The app failed\n" + traceback.format_exc())

    assert log.text.endswith("in test_a_traceback_written_into_the_message_loses_the_exceptions_text\nValueError\n")
    assert "Ada" not in log.text


def test_no_logger_has_a_way_round_the_formatter(settings):
    loggers = [logging.getLogger(name) for name in ("django", "django.server", "django.request", "_granian")]

    assert [logger.name for logger in loggers if logger.handlers or not logger.propagate] == []
    assert any(isinstance(handler.formatter, RedactingFormatter) for handler in logging.getLogger().handlers)
