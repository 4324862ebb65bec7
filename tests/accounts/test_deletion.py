import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.apps import apps
from django.core.cache import cache
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models.signals import pre_delete

from accounts.administration import LastAdmin
from accounts.credentials import create_api_token
from accounts.deletion import delete_account
from accounts.models import ApiToken, Person
from accounts.tasks import tidy_up
from ingest.models import Import, Point
from ingest.writer import write_batch
from tests.accounts.helpers import run
from tests.ingest.helpers import batch_of

ABOUT_NO_ONE = {"accounts.Deletion", "auth.Permission", "contenttypes.ContentType", "ingest.Traffic"}


def tables_with_rows():
    models = [model for model in apps.get_models() if model._meta.managed]
    return {model._meta.label for model in models if model.objects.exists()} - ABOUT_NO_ONE


@pytest.fixture
def on_delete():
    """Run something at the moment when the account's rows are about to go."""
    receivers = []

    def connect(action):
        receivers.append(lambda **_: action())
        pre_delete.connect(receivers[-1], sender=Person)
        return receivers.clear  # Signals hold their receivers weakly.

    yield connect
    receivers.clear()


def in_own_connection(action, *arguments):
    try:
        return action(*arguments)
    finally:
        connection.close()


def test_nothing_of_a_deleted_account_remains(ada, adas_browser, adas_email, django_capture_on_commit_callbacks):
    write_batch(ada.pk, batch_of(range(100)))
    create_api_token(ada, "Script")
    upload = default_storage.save("imports/upload", ContentFile(b"points"))
    Import.objects.create(owner=ada, upload=upload)
    adas_key, similar_key = (f"allauth:rl:change_password:user:{pk}" for pk in (ada.pk, ada.pk * 10))
    cache.set_many({adas_key: 1, similar_key: 2})

    with django_capture_on_commit_callbacks(execute=True):
        delete_account(ada)

    assert tables_with_rows() == set()
    assert not default_storage.exists(upload)
    assert cache.get_many([adas_key, similar_key]) == {similar_key: 2}


def test_other_people_keep_their_points_and_logins(ada, bo, client_for):
    write_batch(bo.pk, batch_of(range(10)))
    bos_browser = client_for(bo)

    delete_account(ada)

    assert Point.objects.count() == 10
    assert bos_browser.get("/api/v1/settings/").status_code == 200


def test_the_last_admin_may_leave_only_when_alone_and_the_server_then_starts_over(admin, ada):
    with pytest.raises(LastAdmin):
        delete_account(admin)

    delete_account(ada)
    delete_account(admin)

    assert "/join/" in run("setup_link")


def test_an_interrupted_deletion_closes_the_account_and_is_finished_later(ada, on_delete):
    def die():
        raise SystemExit

    recover = on_delete(die)
    with pytest.raises(SystemExit):
        delete_account(ada)
    ada.refresh_from_db()
    assert (ada.is_active, ada.has_opted_in) == (False, False)

    recover()
    tidy_up()
    assert not Person.objects.exists()


def test_a_write_that_arrives_during_the_deletion_leaves_no_point(transactional_db, ada, on_delete):
    with ThreadPoolExecutor() as pool:
        writes = []
        on_delete(lambda: writes.append(pool.submit(in_own_connection, write_batch, ada.pk, batch_of(range(50)))))
        delete_account(ada)

    assert writes[0].result().added == 0
    assert not Point.objects.exists()


def test_a_deadlock_with_a_worker_does_not_stop_the_deletion(transactional_db, ada, on_delete):
    create_api_token(ada, "Held by the worker")
    holds_row, deleting = threading.Event(), threading.Event()

    @transaction.atomic
    def worker():
        ApiToken.objects.update(name="Locked")
        holds_row.set()
        deleting.wait()
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL deadlock_timeout = '1min'")  # So that the deletion is the one to give way.
            cursor.execute("SELECT 1 FROM accounts_person FOR KEY SHARE")

    on_delete(deleting.set)
    with ThreadPoolExecutor() as pool:
        work = pool.submit(in_own_connection, worker)
        holds_row.wait()
        delete_account(ada)

    work.result()
    assert not Person.objects.exists()
