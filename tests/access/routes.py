"""Who may use each route and method, with a request that succeeds. The walk fails on any that is missing here."""

from django.urls import URLResolver, get_resolver

from tests.access.calls import Call, Rule, as_form, as_json, queue_failed_imports
from tests.access.household import FIRST_DAY, LAST_DAY, STUDY, WORKDAY
from tests.ingest.helpers import csv_of
from together.comparisons.agreeing import receipt_for

API = "/api/v1"
# allauth decides who may enter before it looks at the method, so its pages are classified whole.
ALLAUTH = {
    Rule.PUBLIC: """
        login/ logout/ signup/ inactive/ login/code/confirm/ two-factor/authenticate/ confirm-email/ confirm-email/key/
        password/reset/ password/reset/done/ password/reset/key/1-key/ password/reset/key/done/
        provider/signup/ provider/login/cancelled/ provider/login/error/ oidc/sso/login/ oidc/sso/login/callback/
        oidc/sso/logout/ oidc/sso/logout/callback/ oidc/sso/logout/backchannel/
    """,
    Rule.SIGN_IN_SETTINGS: """
        email/ password/change/ password/set/ provider/ reauthenticate/ reauthenticate/code/
        reauthenticate/code/confirm/ two-factor/ two-factor/reauthenticate/ two-factor/totp/activate/
        two-factor/totp/deactivate/ two-factor/recovery-codes/ two-factor/recovery-codes/generate/
        two-factor/recovery-codes/download/
    """,
}


def calls(rule, methods, *paths, body=()):
    return [
        Call(rule, method, path, *(body if method != "GET" else ())) for path in paths for method in methods.split()
    ]


def every_call(the):
    parts = (_signing_in, _accounts, _admins, _phones, _ingest, _map_data, _history, _changes, _together)
    return [call for part in parts for group in part(the) for call in group]


