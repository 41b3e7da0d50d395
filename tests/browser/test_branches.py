"""Two branches and a head office side by side, each signed in through the provider."""

import re
from collections import deque

import pytest
from playwright.sync_api import expect

from documents.samples import text_pdf
from tests.security.pages.crawling import Markup, patterns
from tests.signin_servers import identity_provider
from tests.support import Installation, free_port
from tests.units.branches import STRANGE, WORDING

pytestmark = pytest.mark.long

SHARED = text_pdf([*STRANGE, "Circular para todas as filiais"])


@pytest.fixture
def provider():
    with identity_provider() as provider:
        yield provider


@pytest.fixture
def site(tmp_path, provider):
    port = free_port()
    variables = {**provider.variables, "TRIAGEM_URL": f"http://127.0.0.1:{port}"}
    installation = Installation(tmp_path / "installation", **variables).migrated()
    with installation.serve("--workers", 0, "--port", port) as site, installation.start("worker"):
        site.installation = installation
        yield site


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def set_up(page, group, unit):
    if unit != "All units":
        page.goto("/units/")
        page.get_by_label("Name").fill(unit)
        press(page, "Add the unit")
    page.goto("/users/sign-in/")
    page.get_by_label("Exact value").fill(group)
    page.get_by_label("Role", exact=True).select_option("admin")
    page.get_by_label("Unit", exact=True).select_option(label=unit)
    press(page, "Add a mapping")


def desk(browser, site, provider, name, group):
    provider.knows(name, preferred_username=name, groups=[group])
    page = browser.new_context(base_url=site.url, locale="en").new_page()
    page.route(re.compile("^https:"), lambda route: route.abort())  # The provider's page links a stylesheet.
    page.goto("/")
    page.get_by_role("link", name="Sign in with Acme ID").click()
    page.locator("input[name=sub]").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator(".account")).to_contain_text(name)
    return page


def send(page, word, *files):
    page.goto("/upload/")
    page.get_by_label("External id").fill(f"{word}-id")
    named = [
        {"name": f"{word}-{name}.pdf", "mimeType": "application/pdf", "buffer": data} for name, data in files
    ]
    page.locator("#files").set_input_files(named)
    for file in named:
        row = page.get_by_role("row").filter(has_text=file["name"])
        expect(row).to_contain_text(re.compile("Unknown template|Accepted|Needs review"))


def policy(word):
    return "apolice", text_pdf([*WORDING, f"observação: {word}"])


def crawl(page, token, start):
    """Follow every link with this desk's session, and give each address's text."""
    texts, queue = {}, deque(start)
    while queue:
        if (url := queue.popleft()) not in texts and re.match("/(?!/|static/)", url):
            answer = page.request.get(url, headers={"Authorization": f"Bearer {token}"})
            assert answer.status < 500, url
            texts[url] = answer.body().decode(errors="ignore")
            if "text/html" in answer.headers.get("content-type", ""):
                queue += Markup(texts[url], url).links
    return texts


def test_a_branch_meets_nothing_of_the_other_and_the_head_office_sees_both(
    admin_page, browser, site, provider
):
    offices = {
        "nair": ("/norte", "Filial Norte"),
        "saulo": ("/sul", "Filial Sul"),
        "marta": ("/ti", "All units"),
    }
    for group, unit in offices.values():
        set_up(admin_page, group, unit)
    north, south, head = (desk(browser, site, provider, name, group) for name, (group, _) in offices.items())

    send(south, "jabuticaba", policy("jabuticaba"))
    south.get_by_role("link", name="jabuticaba-apolice.pdf").click()
    south.get_by_label("name a new one").fill("Acme / Apólice")
    expect(south.get_by_role("radio", name="New template")).to_be_checked()
    south.keyboard.press("Enter")
    expect(south.get_by_role("button", name="Undo")).to_be_visible()
    send(south, "jabuticaba", ("circular", SHARED))
    send(north, "pitanga", policy("pitanga"), ("circular", SHARED))
    expect(north.get_by_text(re.compile("already", re.IGNORECASE))).to_have_count(0)
    north.get_by_role("link", name="pitanga-apolice.pdf").click()
    expect(north.locator("section").filter(has_text="Taught outside your units").last).to_contain_text(
        "Acme / Apólice"
    )

    head.goto("/documents/")
    expect(head.get_by_role("row").filter(has_text=re.compile("Filial (Norte|Sul)"))).to_have_count(4)

    tokens = {name: site.installation.run("token", name).stdout.strip() for name in ("nair", "saulo")}
    routes = [pattern for _name, pattern in patterns() if "provider" not in pattern]
    theirs = [item["id"] for item in site.api(tokens["saulo"], "/documents")[1]["items"]]
    start = [route for route in routes if "<" not in route]
    start += [
        re.sub("<uuid:pk>|<id>", pk, route).replace("<int:number>", "1") for route in routes for pk in theirs
    ]
    start = [url for url in start if "<" not in url]
    own = crawl(south, tokens["saulo"], start)
    met = crawl(north, tokens["nair"], [*start, *own])
    assert sum("jabuticaba" in text for text in own.values()) > 15
    assert sum("pitanga" in text for text in met.values()) > 15
    assert [url for url, text in met.items() if "jabuticaba" in text] == []
