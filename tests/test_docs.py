import re

import pytest

from core import jobs
from documents import hooks
from tests.factories import bare_document
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """Each relative link's file and anchor."""
    for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_anchor_resolves(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_every_page_and_image_is_linked_from_another_page():
    linked = {file for page in PAGES for file, _ in links(page) if file != page}
    assert {*PAGES[1:], *(ROOT / "docs/images").iterdir()} - linked == set()


def recipes(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/developer/extending.md").read_text(), re.S)


def test_the_recipe_for_a_page_works(rf, staff, settings, tmp_path):
    exec(recipes("python")[0], scope := {})
    (tmp_path / "documents").mkdir()
    (tmp_path / "documents/newest.html").write_text(recipes("html")[0])
    settings.TEMPLATES = [{**one, "DIRS": [tmp_path, *one["DIRS"]]} for one in settings.TEMPLATES]
    bare_document("apólice.pdf")
    request = rf.get("/newest/")
    request.user = staff
    assert "apólice.pdf" in scope["urlpatterns"][0].callback(request).text


def test_the_recipe_for_a_job_works(db, monkeypatch):
    monkeypatch.setattr(jobs, "KINDS", dict(jobs.KINDS))
    monkeypatch.setattr(hooks, "AFTER_CHECKING", [(checked := []).extend])
    exec(recipes("python")[1], scope := {})
    scope["BATCH"] = 2
    ids = [bare_document(f"{number}.pdf").pk for number in range(5)]
    scope["RECHECK"].enqueue()
    assert (jobs.drain("train"), checked) == (3, sorted(ids))
