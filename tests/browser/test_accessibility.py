"""Every page that needs no id, and a page of each kind that does, in Portuguese and on the demo's data."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.support import Installation

# Where to find a link to each kind of page that has an id.
LINKED = {
    "/documents/?status=accepted": "tbody .file a",
    "/documents/?status=review": "tbody .file a",
    "/classes/": ".templates h3 a:last-child",
    "/retention/schedule/": "tbody a",
    "/retention/due/?view=held": "tbody a",
    "/retention/disposal/": "tbody a",
}
OVERFLOWS = "document.documentElement.scrollWidth > document.documentElement.clientWidth"


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "installation").with_demo()


def test_main_pages_have_no_serious_finding_and_fit_the_screen(admin_page, site):
    page, axe, findings = admin_page, Axe(), []
    page.context.add_cookies([{"name": "django_language", "value": "pt-br", "url": site.url}])
    addresses = page.locator(".sidebar nav a").evaluate_all("links => links.map(link => link.pathname)")
    for address, link in LINKED.items():
        page.goto(address)
        addresses.append(page.locator(link).first.get_attribute("href"))
    assert len(addresses) > 20

    for number, address in enumerate([*addresses, "/sign-in/"]):
        if address == "/sign-in/":
            page.context.clear_cookies(name="sessionid")
        page.emulate_media(color_scheme="dark" if number % 3 == 2 else "light")
        assert page.goto(address).ok, address
        findings += [(address, "wider than the screen")] if page.evaluate(OVERFLOWS) else []
        for violation in axe.run(page).response["violations"]:
            if violation["impact"] in ("serious", "critical"):
                findings.append((address, violation["id"], violation["nodes"][0]["html"][:120]))
    assert findings == []
