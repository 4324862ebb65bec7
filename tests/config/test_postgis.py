import pytest
from django.db import connection


def backend_pid(database):
    with database.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid()")
        return cursor.fetchone()[0]


@pytest.fixture
def kept(db):
    """A connection as the web server keeps one between requests."""
    database = connection.copy()
    yield database
    database.close()


def test_the_next_request_reuses_the_connection(kept):
    first = backend_pid(kept)

    kept.close_if_unusable_or_obsolete()

    assert backend_pid(kept) == first


def test_the_next_request_gets_a_new_connection_if_the_server_hung_up(kept):
    first = backend_pid(kept)
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(%s, 30000)", [first])

    kept.close_if_unusable_or_obsolete()

    assert backend_pid(kept) != first
