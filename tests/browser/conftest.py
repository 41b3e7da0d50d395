"""A real Chromium on a real `triagem serve`."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import Installation, program

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
PATIENCE_MS = 60_000
PASSWORD = "sete-chaves-no-cofre"

expect.set_options(timeout=PATIENCE_MS)


# Playwright keeps an event loop running, in which Django refuses queries; so it must end with the module.
@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "installation").migrated()


@pytest.fixture
def site(installation):
    """One worker for every queue, which starts far sooner than the four that `serve` would bring."""
    with installation.serve("--workers", 0) as site, installation.start("worker"):
        yield site


@pytest.fixture
def page(browser, site):
    """A page that fails its test on any script error or breach of the content security policy."""
    context = browser.new_context(base_url=site.url, viewport={"width": 1366, "height": 768}, locale="en")
    context.set_default_timeout(PATIENCE_MS)
    page, problems = context.new_page(), []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
    yield page
    context.close()
    assert problems == []


@pytest.fixture
def admin_page(page, site):
    """Creates the first administrator, then signs in as they would on another day."""
    page.goto(site.setup_url)
    page.locator("[name=username]").fill("ana")
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.goto("about:blank")  # A picture still loading would be sent to sign in, and bring another token.
    page.context.clear_cookies()
    page.goto("/")
    page.locator("[name=username]").fill("ana")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator(".account summary")).to_contain_text("ana")
    return page


@pytest.fixture
def upload(admin_page):
    """Sends samples through the upload page's file picker."""

    def send(*samples):
        admin_page.goto("/upload/")
        with admin_page.expect_file_chooser() as chooser:
            admin_page.get_by_role("button", name="Choose files").click()
        files = [{"name": s.filename, "mimeType": "application/pdf", "buffer": s.data} for s in samples]
        chooser.value.set_files(files)

    return send
