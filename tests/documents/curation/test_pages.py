import csv
import io

import pytest

from core.jobs import drain
from core.models import AuditEntry
from documents.curation import caution, rebuild
from documents.curation.reliability import Checks, confidence_bins, count_checks, live_bins, wilson_interval
from documents.models import Prediction
from documents.review import correct_class, undo_decision
from models_registry import base
from models_registry.layout.match import Caution
from models_registry.layout.spot_checks import SpotCheck
from models_registry.models import Evaluation, Example
from tests.factories import HOME, POLICY, teach, upload


@pytest.fixture
def client(client, admin):
    client.force_login(admin)
    return client


def table(client, url):
    return list(csv.reader(io.StringIO(client.get(url).getvalue().decode("utf-8-sig"))))[1:]


def report(client, url):
    address = client.post(url)["Location"]
    drain("train")
    return client.get(address)


def test_an_empty_installation_is_explained(client):
    assert "No examples yet" in client.get("/base/").text
    assert "at least two templates" in report(client, "/base/mislabels/start/").text
    page = report(client, "/caution/measure/").text
    assert "The replay needs 20 confirmed documents" in page
    assert "Not measured yet" in page


def test_examples_are_listed_by_class_and_exported(client):
    policy, home = teach(POLICY, (1, 2)), teach(HOME)
    assert [(node.path, node.size) for node in client.get("/base/").context["page"]] == [
        (POLICY, 2),
        (HOME, 1),
    ]
    assert [node.cover for node in client.get("/base/?q=boreal").context["page"]] == [home[0].pk]
    rows = client.get(f"/base/classes/{policy[0].template_class_id}/").context["rows"]
    assert [document for _, document in rows] == policy[::-1]
    assert [row[2] for row in table(client, "/base/export/csv/")] == [d.filename for d in policy + home]


def test_a_removed_example_keeps_its_class_and_stops_teaching(client):
    (example,) = teach(POLICY)
    teach(HOME)
    accepted = upload(POLICY, 1)
    url = f"/base/examples/{example.pk}/remove/"
    assert client.post(url, {"next": "//elsewhere.example/"})["Location"] == "/base/"
    drain("read")
    example.refresh_from_db()
    accepted.refresh_from_db()
    assert (example.status, example.template_class.path) == ("confirmed", POLICY)
    assert accepted.status in ("review", "unknown")
    assert "no longer an example" in client.post(url, follow=True).text
    assert AuditEntry.objects.filter(action="example_removed").count() == 1


def test_a_mislabel_is_shown_until_it_is_corrected(client, admin):
    wrong, *_ = teach(POLICY, range(4))
    teach(HOME, range(3))
    correct_class(wrong, HOME, by=admin)
    (pair,) = report(client, "/base/mislabels/start/").context["pairs"]
    assert (pair["document"], pair["stands"]) == (str(wrong.pk), True)
    (row,) = table(client, "/base/mislabels/export/csv/")
    assert (row[0], row[2], row[4]) == ("Likely mislabel", HOME, POLICY)
    correct_class(wrong, POLICY, by=admin)
    assert "Changed since" in client.get("/base/mislabels/").text


def test_a_rebuild_is_started_and_cancelled_from_its_page(client):
    assert "Choose one of" in client.post("/base/rebuilds/", {"method": "other"}, follow=True).text
    assert "Cancel the rebuild" in client.post("/base/rebuilds/", {"method": "published"}, follow=True).text
    assert "<progress" in client.get(f"/runs/{rebuild.current_rebuild().pk}/progress/").text
    client.post(f"/base/rebuilds/{rebuild.current_rebuild().pk}/cancel/")
    assert [row[2:5] for row in table(client, "/base/rebuilds/export/csv/")] == [
        ["admin", "published", "Cancelled"]
    ]
    assert "rebuild failed" not in client.get("/base/").text


