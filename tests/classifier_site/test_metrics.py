import re
import uuid
from datetime import timedelta

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families
from redis import Redis

from core.models import Heartbeat, Job
from core.tokens import issue_token
from documents.models import Document
from documents.webhooks.models import WebhookTarget
from tests.servers import redis_server
from tests.support import ROOT


@pytest.fixture
def scrape(client, admin):
    def get():
        response = client.get("/metrics", headers={"Authorization": f"Bearer {issue_token(admin)}"})
        samples = [one for family in text_string_to_metric_families(response.text) for one in family.samples]
        return {(one.name.removeprefix("triagem_"), *one.labels.values()): one.value for one in samples}

    return get


def test_only_an_administrators_token_reads_them(client, staff):
    assert client.get("/metrics").status_code == 401
    assert (
        client.get("/metrics", headers={"Authorization": f"Bearer {issue_token(staff)}"}).status_code == 403
    )


def test_the_figures_come_from_the_database(scrape):
    now = timezone.now()
    for state, hours in [("waiting", -2), ("waiting", -1), ("waiting", 1), ("running", -5), ("failed", -9)]:
        Job.objects.create(kind="read", queue="read", state=state, not_before=now + timedelta(hours=hours))
    Heartbeat(uuid.uuid4(), "a", 7, ["read"], now, now).save()
    for number, binned in enumerate([None, None, now]):
        Document.objects.create(sha256=number, size=1, status="review", binned_at=binned)
    target = WebhookTarget.objects.create(events=[])
    target.deliveries.create(state="failed")
    figures = scrape()
    names = ("depth", "postponed", "running", "failed", "workers")
    assert [figures[f"queue_{name}", "read"] for name in names] == [2, 1, 1, 1, 1]
    assert [figures[f"queue_{name}", "ocr"] for name in (*names, "oldest_wait_seconds")] == [0] * 6
    assert figures["queue_oldest_wait_seconds", "read"] == pytest.approx(7200, abs=600)
    assert (figures["documents", "review"], figures["documents", "accepted"]) == (2, 0)
    assert [value for key, value in figures.items() if {str(target.pk), "failed"} <= set(key)] == [1]
    assert {key[1]: up for key, up in figures.items() if key[0] == "service_up"} == {
        "database": 1,
        "storage": 1,
    }


def test_redis_is_up_until_it_refuses(scrape, settings, tmp_path):
    with redis_server(tmp_path) as settings.REDIS_URL:
        assert scrape()["service_up", "redis"] == 1
        with Redis.from_url(settings.REDIS_URL) as redis:
            redis.config_set("maxmemory", 1)
            assert redis.ping() and scrape()["service_up", "redis"] == 0
            redis.config_set("maxmemory", 0)
            redis.config_set("requirepass", "changed")
        assert scrape()["service_up", "redis"] == 0


def test_the_manual_names_every_metric_and_no_other(scrape):
    WebhookTarget.objects.create(events=[])
    named = set(re.findall(r"triagem_(\w+)", (ROOT / "docs/operator/operations.md").read_text()))
    assert named == {key[0] for key in scrape()}
