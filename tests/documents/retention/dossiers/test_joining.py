"""An archivist joins, separates and moves, through the pages and the API."""

import datetime as dt

import pytest
from django.urls import reverse

from core.errors import RefusedError
from core.models import AuditEntry
from documents.hooks import Way
from documents.retention.custody.holds import place_hold
from documents.retention.custody.listing import in_view
from documents.retention.disposal.drafts import draft_batch
from documents.retention.dossiers.mixed import count_mixed
from documents.retention.protection.models import Act
from tests.documents.retention.dossiers.cases import (
    LONG_AGO,
    file_under,
    filed,
    kept,
    mixed_pair,
    together,
)
from tests.documents.retention.records import make_record, term


@pytest.fixture
def namesakes(rule):
    return filed("aurora/apolice", "77-1", rule, ended=LONG_AGO), filed("boreal/apolice", "77-1", rule)


def confirmed(desk, url, posted, reason="Cosseguro"):
    """Ask, see the effect, and confirm it. Returns the effect."""
    effect = desk.post(url, posted).context["effect"]
    assert desk.post(url, {**posted, "seen": effect.seen, "reason": reason}).status_code == 302
    return effect


def test_joining_shows_the_effect_and_needs_a_reason(desk, namesakes, rule):
    ours, theirs = namesakes
    url, posted = reverse("dossier-join", args=[ours.pk]), {"other": theirs.pk}
    assert str(theirs.pk) in desk.post(url, {"number": "771"}).text
    seen = desk.post(url, posted).context["effect"].seen
    for hasty in ({"seen": seen}, {"seen": "stale", "reason": "Cosseguro"}):
        assert desk.post(url, posted | hasty).status_code == 200
    assert not together(*namesakes)

    assert confirmed(desk, url, posted).impact.counts["newly_due"] == 1
    assert together(*namesakes, filed("boreal/endosso", "77-1", rule), filed("aurora/endosso", "77-1", rule))
    assert theirs.changes.filter(act=Act.DOSSIER, reason="Cosseguro").count() == 1
    assert AuditEntry.objects.filter(action="dossiers_joined").count() == 1


def test_the_api_previews_a_join(api, namesakes):
    url, body = f"/retention/dossiers/{namesakes[0].pk}/join", {"other": str(namesakes[1].pk)}
    effect = {"records": 2, "shortens": True, "effects": {"newly_due": 1, "dated": 1}}
    assert api(url, body | {"preview": True}).json() == effect | {"done": False}
    assert (api(url, body).status_code, together(*namesakes)) == (422, False)
    assert api(url, body | {"reason": "Cosseguro"}).json() == effect | {"done": True}
    assert api(f"/retention/dossiers/{namesakes[1].pk}").json()["issuers"] == ["aurora", "boreal"]
    assert api(url, body | {"reason": "Outra vez"}).json()["reason"] == "same_dossier"


def test_a_joined_dossier_can_be_separated_again(desk, api, rule):
    policy, letter = filed("aurora/apolice", "7", rule, ended=LONG_AGO), make_record(rule)
    api(f"/documents/{letter.pk}/dossier", {"number": "7"})
    renewal, process = filed("aurora/apolice", "8", rule), make_record(rule, process="9/2024")
    for other in (renewal, process):
        api(f"/retention/dossiers/{policy.pk}/join", {"other": str(other.pk), "reason": "Renovação"})
    assert 'value="separate"' in desk.get(reverse("dossier", args=[policy.pk])).text
    confirmed(desk, reverse("dossier-settle", args=[policy.pk]), {"decision": "separate"})
    assert [term(one).is_due for one in (policy, letter, renewal, process)] == [True, True, False, False]
    assert together(process, make_record(process="Processo 9-2024"))
    again = api(f"/retention/dossiers/{policy.pk}/settle", {"decision": "separate", "reason": "Outra vez"})
    assert again.json()["reason"] == "one_case"


