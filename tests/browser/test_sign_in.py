"""Single sign-on, the second factor and a reset by e-mail, against a real provider and a real mail server."""

import re

import pyotp
import pytest
from playwright.sync_api import expect

from tests.signin_servers import identity_provider, smtp_server
from tests.support import Installation, eventually, free_port

NEW_PASSWORD = "jatobá do cerrado"


@pytest.fixture
def provider():
    with identity_provider() as provider:
        yield provider


@pytest.fixture
def mail():
    with smtp_server() as server:
        yield server


@pytest.fixture
def site(tmp_path, provider, mail):
    port = free_port()
    installation = Installation(
        tmp_path / "installation",
        **provider.variables,
        TRIAGEM_URL=f"http://127.0.0.1:{port}",
        TRIAGEM_SMTP_HOST="127.0.0.1",
        TRIAGEM_SMTP_PORT=str(mail.port),
        TRIAGEM_SMTP_SECURITY="none",
        TRIAGEM_MAIL_FROM="triagem@acme.example",
    ).migrated()
    with installation.serve("--workers", 0, "--port", port) as site:
        site.installation = installation
        yield site


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def through_provider(page, subject):
    page.route(
        re.compile("^https:"), lambda route: route.abort()
    )  # The provider's page links a public stylesheet.
    page.context.clear_cookies()
    page.goto("/documents/")
    page.get_by_role("link", name="Sign in with Acme ID").click()
    page.locator("input[name=sub]").fill(subject)
    page.keyboard.press("Enter")


def test_a_mapped_group_enters_through_the_provider(admin_page, provider):
    page = admin_page
    page.goto("/users/sign-in/")
    page.get_by_label("Exact value").fill("/matriz/arquivo")
    page.get_by_label("Role", exact=True).select_option("archivist")
    page.get_by_label("Unit", exact=True).select_option("all")
    press(page, "Add a mapping")

    provider.knows("s-1", preferred_username="bia", groups=["/matriz/arquivo"])
    through_provider(page, "s-1")
    expect(page.locator(".account")).to_contain_text("bia Archivist")
    assert page.url.endswith("/documents/")

    provider.knows("s-1", preferred_username="bia", groups=["/vendas"])
    through_provider(page, "s-1")
    expect(page.get_by_role("alert")).to_contain_text("None of your groups has a role here.")


@pytest.mark.long
def test_a_forgotten_password_is_reset_and_the_second_factor_still_holds(admin_page, site, mail):
    page = admin_page
    page.goto("/users/1/")
    page.get_by_label("E-mail address").fill("ana@acme.example")
    press(page, "Save")
    page.goto("/second-factor/")
    app = pyotp.TOTP(page.locator("#key").inner_text().replace(" ", ""))
    page.get_by_label("Your password").fill("sete-chaves-no-cofre")
    page.get_by_label("Code", exact=True).fill(app.now())
    press(page, "Turn on the second factor")
    recovery = page.locator("#codes code").first.inner_text()
    page.locator(".account").evaluate("menu => menu.open = true")
    press(page, "Sign out")

    page.get_by_role("link", name="Forgot your password?").click()
    page.get_by_label("E-mail address").fill("ana@acme.example")
    press(page, "Send me a link")
    with site.installation.start("worker", "notify"):
        (message,) = eventually(lambda: mail.received)
    page.goto(re.search(r"http\S+", message.get_content())[0])
    for field in page.locator("[type=password]").all():
        field.fill(NEW_PASSWORD)
    press(page, "Set password")

    page.locator("[name=username]").fill("ana")
    page.locator("[name=password]").fill(NEW_PASSWORD)
    press(page, "Sign in")
    page.get_by_label("Code").fill(recovery)
    press(page, "Sign in")
    expect(page.get_by_text("You have 9 recovery codes left.")).to_be_visible()
