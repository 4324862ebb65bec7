import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from accounts.consent import set_consent
from accounts.deletion import delete_account
from base.times import DAY_MS
from jobs.tasks import work_in_place
from tests.conftest import make_person
from tests.together.conftest import CAFE, DAYS, FIRST_DAY, LAST_DAY, deer, report, spend
from together import examples, links, tasks
from together.comparisons import agreeing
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


def test_turning_history_off_deletes_nothing_and_shows_nothing_new(finished, link, ada, bo, client_for):
    meetings = f"/api/v1/comparisons/{finished.pk}/"
    agreeing.set_agreed(finished.disclosures.get(owner=bo), True)
    queued = examples.proposal(link, bo, DAYS, LAST_DAY)
    agreeing.approve(queued, ada)
    client, before = client_for(ada), client_for(ada).get(meetings).json()
    receipt = {"receipt": client.get(f"{meetings}preview/").json()["receipt"]}

    set_consent(bo, False)
    work_in_place()

    assert client.get(meetings).json() == client_for(bo).get(meetings).json() == before
    assert client.put(f"{meetings}agreement/", receipt).status_code == 400
    assert client.post(f"/api/v1/comparisons/{queued.pk}/approval/").status_code == 400
    assert Comparison.objects.get(pk=queued.pk).totals is None

    set_consent(bo, True)
    client.post(f"/api/v1/comparisons/{queued.pk}/approval/")
    work_in_place()
    assert Comparison.objects.get(pk=queued.pk).totals


def test_every_action_gets_the_same_answer_when_sent_twice(ada, bo, client_for):
    def twice(person, method, path, body=dict):
        first, second = (getattr(client_for(person), method)(f"/api/v1/{path}", body()) for _ in range(2))
        assert first.status_code == second.status_code < 300, path
        assert first.content == second.content, path
        return first.content and first.json()

    token = links.invite(ada)[1]
    link = f"links/{twice(bo, 'post', 'links/', lambda: {'token': token})['id']}/"
    for person in (ada, bo):
        spend(person, CAFE)
        twice(person, "patch", link, lambda: {"i_allow_comparisons": True})
    twice(ada, "put", f"{link}share/", lambda: {"duration": "lasting"})
    twice(ada, "patch", f"{link}share/", lambda: {"is_paused": True})
    twice(ada, "delete", f"{link}share/")

    wish = {"link": Link.objects.get().pk, "first_day": FIRST_DAY, "last_day": LAST_DAY, "within_m": 100}
    run = f"comparisons/{twice(ada, 'post', 'comparisons/', wish.copy)['id']}/"
    twice(bo, "post", f"{run}approval/")
    work_in_place()
    twice(bo, "put", f"{run}agreement/", client_for(bo).get(f"/api/v1/{run}preview/").json)
    twice(bo, "delete", f"{run}agreement/")

    study = twice(ada, "post", "studies/", lambda: {"file": SimpleUploadedFile("deer.csv", deer(3).encode())})
    work_in_place()
    twice(ada, "patch", f"studies/{study['id']}/", lambda: {"within_m": 50})
    other = client_for(ada).post("/api/v1/studies/", {"file": SimpleUploadedFile("deer.csv", b"id"), "within_m": 50})
    assert other.json()["id"] != study["id"]
    assert Link.objects.get().run_count == 1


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
