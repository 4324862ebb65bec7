"""Every route and method, as every kind of caller."""

import re

from django.apps import apps
from django.db import connection
from django.urls import resolve

from accounts.administration import change_account
from accounts.deletion import delete_account
from tests.access.calls import Call, Caller, Rule, undone
from tests.access.household import secrets_of
from tests.access.routes import every_call, every_route

METHODS = {"GET", "POST", "PUT", "PATCH", "DELETE"}
SIGNED_IN = {"owner", "friend", "stranger", "admin"}
# The first of each must succeed. The rest are let in, though a request made for Ada may not suit them.
ADMITTED = {
    Rule.MAP_DATA: ["owner", "friend", "stranger", "admin"],
    Rule.PERSONAL: ["owner", "friend", "stranger", "admin"],
    Rule.SIGN_IN_SETTINGS: ["owner", "friend", "stranger", "admin"],
    Rule.ADAS: ["owner"],
    Rule.LINKED: ["owner", "friend"],
    Rule.ADMIN: ["admin"],
    Rule.PHONE: ["device"],
    Rule.METRICS: ["scraper"],
}


def test_each_caller_reaches_only_what_is_theirs(the, ada, bo, stranger, admin, settings):
    callers = {
        "owner": Caller(ada),
        "friend": Caller(bo),
        "stranger": Caller(stranger),
        "admin": Caller(admin),
        "device": Caller(token=the.device_token),
        "anonymous": Caller(),
    }
    special = {Rule.METRICS: {"scraper": Caller(token=settings.METRICS_TOKEN)}}
    special[Rule.PHONE] = {"API token": Caller(token=the.api_token)}
    calls, secrets, adas_rows = every_call(the), secrets_of(ada), rows_of(ada)
    faults, shown_to_ada = [*unclassified(calls, callers)], set()

    for call in calls:
        for who, caller in (callers | special.get(call.rule, {})).items():
            with undone():
                reply = caller.send(call)
                problems = [*wrong_answers(call, who, reply)]
                if who == "owner":
                    shown_to_ada |= set(secrets_in(reply, secrets))
                elif call.rule != Rule.MAP_DATA:
                    problems += [f"shows {secret}" for secret in secrets_in(reply, secrets)]
                if may_have_trespassed(call, who, reply) and rows_of(ada) != adas_rows:
                    problems.append("changes something of Ada's")
            faults += [f"{call} as {who}: {problem}" for problem in problems]

    assert not faults, "\n".join(faults)
    assert shown_to_ada == set(secrets)


def test_another_site_cannot_use_a_login_and_a_disabled_account_keeps_no_way_in(the, ada, bo, admin):
    calls = [call for call in every_call(the) if call.rule not in (Rule.PUBLIC, Rule.METRICS)]
    forgers = {Rule.ADMIN: Caller(admin, csrf_token="")}
    forger, browser, program = Caller(ada, csrf_token=""), Caller(ada), Caller(token=the.api_token)
    phone, friend = Caller(token=the.device_token), Caller(bo)
    changes = [call for call in calls if call.method != "GET" and call.rule != Rule.PHONE]
    friends = Call(Rule.PERSONAL, "GET", "/api/v1/friends/")

    assert [str(call) for call in changes if forgers.get(call.rule, forger).tries(call).status_code != 403] == []
    assert len(friend.tries(friends).json()) == 1

    change_account(ada, is_active=False, is_admin=False)

    for call in calls:
        caller = phone if call.rule == Rule.PHONE else program if call.is_api else browser
        assert is_sent_to_sign_in(caller.tries(call)), call
    # The link itself stays within Bo's reach, so that he can stop his share or end it.
    compared = [call for call in calls if call.rule == Rule.LINKED and "/links/" not in call.path]
    assert {friend.tries(call).status_code for call in compared} == {404}
    link_page = friend.tries(Call(Rule.LINKED, "GET", f"/together/links/{the.link}/"))
    assert (link_page.context["seen"], list(link_page.context["comparisons"])) == (None, [])
    assert friend.tries(friends).json() == []


def test_a_stranger_gets_the_same_replies_whether_or_not_ada_exists(the, ada, stranger):
    """This finds what a search for her text cannot: a count, a total, a line on a tile."""
    reads = [call for call in every_call(the) if call.is_api and (call.rule, call.method) == (Rule.PERSONAL, "GET")]
    reads = [call for call in reads if not call.path.endswith(".zip")]  # An archive holds the time of its making.
    caller = Caller(stranger)

    beside_her = {call.path: caller.tries(call).body for call in reads}
    delete_account(ada)

    assert {call.path: caller.tries(call).body for call in reads} == beside_her


def unclassified(calls, callers):
    """A route is classified by being listed, and any method that is not listed for it must not exist."""
    listed = {}
    for call in calls:
        listed.setdefault(resolve(call.path.partition("?")[0]).route, []).append(call)
    yield from (f"{route} is not in tests/access/routes.py" for route in every_route() if route not in listed)
    for first, *others in listed.values():
        caller = callers.get(ADMITTED.get(first.rule, ["anonymous"])[0], callers["anonymous"])
        for method in METHODS - {call.method for call in (first, *others)}:
            reply = caller.tries(first._replace(method=method))
            if reply.status_code != 405 and not (first.path.startswith("/accounts/") and reply.status_code < 500):
                yield f"{method} {first.path} is not in tests/access/routes.py: {reply.status_code}"


def wrong_answers(call, who, reply):
    status, admitted = reply.status_code, ADMITTED.get(call.rule)
    if admitted is None or (who in admitted and call.rule == Rule.SIGN_IN_SETTINGS):
        is_right = status < 500
    elif who == admitted[0]:
        is_right = status < 400 and not is_sent_to_sign_in(reply)
    elif who in admitted:
        is_right = status <= 400 and not is_sent_to_sign_in(reply)
    elif who in SIGNED_IN and call.rule not in (Rule.PHONE, Rule.METRICS):
        is_right = status == (403 if call.rule == Rule.ADMIN else 404)
    else:
        is_right = is_sent_to_sign_in(reply)
    if not is_right:
        yield f"answers {status} {reply.get('Location', '')} {reply.body[:100] if call.is_api else ''}"
    is_private = call.rule not in (Rule.PUBLIC, Rule.MAP_DATA) and status == 200
    if is_private and not re.search("no-store|private, no-cache", reply.get("Cache-Control", "")):
        yield "may be kept in a cache"


def is_sent_to_sign_in(reply):
    return reply.status_code == 401 or reply.get("Location", "").startswith("/accounts/login/")


def secrets_in(reply, secrets):
    return (kind for kind, texts in secrets.items() if any(text in reply.body for text in texts))


def may_have_trespassed(call, who, reply):
    has_written = call.method != "GET" and reply.status_code < 400 and not is_sent_to_sign_in(reply)
    return has_written and who != "owner" and call.rule in (Rule.PUBLIC, Rule.PERSONAL, Rule.SIGN_IN_SETTINGS)


def rows_of(person):
    """A change gives a row a new address, so this sum differs after any insert, update or delete."""
    owned = [model._meta.db_table for model in apps.get_models() if hasattr(model, "owner_id")]
    owned.remove("together_disclosure")  # It goes with a comparison, which is the friend's to withdraw too.
    rows = [f"SELECT ctid FROM {table} WHERE owner_id = %(id)s" for table in owned]
    rows.append("SELECT ctid FROM accounts_person WHERE id = %(id)s")
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT sum(hashtid(ctid)) FROM ({' UNION ALL '.join(rows)})", {"id": person.pk})
        return cursor.fetchone()
