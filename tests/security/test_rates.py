import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core import api, rates
from core.models import ApiToken
from core.tokens import issue_token, revoke_token

URL = "/api/v1/documents/none"  # A 404 for whoever is let in.


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    class Clock:
        now = 1000.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(api, "doorkeeper", rates.Doorkeeper())
    monkeypatch.setattr(rates, "time", clock := Clock())
    return clock


@pytest.fixture
def call(client, db):
    return lambda token, address="127.0.0.1": client.get(
        URL, headers={"Authorization": f"Bearer {token}"}, REMOTE_ADDR=address
    )


def use_up_wrong_tokens(call):
    assert {call(f"trg_{n}").status_code for n in range(rates.WRONG_TOKENS_A_MINUTE)} == {401}


def test_wrong_tokens_pause_their_address_until_the_minute_ends(call, staff, clock):
    token = issue_token(staff)
    use_up_wrong_tokens(call)
    clock.now += 45
    refused = call(token)  # Were a right guess let in, the limit would slow nobody.
    assert (refused.status_code, refused["Retry-After"]) == (429, "15")
    assert refused.json()["reason"] == "too_many_wrong_tokens"
    assert call("trg_wrong", "127.0.0.2").status_code == 401
    clock.now += 15
    assert call(token).status_code == 404


def test_a_token_at_work_outlasts_its_neighbours_wrong_ones_but_not_its_revocation(call, staff):
    token = issue_token(staff)
    call(token)
    use_up_wrong_tokens(call)
    assert call(token).status_code == 404
    revoke_token(ApiToken.objects.get(), by=None)
    assert [call(token).status_code for _ in range(2)] == [401, 429]


def test_each_token_has_its_own_requests(call, staff, settings, clock):
    settings.API_REQUESTS_A_MINUTE = 3
    token, other = issue_token(staff), issue_token(staff)
    assert [call(token).status_code for _ in range(4)] == [404, 404, 404, 429]
    assert call(token).json()["reason"] == "too_many_requests"
    assert call(other).status_code == 404
    clock.now += int(call(token)["Retry-After"])
    assert call(token).status_code == 404


def test_zero_turns_the_limit_off(call, staff, settings):
    settings.API_REQUESTS_A_MINUTE = 0
    assert call(issue_token(staff)).status_code == 404


def test_counting_writes_nothing(call, staff):
    token = issue_token(staff)
    call(token)
    with CaptureQueriesContext(connection) as queries:
        call(token)
        call("trg_wrong")
    assert [query["sql"].split()[0] for query in queries] == [
        "SELECT"
    ] * 3  # Two tokens, and one user's units.