def test_the_page_says_when_the_base_is_outdated_or_its_rebuild_failed(client, monkeypatch):
    assert "read documents differently" not in client.get("/base/").text
    monkeypatch.setattr(base, "PREPROCESSING", base.PREPROCESSING + 1)
    rebuild.REBUILD.on_failure(str(rebuild.rebuild_if_outdated().pk))
    page = client.get("/base/").text
    assert "read documents differently" in page
    assert "The last rebuild failed" in page


def test_saving_the_caution_scores_waiting_documents_again(client):
    teach(POLICY)
    waiting = upload(HOME)
    client.post("/caution/", {"caution": "strict", "percent": "2.5"})
    drain("read")
    state, before = base.base_state(), waiting.base_revision
    waiting.refresh_from_db()
    assert (state.caution, state.spot_check_share) == ("strict", 0.025)
    assert waiting.base_revision == state.revision == before + 1
    assert AuditEntry.objects.first().details == {"caution": "strict", "spot_check_share": 0.025}


@pytest.mark.parametrize(
    ("level", "percent"), [("strict", "101"), ("strict", "-1"), ("strict", "nan"), ("x", "1")]
)
def test_a_bad_setting_changes_nothing(client, level, percent):
    assert "errorlist" in client.post("/caution/", {"caution": level, "percent": percent}).text
    assert (base.base_state().caution, base.base_state().revision) == ("balanced", 1)


def test_the_trade_is_measured_on_a_sample_and_leaves_the_base_alone(client, admin, monkeypatch):
    monkeypatch.setattr(caution, "FEWEST_DOCUMENTS", 4)
    monkeypatch.setattr(caution, "MOST_DOCUMENTS", 5)
    teach(POLICY, range(3))
    teach(HOME, range(3))
    upload(HOME, 7)
    caution.set_caution(Caution.BALANCED, 0, by=admin)
    assert "a random sample of 6" in report(client, "/caution/measure/").text
    rows = table(client, "/caution/export/trade/csv/")
    assert [row[0] for row in rows] == list(Caution)
    assert rows[0] == ["bold", "0.4", "0.0"]  # Each template's first document.
    assert sum(row["count"] for row in Evaluation.objects.get().result["levels"][0]["bins"]) == 5
    assert Example.objects.count() == 6


def test_only_answered_uniform_checks_give_the_error_rate(client, admin):
    teach(POLICY, range(3))
    caution.set_caution(Caution.BOLD, 1, by=admin)
    right, wrong, undone, aimed, _unanswered = (upload(POLICY, seed) for seed in range(10, 15))
    Prediction.objects.filter(document=aimed).update(spot_check=SpotCheck.AIMED)
    correct_class(right, POLICY, by=admin)
    undo_decision(correct_class(undone, HOME, by=admin), by=admin)
    for document in wrong, aimed:
        correct_class(document, HOME, by=admin)
    assert count_checks(SpotCheck.UNIFORM) == Checks(answered=2, wrong=1, unanswered=2)
    assert "95% interval: 9.5% to 90.5%" in client.get("/caution/").text
    assert table(client, "/caution/export/spot-checks/csv/")[1] == ["aimed", "1", "1", "0", "", "", ""]
    assert (sum(row["count"] for row in live_bins("profile")), live_bins("published")) == (3, [])


@pytest.mark.parametrize(
    ("hits", "trials", "expected"), [(0, 10, (0, 0.2775)), (10, 100, (0.0552, 0.1744)), (0, 0, (0, 1))]
)
def test_the_wilson_interval(hits, trials, expected):
    assert wilson_interval(hits, trials) == pytest.approx(expected, abs=1e-4)


def test_both_ends_of_the_scale_fall_in_a_bin():
    bins = confidence_bins([(0.0, False), (1.0, True), (0.98, False)])
    assert [(row["low"], row["count"], row["right"]) for row in bins] == [(0, 1, 0), (0.97, 2, 0.5)]
