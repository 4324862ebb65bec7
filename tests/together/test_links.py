import pytest
from django.utils import timezone

from accounts.consent import set_consent
from accounts.deletion import delete_account
from base.times import DAY_MS
from tests.conftest import make_person
from tests.together.conftest import CAFE, report
from together import examples, links, tasks
from together.forgetting import forget_history
from together.models import Comparison, Disclosure, Invitation, Link, Share


def accept(client, token):
    return client.post("/api/v1/links/", {"token": token})


def test_an_invitation_links_one_person_once_and_allows_nothing(ada, bo, stranger, client_for):
    token = client_for(ada).post("/api/v1/link-invitations/").json()["token"]

    by_ada, by_bo, by_stranger = (accept(client_for(person), token) for person in (ada, bo, stranger))

    assert (by_ada.status_code, by_bo.status_code, by_stranger.status_code) == (400, 201, 400)
    allowed = [by_bo.json()[key] for key in ("i_allow_comparisons", "friend_allows_comparisons", "my_share")]
    assert (by_bo.json()["friend"], allowed) == ("ada", [False, False, None])


def test_an_expired_or_withdrawn_invitation_is_like_none(ada, bo, client_for):
    (expired, first), (withdrawn, second) = links.invite(ada), links.invite(ada)
    Invitation.objects.filter(pk=expired.pk).update(expires_at=timezone.now())
    assert client_for(bo).delete(f"/api/v1/link-invitations/{withdrawn.pk}/").status_code == 404
    assert client_for(ada).delete(f"/api/v1/link-invitations/{withdrawn.pk}/").status_code == 204

    assert len({accept(client_for(bo), token).content for token in (first, second, "made-up")}) == 1
    tasks.drop_expired()
    assert not Link.objects.exists()
    assert not Invitation.objects.exists()


def test_an_invitation_leads_to_the_public_address(ada, client_for, settings):
    settings.PUBLIC_URL = "https://sojourn.example"

    reply = client_for(ada).post("/api/v1/link-invitations/").json()

    assert reply["url"] == f"https://sojourn.example/together/invitations/{reply['token']}/"


def test_inviting_back_makes_no_second_link(link, ada, bo):
    assert examples.link(bo, ada) == link


def everything_about(link, comparison):
    link, run = f"/api/v1/links/{link.pk}/", f"/api/v1/comparisons/{comparison.pk}/"
    pages = [f"/together/links/{comparison.link_id}/", f"/together/comparisons/{comparison.pk}/"]
    reads = [("get", path) for path in (*pages, link, f"{link}share/", run, f"{run}preview/")]
    writes = [("post", f"{run}approval/"), ("put", f"{run}agreement/"), ("delete", f"{run}agreement/"), ("delete", run)]
    return reads, writes + [(method, f"{link}share/") for method in ("put", "patch", "delete")] + [
        (method, link) for method in ("patch", "delete")
    ]


@pytest.mark.parametrize("who", ["stranger", "admin", "another friend", "former link"])
def test_no_one_else_can_reach_anything(who, finished, link, ada, bo, stranger, admin, client_for):
    examples.share(link, ada, is_exact=True)
    examples.share(link, bo, is_exact=True)
    reads, writes = everything_about(link, finished)
    assert {client_for(bo).get(path).status_code for _, path in reads} == {200}
    if who == "another friend":
        examples.link(ada, stranger)
    if who == "former link":
        client_for(ada).delete(f"/api/v1/links/{link.pk}/")
    client = client_for({"admin": admin, "former link": bo}.get(who, stranger))

    assert {getattr(client, method)(path).status_code for method, path in reads + writes} == {404}
    assert client.get("/api/v1/comparisons/").json() == client.get("/api/v1/friends/").json() == []
    proposal = {"link": link.pk, "first_day": "2025-01-01", "last_day": "2025-03-01", "within_m": 100}
    assert client.post("/api/v1/comparisons/", proposal).status_code == 404


WITHDRAWALS = {
    "ending the link": lambda link, person: link.delete(),
    "opting out": lambda link, person: set_consent(person, False),
    "deleting the account": lambda link, person: delete_account(person),
    "deleting all history": lambda link, person: forget_history(person.pk),
}


@pytest.mark.parametrize("withdraw", WITHDRAWALS.values(), ids=WITHDRAWALS)
def test_withdrawing_removes_what_was_derived(withdraw, finished, link, bo):
    report(bo, CAFE)
    assert examples.share(link, bo).lat

    withdraw(link, bo)

    assert not Comparison.objects.exists()
    assert not Disclosure.objects.exists()
    assert not Share.objects.exclude(lat=None).exists()


def test_deleting_a_range_removes_only_the_comparisons_that_it_touches(finished, bo, stranger):
    start_ms, end_ms = finished.span_ms
    forget_history(bo.pk, None, start_ms)
    forget_history(bo.pk, end_ms, end_ms + DAY_MS)
    forget_history(stranger.pk)
    assert Comparison.objects.exists()

    forget_history(bo.pk, end_ms - 1, end_ms)
    assert not Comparison.objects.exists()


def test_the_two_permissions_are_separate(finished, link, ada, bo, client_for):
    examples.share(link, bo)

    client_for(bo).patch(f"/api/v1/links/{link.pk}/", {"i_allow_comparisons": False})

    assert client_for(ada).get("/api/v1/comparisons/").json() == []
    assert len(client_for(ada).get("/api/v1/friends/").json()) == 1


def test_without_opting_in_one_can_watch_a_friend_but_offer_nothing(ada, client_for):
    gran = make_person("gran", opted_in_at=None)
    link = examples.link(ada, gran)
    examples.share(link, ada)
    client = client_for(gran)

    assert len(client.get("/api/v1/friends/").json()) == 1
    assert client.put(f"/api/v1/links/{link.pk}/share/").status_code == 403
    assert client.patch(f"/api/v1/links/{link.pk}/", {"i_allow_comparisons": True}).status_code == 403
