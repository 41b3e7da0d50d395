"""Retake the manual's screenshots from a fresh demo: `python -m docs.screenshots`.

It needs Chromium, and TensorFlow to train a model. Look at the pictures before committing them.
"""

import io
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from tests.browser.conftest import PASSWORD, PATIENCE_MS, QUIET
from tests.support import Installation, Site, eventually, program

IMAGES = Path(__file__).parent / "images"
COLLEAGUES = (("bruno", "Staff", None), ("carla", "Staff", "Filial Norte"), ("davi", "Archivist", None))
RENAME_HOST = """host => {
    const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) texts.currentNode.data = texts.currentNode.data.replaceAll(host, "servidor");
}"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(folder, DATABASE_URL="")
        installation.run("demo", "--uploads", installation.folder / "uploads")
        with (
            installation.serve("--workers", 0) as site,
            installation.start("worker"),
            open_page(site) as page,
        ):
            prepare(page, site, installation)
            for take in (staff_pictures, archivist_pictures, administrator_pictures):
                take(page)


@contextmanager
def open_page(site: Site) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)
        page = browser.new_page(base_url=site.url, locale="en")
        page.set_default_timeout(PATIENCE_MS)
        yield page


def prepare(page: Page, site: Site, installation: Installation) -> None:
    """Create the users, upload the demo's spare PDFs, and wait for every job, the first training included."""
    page.goto(site.setup_url)
    send_account(page, "ana")
    for name, role, unit in COLLEAGUES:
        page.goto("/users/")
        follow(page, "Add a user")
        page.get_by_label("Role").select_option(label=role)
        if unit:
            page.get_by_label(unit).check()
        send_account(page, name)
    page.goto("/upload/")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    chooser.value.set_files(sorted((installation.folder / "uploads").glob("*.pdf")))
    expect(page.get_by_text("Finished.")).to_be_visible()
    page.goto("about:blank")
    eventually(lambda: not installation.query("SELECT 1 FROM core_job LIMIT 1"), seconds=1200)


def sign_in(page: Page, name: str) -> None:
    page.goto("about:blank")
    page.context.clear_cookies()
    page.goto("/sign-in/")
    send_account(page, name)


def send_account(page: Page, name: str) -> None:
    """Fill in and send a form that asks for a user's name and password."""
    page.locator("[name=username]").fill(name)
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    press_enter(page)


def staff_pictures(page: Page) -> None:
    sign_in(page, "bruno")
    save(page, "inbox", "/inbox/")
    save(page, "exports", "/exports/", height=480)
    save(page, "documents", "/documents/?is.@end=next+month", height=480)
    open_document(page, "boreal-boleto-v1-0004")
    save(page, "values-screen")
    open_document(page, "aurora-apolice-auto-v2-0004")
    save(page, "review")
    page.keyboard.press("e")
    expect(page.locator("#typed")).to_contain_text("New template")
    save(page, "review-desk")
    page.reload()
    follow(page, "See them all")
    save(page, "review-group")
    # These were taken for the older version, which gives the confusion matrix its mistakes.
    page.keyboard.press("e")
    expect(page.locator("#typed")).to_contain_text("New template")
    press_enter(page)


def archivist_pictures(page: Page) -> None:
    sign_in(page, "davi")
    save(page, "retention-queue", "/retention/queue/")
    follow(page, "Groups")
    follow(page, "Start with the largest")
    save(page, "retention-group")
    save(page, "due-dates", "/retention/due/")
    page.goto("/retention/disposal/")
    page.locator("tbody tr", has_text="Awaits approval").get_by_role("link").first.click()
    save(page, "disposal")


def administrator_pictures(page: Page) -> None:
    sign_in(page, "ana")
    save(page, "users", "/users/", height=480)
    save(page, "confusion-matrix", "/matrix/", height=1220)
    page.goto("/retention/models/")
    page.locator("tbody a").first.click()
    save(page, "model-version")
    page.goto("/jobs/")
    page.evaluate(RENAME_HOST, socket.gethostname())
    save(page, "operations")


def open_document(page: Page, name: str) -> None:
    page.goto(f"/documents/?q={name}")
    page.locator("tbody .file a").first.click()
    page.wait_for_load_state()


def follow(page: Page, link: str) -> None:
    with page.expect_navigation():
        page.get_by_role("link", name=link).first.click()


def press_enter(page: Page) -> None:
    with page.expect_navigation():
        page.keyboard.press("Enter")


def save(page: Page, name: str, address: str | None = None, height: int = 768) -> None:
    """Save the screen once it has settled, in 256 colours, to keep the file small."""
    page.set_viewport_size({"width": 1366, "height": height})
    if address:
        assert page.goto(address).ok, address
    page.wait_for_load_state("networkidle")
    page.mouse.move(0, 0)
    screen = Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
    screen.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(IMAGES / f"{name}.png", optimize=True)
    print(name)


if __name__ == "__main__":
    main()
