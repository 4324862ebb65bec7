from unittest.mock import Mock

import pytest

from accounts.credentials import create_api_token
from base import rates


@pytest.fixture
def clock(monkeypatch, settings):
    settings.API_CALLS_PER_MINUTE = 3
    settings.CACHES = {"default": {**settings.CACHES["default"], "LOCATION": "unix:///no/redis/here"}}
    monkeypatch.setattr(rates, "time", clock := Mock(time=lambda: 615))
    return clock


def test_an_accounts_tokens_and_browsers_share_one_limit_which_needs_no_redis(clock, ada, bo, client, client_for):
    browser, token = client_for(ada), create_api_token(ada, "Script")[1]
    assert [browser.get("/api/v1/consent/").status_code for _ in range(3)] == [200] * 3

    refused = client.get("/api/v1/consent/", headers={"Authorization": f"Bearer {token}"})

    assert (refused.status_code, refused["Retry-After"]) == (429, "45")
    assert "3 calls a minute" in refused.json()["detail"]
    assert client_for(bo).get("/api/v1/consent/").status_code == 200
    clock.time = lambda: 660
    assert browser.get("/api/v1/consent/").status_code == 200
