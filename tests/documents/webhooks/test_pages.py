import pytest

from core.jobs import drain
from core.models import AuditEntry, Job
from documents.webhooks.models import Event, WebhookDelivery, WebhookTarget


@pytest.fixture
def browser(client, admin):
    client.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    return client


def act(browser, target, action):
    return browser.post(f"/webhooks/{target.pk}/act/", {"action": action}, follow=True)


def test_a_secret_is_shown_once_and_can_be_replaced(browser, receiver):
    added = browser.post("/webhooks/", {"url": f"{receiver.url}?key=hush", "events": Event.values})
    target = WebhookTarget.objects.get()
    assert target.secret in added.text
    assert "no-store" in added["Cache-Control"]
    assert all(
        target.secret not in browser.get(url).text for url in ("/webhooks/", f"/webhooks/{target.pk}/")
    )
    replaced = act(browser, target, "secret")
    assert target.secret != WebhookTarget.objects.get().secret == replaced.context["secret"]
    logged = str(list(AuditEntry.objects.values_list("action", "details")))
    assert "webhook_secret_replaced" in logged
    assert "hush" not in logged and "whsec" not in logged


def test_a_refusal_keeps_the_form(browser, target, settings):
    def refusal(**form):
        return browser.post("/webhooks/", form).context["form"].non_field_errors()[0]

    assert "at least one event" in refusal(url=f"{target.url}2")
    assert "already has" in refusal(url=target.url, events=Event.values)
    settings.WEBHOOK_ALLOW_PRIVATE = False
    assert "not a public address" in refusal(url=f"{target.url}2", events=Event.values)
    assert WebhookTarget.objects.count() == 1


def test_the_events_can_be_changed(browser, target):
    browser.post(f"/webhooks/{target.pk}/", {"url": target.url, "events": [Event.CORRECTED]})
    assert WebhookTarget.objects.get().events == ["document.corrected"]


def test_a_failed_test_is_shown_and_retried_once(browser, target, receiver):
    receiver.status = 503
    act(browser, target, "pause")
    act(browser, target, "test")
    drain("notify")
    assert [row.failed for row in browser.get("/webhooks/").context["targets"]] == [1]
    retry = f"/webhooks/{target.pk}/retry/{target.deliveries.get().pk}/"
    assert all(text in browser.get(f"/webhooks/{target.pk}/").text for text in ("HTTP 503", retry))
    browser.post(retry)
    assert "no failed delivery" in browser.post(retry, follow=True).text
    assert drain("notify") == 1


def test_removing_a_target_drops_what_waited(browser, target):
    act(browser, target, "test")
    act(browser, target, "remove")
    assert not any(model.objects.exists() for model in (WebhookTarget, WebhookDelivery, Job))
