"""Every page of the menus, and one of each kind that has an id, in Portuguese and on the demo's data."""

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
MENUS = "#menu nav > a, .section-tabs a, .inner-tabs a, .top-bar > a, .account a"
DESK, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 800}
OVERFLOWS = "document.documentElement.scrollWidth > document.documentElement.clientWidth"


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "installation").with_demo()


@pytest.mark.long
def test_main_pages_have_no_serious_finding_and_fit_the_screen(admin_page, site):
    page, axe, findings = admin_page, Axe(), []
    page.context.add_cookies([{"name": "django_language", "value": "pt-br", "url": site.url}])
    addresses = ["/sign-in/", "/"]
    for address, link in LINKED.items():
        page.goto(address)
        addresses.append(page.locator(link).first.get_attribute("href"))
    seen = set(addresses)

    while addresses:
        if (address := addresses.pop()) == "/sign-in/":  # It comes last.
            page.context.clear_cookies(name="sessionid")
        page.emulate_media(color_scheme="dark" if len(addresses) % 3 == 2 else "light")
        assert page.goto(address).ok, address
        linked = set(page.locator(MENUS).evaluate_all("links => links.map(link => link.pathname)"))
        addresses += sorted(linked - seen)
        seen |= linked
        for screen in (PHONE, DESK):
            page.set_viewport_size(screen)
            findings += [(address, "wider than", screen["width"])] if page.evaluate(OVERFLOWS) else []
        for violation in axe.run(page).response["violations"]:
            if violation["impact"] in ("serious", "critical"):
                findings.append((address, violation["id"], violation["nodes"][0]["html"][:120]))
    assert len(seen) > 45
    assert findings == []
