"""What no page or documented call would send gets a clear refusal, or is ignored. It never gets a 5xx."""

import json
import os
import re
from urllib.parse import quote

import pytest

from accounts.credentials import MAX_API_TOKENS, create_api_token
from accounts.devices import paused_since, set_paused
from tests.access.calls import Call, Caller, Rule, as_form, as_json
from tests.access.routes import every_call

DATES = ["0001-01-01", "9999-12-31", "1900-01-01", "2999-12-31", "2026-02-30"]
NUMBERS = ["9" * 30, "9" * 5000, "0", "-1", "nan", "inf", "1e999", "90", "²"]
TEXTS = ["\0", "", "<b>\r\nX: y", "é" * 3000]
JSON_VALUES = ['"\\u0000"', '"\\ud800"', "9" * 400, "1e999", "null", "[]", '{"a": 1}', '"0001-01-01T00:00+14:00"']
QUERY_KEYS = ("page", "limit", "offset", "q", "near", "sort", "device", "arrive_by", "window", "key", "next")
EVERY_NTH = int(os.environ.get("ODD_INPUT_EVERY_NTH", 11))  # 1 tries every value on every route.


def test_no_route_fails_on_an_odd_query_path_or_body(the, ada, admin):
    callers = {Rule.ADMIN: Caller(admin), Rule.PHONE: Caller(token=the.device_token), Rule.PUBLIC: Caller()}
    owner, faults = Caller(ada), []
    odd_calls = [odd for call in every_call(the) for vary in (odd_queries, odd_paths, odd_bodies) for odd in vary(call)]

    for call in odd_calls[::EVERY_NTH]:
        reply = callers.get(call.rule, owner).tries(call)
        if reply.status_code >= 500:
            faults.append(f"{call}: {reply.exc_info and repr(reply.exc_info[1])[:200]}")
        elif call.is_api and reply.status_code >= 400 and not reply.body.startswith("{"):
            faults.append(f"{call}: the error is not a JSON object")

    assert not faults, "\n".join(faults)


def odd_queries(call):
    """A key that the call already has is then repeated, and the last counts."""
    if call.method == "GET" and call.rule not in (Rule.SIGN_IN_SETTINGS, Rule.METRICS):
        queries = [f"{key}={day}" for key in ("from", "to") for day in DATES]
        queries += ["&".join(f"{key}={quote(odd)}" for key in QUERY_KEYS) for odd in ("\0", "nan", "9" * 30)]
        queries += [f"page={odd}&limit={odd}&offset={odd}" for odd in NUMBERS[:4]]
        given = re.findall(r"[?&](\w+)=", call.path)
        queries += [f"{key}={quote(odd)}" for key in given for odd in [*NUMBERS, *TEXTS]]
        yield from (call._replace(path=f"{call.path}{'&' if '?' in call.path else '?'}{query}") for query in queries)


def odd_paths(call):
    path, mark, query = call.path.partition("?")
    for part in re.finditer(r"(?<=/)(?!v1/)[^/.]*\d[^/.]*", path):
        for odd in DATES if re.fullmatch(r"\d{4}-\d\d-\d\d", part[0]) else [*NUMBERS[:3], "9999", "9" * 14, "\0"]:
            yield call._replace(path=path[: part.start()] + quote(odd) + path[part.end() :] + mark + query)


def odd_bodies(call):
    if call.body.startswith(b"{"):
        fields = json.loads(call.body)
        bodies = ["[" * 100_000, "null", "[1]", '"text"', "{"]
        bodies += [json.dumps(fields | {name: "ODD"}).replace('"ODD"', odd) for name in fields for odd in JSON_VALUES]
        yield from (call._replace(body=body.encode()) for body in bodies)
    elif call.body:
        yield call._replace(body=call.body[:-30])
        yield call._replace(content_type="multipart/form-data")


@pytest.mark.parametrize(
    ("body", "status", "advice"),
    [
        ((b"[" * 100_000, "application/json"), 400, "nested"),
        ((b'{"paused": ' + b"[" * 30 + b"]" * 30 + b"}", "application/json"), 400, "nested"),
        ((b'{"paused": "\\ud800"}', "application/json"), 400, "surrogate"),
        (as_json(paused=False, padding="x" * 10**6), 413, "1 MB"),
        (as_form(b"x" * 10**6, paused=False), 413, "1 MB"),
        ((b'{"paused": true}', "application/x-www-form-urlencoded"), 415, "Content-Type: application/json"),
        ((b"pause=true", "application/x-www-form-urlencoded"), 400, "required"),
    ],
    ids=["very deep", "deep", "half a character", "huge", "a huge file", "JSON called a form", "a misspelt field"],
)
def test_a_mistaken_body_is_explained_and_does_not_end_a_pause(ada, body, status, advice):
    set_paused(ada, True)

    reply = Caller(ada).send(Call(Rule.PERSONAL, "PUT", "/api/v1/recording/", *body))

    assert reply.status_code == status
    assert advice in reply.body
    assert paused_since(ada)


def test_a_visitor_cannot_fill_the_disk_through_the_sign_in_form(db):
    assert Caller().send(Call(Rule.PUBLIC, "POST", "/accounts/login/", *as_form(b"x" * 10**6))).status_code == 413


@pytest.mark.parametrize("path", ["/api/v1/regions/", "/api/v1/imports/", "/api/v1/studies/"])
def test_an_upload_that_is_not_allowed_is_refused_unread(stranger, path):
    stranger.opted_in_at = None
    stranger.save()

    reply = Caller(stranger).send(Call(Rule.PERSONAL, "POST", path, *as_form(b"x" * 100)))

    assert reply.status_code == 403
    assert not reply.wsgi_request._read_started


@pytest.mark.parametrize("path", ["/api/v1/nothing/", "/api/v1/days/2026-02-30/", "/ingest/nothing", "/healthz/"])
def test_a_program_is_told_of_a_wrong_address_in_json(ada, client_for, path):
    reply = client_for(ada).get(path)

    assert (reply.status_code, reply.json()) == (404, {"detail": "There is nothing at this address."})


def test_a_call_without_its_final_slash_is_repeated_with_the_same_method(ada, client_for):
    reply = client_for(ada).put("/api/v1/recording", {"paused": True}, format="json")

    assert (reply.status_code, reply["Location"]) == (308, "/api/v1/recording/")


def test_an_account_cannot_make_tokens_without_end(ada, client_for):
    for _ in range(MAX_API_TOKENS):
        create_api_token(ada, "Script")

    reply = client_for(ada).post("/api/v1/tokens/", {"name": "One more"})

    assert reply.json() == {"detail": "An account can have 100 API tokens. Revoke one first."}