def test_a_typed_number_that_fits_two_dossiers_asks_which(desk, api, namesakes):
    letter, note = make_record(), make_record()
    url = reverse("dossier-move", args=[letter.pk])
    assert len(desk.post(url, {"number": "77-1"}).context["dossiers"]) == 2
    desk.post(url, {"number": "77-1", "other": namesakes[1].pk})
    assert api(f"/documents/{note.pk}/dossier", {"number": "77-1"}).json()["reason"] == "ambiguous_dossier"
    api(f"/documents/{note.pk}/dossier", {"number": "77-1", "issuer": "boreal"})
    assert together(letter, note, namesakes[1])


def test_leaving_a_dossier_needs_a_reason_where_it_shortens(desk, api, rule):
    policy = filed("aurora/apolice", "7", rule, ended=LONG_AGO)
    endorsement, unruled = (
        filed("aurora/endosso", "7", rule, ended=dt.date(2190, 1, 1)),
        filed("aurora/x", "7"),
    )
    assert confirmed(desk, reverse("dossier-move", args=[unruled.pk]), {"number": ""}).freed == 1
    url = f"/documents/{endorsement.pk}/dossier"
    assert api(url, {"number": ""}).json()["reason"] == "reason_needed"
    assert together(policy, endorsement)
    assert api(url, {"number": "", "reason": "De outra apólice"}).json()["dossier"] is None
    assert term(policy).is_due


def test_a_mixed_dossier_is_kept_and_listed_until_it_is_separated(desk, rule):
    ended, in_force = mixed_pair(rule)
    later = filed("boreal/endosso", "77-1", rule)
    for document in (ended, in_force, later):
        assert all("mixes issuers" in kept(document, way) for way in (Way.ERASURE, Way.DISPOSAL))
    assert not in_view("due").exists()
    with pytest.raises(RefusedError):
        draft_batch([ended.pk, in_force.pk], by=None)
    assert len(desk.get(reverse("dossiers"), {"view": "mixed"}).context["dossiers"]) == count_mixed() == 1

    effect = confirmed(desk, reverse("dossier-settle", args=[ended.pk]), {"decision": "separate"})
    assert (effect.freed, effect.impact.counts) == (1, {"undated": 2})
    assert (count_mixed(), together(in_force, later), kept(ended)) == (0, True, "")
    assert "no due date" in kept(in_force)
    assert len(desk.get(reverse("dossiers"), {"view": "namesakes"}).context["dossiers"]) == 2


def test_a_mixed_dossier_can_be_one_case(api, rule):
    ended, other = mixed_pair(rule)
    answer = api(f"/retention/dossiers/{ended.pk}/settle", {"decision": "one_case", "reason": "Cosseguro"})
    assert answer.json()["effects"] == {"erasable": 2}
    assert (kept(other), together(ended, other)) == ("", True)


def test_separating_asks_about_unknown_issuers_and_yields_to_a_hold(api, rule):
    ended, in_force = mixed_pair(rule)
    letter = make_record(rule)
    api(f"/documents/{letter.pk}/dossier", {"number": "77-1"})
    url, body = f"/retention/dossiers/{ended.pk}/settle", {"decision": "separate", "reason": "Duas"}
    assert api(url, body).json()["reason"] == "issuer_needed"
    assert api(url, body | {"rest": "boreal", "preview": True}).json()["effects"]["undated"] == 2
    place_hold([in_force.pk], "Ação", by=None)
    assert api(url, body | {"rest": "boreal"}).json()["reason"] == "dossier_held"


def test_the_table_shows_templates_and_questions(desk, rule):
    policy, endorsement = filed("aurora/apolice", "7", rule), filed("aurora/endosso", "7", rule)
    file_under(endorsement, "boreal/aditivo")
    for page in ("dossier", "custody"):
        text = desk.get(reverse(page, args=[policy.pk])).text
        assert f"<td>{policy.template_class}</td>" in text
        assert f"<td>{endorsement.template_class}</td>" in text
        assert text.count("Open question</span>") == 1
