import pytest

from core.jobs import drain
from documents.mailboxes.managing import check_now
from documents.mailboxes.models import Mailbox
from tests.documents.mailboxes.provider import Provider
from tests.documents.webhooks.receivers import receiving
from tests.mail_servers import imap_server


@pytest.fixture(scope="session")
def provider_site():
    with receiving() as site:
        site.answer = Provider()
        yield site


@pytest.fixture(scope="session")
def dovecot(provider_site):
    with imap_server(provider_site.url) as server:
        yield server


@pytest.fixture
def account(dovecot, settings):
    settings.MAILBOX_ALLOW_PRIVATE = True
    return dovecot.account()


@pytest.fixture
def web(client, admin):
    client.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def add(web, account):
    """Add the account as an administrator does."""

    def add(**changes):
        answer = web.post("/mailboxes/new/", account.form(**changes))
        assert answer.status_code == 302, answer.context["form"].errors
        return Mailbox.objects.latest("pk")

    return add


def check(mailbox):
    check_now(mailbox)
    drain("notify")
    mailbox.refresh_from_db()
    return mailbox


def act(web, mailbox, action, **more):
    return web.post(f"/mailboxes/{mailbox.pk}/act/", {"action": action, **more}, follow=True).text
