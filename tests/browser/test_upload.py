import pytest
from playwright.sync_api import expect

from documents.samples import make_sample
from tests.support import Installation


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "installation", TRIAGEM_MAX_UPLOAD_MB="1").migrated()


def test_a_dropped_folder_keeps_its_paths_and_leaves_out_an_oversize_file(admin_page, tmp_path):
    page, folder = admin_page, tmp_path / "2024"
    (folder / "maio").mkdir(parents=True)
    (folder / "maio" / "endosso.pdf").write_bytes(make_sample("duna/endosso/v1").data)
    (folder / "huge.pdf").write_bytes(bytes(2**20 + 1))
    page.goto("/upload/")
    methods = []
    page.on("request", lambda request: methods.append(request.method))

    devtools = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 500, "y": 150, "data": dragged})

    expect(page.get_by_role("row").filter(has_text="huge.pdf")).to_contain_text("limit of 1 MB")
    expect(page.get_by_text("Unknown template", exact=True)).to_be_visible()
    assert methods.count("POST") == 1
    page.get_by_role("link", name="endosso.pdf").click()
    expect(page.get_by_text("2024/maio/endosso.pdf")).to_be_visible()

    page.wait_for_load_state()
    page.context.set_offline(True)
    page.get_by_label("name a new one").fill("Duna")
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")
