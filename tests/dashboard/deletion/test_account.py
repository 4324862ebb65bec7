from django.core.cache import cache
from django.core.files.base import ContentFile

from accounts.credentials import create_api_token
from accounts.invitations import sign_in_link
from accounts.models import Person
from ingest.writer import write_batch
from tests.conftest import make_person
from tests.dashboard.deletion.remains import everything_held
from tests.dashboard.exports.accounts import fill_account
from tests.ingest.helpers import batch_of, csv_of, queue_import
from together import examples
from together.studies.actions import submit


def test_after_an_account_is_deleted_the_server_is_as_if_it_had_never_been(transactional_db, bo, client_for, workers):
    write_batch(bo.pk, batch_of(range(0, 7200, 60)))
    before = everything_held()
    ada = make_person("ada")
    fill_account(ada)
    create_api_token(ada, "Script")
    sign_in_link(ada)
    link = examples.link(ada, bo)
    examples.share(link, bo)
    examples.proposal(link, ada)
    cache.set(f"allauth:rl:change_password:user:{ada.pk}", b"")
    workers.stop()
    queue_import(ada, csv_of(range(3)))
    submit(ada, ContentFile(csv_of(range(3)), "herd.csv"))
    assert all(now != then for now, then in zip(everything_held(), before, strict=True))

    response = client_for(ada).post("/data/?what=account", {"confirm": "ada"})

    assert response.url == "/accounts/login/"
    assert everything_held() == before


def test_the_only_admin_is_told_to_hand_over_first(admin, ada, client_for):
    response = client_for(admin).post("/data/?what=account", {"confirm": "admin"})

    assert "Make someone else an admin first." in response.text
    assert Person.objects.get(pk=admin.pk).is_active