def every_route(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = URLResolver._join_route(prefix, str(pattern.pattern))
        yield from every_route(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


def _signing_in(the):
    yield calls(Rule.PUBLIC, "GET", "/join/", "/enter/", "/healthz", "/translations.js", f"{API}/schema/")
    for rule, paths in ALLAUTH.items():
        yield calls(rule, "GET POST", *(f"/accounts/{path}" for path in paths.split()))


def _accounts(the):
    yield calls(Rule.PERSONAL, "GET", "/settings/", "/settings/logins/", "/settings/tokens/", "/settings/security-log/")
    yield calls(Rule.PERSONAL, "GET", "/settings/maps/", "/map-areas/")
    yield calls(Rule.PERSONAL, "GET", "/api/docs/", f"{API}/logins/", f"{API}/security-log/")
    yield calls(Rule.PERSONAL, "GET POST", "/consent/", body=as_form(history="off"))
    yield calls(Rule.PERSONAL, "GET PUT", f"{API}/consent/", body=as_json(history=False))
    yield calls(Rule.PERSONAL, "GET PATCH", f"{API}/settings/", body=as_json(clock=12))
    yield calls(Rule.PERSONAL, "GET POST", f"{API}/tokens/", body=as_json(name="Script"))
    yield calls(Rule.ADAS, "DELETE", f"{API}/tokens/{the.api_token_id}/", f"{API}/logins/{the.login}/")


def _admins(the):
    person, region = f"{API}/people/{the.stranger.pk}/", f"{API}/regions/{the.waiting_region}/"
    extract = as_form(b'<?xml version="1.0"?><osm version="0.6"/>')
    yield calls(Rule.ADMIN, "GET", "/people/", "/monitoring/", "/regions/", f"{API}/people/", f"{API}/monitoring/")
    yield calls(Rule.ADMIN, "GET PATCH DELETE", f"{person}?username=stranger", body=as_json(is_active=False))
    yield calls(Rule.ADMIN, "GET POST", f"{API}/invitations/", body=as_json(note="Di", is_admin=False))
    yield calls(Rule.ADMIN, "DELETE", f"{API}/invitations/{the.invitation}/")
    yield calls(Rule.ADMIN, "POST", f"{API}/monitoring/imports/{the.failed_import}/retry/")
    yield calls(Rule.ADMIN, "POST", f"{API}/monitoring/jobs/{the.failed_job}/retry/")
    yield calls(Rule.PERSONAL, "GET", "/failed-jobs/", f"{API}/failed-jobs/")
    yield calls(Rule.ADAS, "POST", f"{API}/failed-jobs/{the.failed_job}/retry/")
    yield calls(Rule.ADMIN, "GET POST", f"{API}/regions/", body=extract)
    yield calls(Rule.ADMIN, "GET DELETE", region)
    yield calls(Rule.ADMIN, "PUT DELETE", f"{region}extract/", body=extract)
    yield calls(Rule.METRICS, "GET", "/metrics")


def _phones(the):
    for slash in ("", "/"):
        query = f"TOKEN{slash}?lat=1&lon=2&timestamp=1700000000"
        yield calls(
            Rule.PHONE, "POST", f"/ingest/owntracks{slash}", body=as_json(_type="location", lat=1, lon=2, tst=9)
        )
        yield calls(Rule.PHONE, "POST", f"/ingest/overland{slash}", body=as_json(locations=[]))
        yield calls(Rule.PHONE, "POST", f"/ingest/batch{slash}", body=as_json(points=[]))
        yield calls(Rule.PHONE, "GET POST", f"/ingest/traccar/{query}", f"/ingest/osmand/{query}")
        yield calls(Rule.PHONE, "GET POST PUT", f"/ingest/gpslogger/{query}")


def _ingest(the):
    phone, imports = f"{API}/devices/{the.spare_phone}/", f"{API}/imports"
    yield calls(Rule.PERSONAL, "GET", "/imports/", "/devices/", f"{API}/quota/")
    yield calls(Rule.PERSONAL, "GET POST", f"{imports}/", body=as_form(csv_of([1])))
    yield calls(Rule.PERSONAL, "GET POST", f"{API}/devices/", body=as_json(name="Tablet"))
    yield calls(Rule.PERSONAL, "GET PUT", f"{API}/recording/", body=as_json(paused=True))
    yield calls(Rule.ADAS, "GET", f"{imports}/{the.failed_import}/", f"/devices/{the.phone}/arrival/0/")
    yield calls(Rule.ADAS, "POST", f"{imports}/{the.done_import}/undo/", f"{imports}/{the.failed_import}/retry/")
    yield calls(Rule.ADAS, "DELETE", f"{imports}/{the.failed_import}/")
    yield [Call(Rule.ADAS, "POST", f"{imports}/{the.failed_import}/cancel/", prepare=queue_failed_imports)]
    yield calls(Rule.ADAS, "POST", f"/devices/{the.spare_phone}/setup/", body=as_form(token=the.spare_token))
    yield calls(Rule.ADAS, "GET PATCH DELETE", phone, body=as_json(name="Old phone"))
    yield calls(Rule.ADAS, "POST DELETE", f"{phone}token/")


def _map_data(the):
    yield calls(Rule.MAP_DATA, "GET", "/base-map/countries-50m.json", "/base-map/countries-10m.json")
    yield calls(Rule.MAP_DATA, "GET", "/base-map/towns/3/4/2.json", f"{API}/names/?lat=48&lon=1")
    yield calls(Rule.MAP_DATA, "GET", f"{API}/street-map/", f"{API}/street-map/{the.region}/7/64/44.mvt")
    yield calls(Rule.PERSONAL, "GET PUT DELETE", f"{API}/map-areas/", body=as_json(download=False))
    yield calls(Rule.PERSONAL, "GET", f"{API}/map-areas/tiles/", f"{API}/map-areas/tiles/11/1029/709.mvt")


def _history(the):
    spot = f"?lat={the.home.lat + 0.01}&lon={the.home.lon}&radius_m=5000"
    between = f"?origin={the.home.key}&destination={the.work.key}"
    pages = f"overview/ places/ travel/ travel/2026/ flights/ commutes/ history/ history/{spot} corrections/ data/"
    api = (
        f"summary/ progress/ time-spent/ place-choices/?near={the.home.key} overview/ places/ flights/ retention/ "
        f"days/ days/{WORKDAY}/ days/{WORKDAY}/points/ commutes/ commutes/next/ commutes/now/ unnamed-places/ "
        f"travel/ travel/years/2026/ travel/towns.csv history/tiles/0/0/0/ history/extent/ history/spot/{spot} "
        "export/points.csv export/visits.geojson export/places.csv export/commutes.csv export/archive.zip"
    )
    yield calls(Rule.PERSONAL, "GET", "/", "/day/", f"/day/{WORKDAY}/", f"/day/{WORKDAY}/month/", "/places/unnamed/")
    yield calls(Rule.PERSONAL, "GET", *(f"/{path}" for path in pages.split()))
    yield calls(Rule.PERSONAL, "GET", *(f"{API}/{path}" for path in api.split()))
    for prefix in ("", API):
        yield calls(Rule.ADAS, "GET", f"{prefix}/places/{the.home.key}/", f"{prefix}/commutes/{the.commute}/")
    yield calls(Rule.ADAS, "GET", f"/commutes/between/{between}", f"{API}/commutes/{between}")
    yield calls(Rule.ADAS, "GET", f"{API}/export/points.gpx?device={the.phone}")


def _changes(the):
    spot, day = {"lat": 10.5, "lon": 20.5}, {"what": "range", "from": str(WORKDAY), "to": str(WORKDAY)}
    yield calls(Rule.PERSONAL, "GET", f"{API}/zone/?lat=48&lon=1")
    yield calls(Rule.PERSONAL, "GET POST", f"{API}/corrections/", body=as_json(edit="set_home", at=spot))
    yield calls(Rule.PERSONAL, "PUT", f"{API}/home/", body=as_json(**spot))
    yield calls(Rule.PERSONAL, "PUT DELETE", f"{API}/work/", body=as_json(**spot))
    yield calls(Rule.ADAS, "GET DELETE", f"{API}/corrections/{the.correction}/")
    yield calls(Rule.ADAS, "GET", f"{API}/corrections/{the.mode_correction}/way/")
    yield calls(Rule.ADAS, "POST", f"/corrections/{the.correction}/undo/")
    yield calls(Rule.PERSONAL, "GET POST", f"{API}/deletion/?what=history", body=as_json(**day, confirm="ada"))
    yield calls(Rule.PERSONAL, "DELETE", f"{API}/retention/")
    yield calls(Rule.PERSONAL, "POST", "/data/keep-everything/")
    yield calls(Rule.ADAS, "GET POST", f"/data/?device={the.phone}", body=as_form(confirm="ada"))


def _together(the):
    link, comparison = f"{API}/links/{the.link}/", f"{API}/comparisons/{the.comparison}/"
    study = f"{API}/studies/{the.study}/"
    proposal = as_json(link=the.second_link, first_day=str(FIRST_DAY), last_day=str(LAST_DAY), within_m=100)
    yield calls(Rule.PERSONAL, "GET", "/together/", "/studies/", f"/together/invitations/{the.strangers_invitation}/")
    yield calls(Rule.PERSONAL, "GET", f"{API}/friends/", f"{API}/comparisons/")
    yield calls(Rule.PERSONAL, "GET POST", f"{API}/link-invitations/")
    yield calls(Rule.PERSONAL, "GET POST", f"{API}/links/", body=as_json(token=the.strangers_invitation))
    yield calls(Rule.PERSONAL, "GET POST", f"{API}/studies/", body=as_form(STUDY.encode()))
    yield calls(Rule.ADAS, "DELETE", f"{API}/link-invitations/{the.link_invitation}/")
    yield calls(Rule.ADAS, "POST", f"{API}/comparisons/", body=proposal)
    yield calls(Rule.ADAS, "GET", f"/studies/{the.study}/", f"{study}pairs.csv")
    yield calls(Rule.ADAS, "GET PATCH DELETE", study, body=as_json(within_m=50))
    yield calls(Rule.LINKED, "GET", f"/together/links/{the.link}/", f"/together/comparisons/{the.comparison}/?preview")
    yield calls(Rule.LINKED, "GET PATCH DELETE", link, body=as_json(i_allow_comparisons=False))
    yield calls(Rule.LINKED, "GET PUT PATCH DELETE", f"{link}share/", body=as_json(is_paused=True))
    yield calls(Rule.LINKED, "GET DELETE", comparison)
    yield calls(Rule.LINKED, "GET", f"{comparison}preview/")
    yield calls(Rule.LINKED, "PUT DELETE", f"{comparison}agreement/", body=as_json(receipt=receipt_for(the.disclosure)))
    yield calls(Rule.LINKED, "POST", f"{API}/comparisons/{the.proposal}/approval/")
