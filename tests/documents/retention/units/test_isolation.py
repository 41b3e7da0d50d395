"""Nothing that one branch is shown depends on what another has, and another's ids do nothing."""

import datetime
import re
import uuid

from django.apps import apps
from django.urls import reverse

from documents.retention.custody.listing import VIEWS
from documents.retention.dossiers import listing
from documents.retention.models import Edition
from tests.documents.retention.units.branches import (
    keeping_suggestions,
    own_rule,
    plant_retention,
    shared_rule,
)
from tests.security.pages.crawling import ask, patterns

API = "/api/v1"
# A form's token and moment, and the time and signature that end a cursor.
_VARYING = re.compile(
    rb'(name="(csrfmiddlewaretoken|shown_at)" value=|"X-CSRFToken": )"[^"]*"|:\w+:[\w-]{43}"'
)


def lists():
    yield from (pattern for _name, pattern in patterns() if "/retention/" in pattern and "<" not in pattern)
    yield from (f"{API}/retention/records?view={view}" for view in (*VIEWS, "waiting"))
    yield from (f"{API}/retention/dossiers?view={view}" for view in listing.VIEWS)
    yield from (f"{API}/retention/dossiers?{query}" for query in ("limit=1", "number=9922"))
    yield from ("/", "/retention/records/?state=all", "/retention/dossiers/?number=9922")
    yield from ("/retention/due/export.csv?view=all", "/retention/dossiers/export.csv")
    yield from (f"/retention/schedule/?edition={edition.pk}" for edition in Edition.objects.all())
    yield f"{reverse('question')}?cause=former&rule={shared_rule().pk}"
    yield reverse("rule", args=[shared_rule().pk])


def of_document(pk):
    yield from (f"{API}/documents/{pk}/retention{end}" for end in ("", "/history"))
    yield from (f"{API}/retention/dossiers/{pk}", f"{API}/retention/questions?document={pk}")
    yield from (reverse(name, args=[pk]) for name in ("record", "custody", "dossier"))
    yield f"{reverse('retention')}?after={pk}"


def of_hold(pk):
    yield from (reverse(name, args=[pk]) for name in ("hold", "hold-release"))
    yield from (f"{API}/retention/holds/{pk}{end}" for end in ("", "/effect"))
    yield from (f"{API}/retention/records?hold={pk}", f"{reverse('due')}?view=held&hold={pk}")


def of_batch(pk):
    yield from (
        reverse(f"disposal-{name}", args=[pk]) for name in ("batch", "progress", "list", "certificate")
    )


def of_import(pk):
    yield from (reverse(f"history-{name}", args=[pk]) for name in ("import", "progress"))


def things(branch):
    """Each id that the branch has, with the function that gives its addresses."""
    names = ("in_process", "eliminated")
    yield from ((of_document, branch.documents[name].pk) for name in names)
    yield of_hold, branch.hold.pk
    yield from ((of_batch, branch.batches[step].pk) for step in ("submitted", "eliminated"))
    yield of_import, branch.table.pk


def shown(client, url):
    answer = ask(client, "GET", url)
    return answer.status, answer.headers.get("Location"), _VARYING.sub(b"", answer.body).decode()


def stored_rows():
    models = [*apps.get_app_config("retention").get_models(), apps.get_model("documents.Document")]
    return {model: list(model._base_manager.order_by("pk").values()) for model in models}


def test_another_branch_changes_no_answer_and_its_ids_are_like_unknown_ones(desk_of, archivist, monkeypatch):
    monkeypatch.setattr("core.operations.queues.STALLED_AFTER", datetime.timedelta(days=1))  # Its banner.
    own_rule("Sul")
    north = plant_retention("Norte", "pitanga", "9911")
    desk = desk_of(north.second)
    urls = [*lists(), *(url for addresses, pk in things(north) for url in addresses(pk))]
    before = {url: shown(desk, url) for url in urls}
    assert {status for status, *_rest in before.values()} == {200, 302, 403, 404, 405, 410}

    with keeping_suggestions():
        south = plant_retention("Sul", "jabuticaba", "9922")

    for url in urls:
        assert shown(desk, url) == before[url], url
    for addresses, pk in things(south):
        unknown = uuid.uuid4() if isinstance(pk, uuid.UUID) else 987654
        for theirs, nobodys in zip(addresses(pk), addresses(unknown), strict=True):
            status, location, body = shown(desk, nobodys)
            assert shown(desk, theirs) == (status, location, body.replace(str(unknown), str(pk))), theirs

    head_office = desk_of(archivist)
    for url in ("records/?state=all", "due/", "holds/", "history/", "disposal/", "dossiers/export.csv"):
        assert all(
            word in shown(head_office, f"/retention/{url}")[2] for word in ("pitanga", "jabuticaba")
        ), url
    assert shown(head_office, f"{API}/documents/{south.documents['eliminated'].pk}/retention")[0] == 410

    rows = stored_rows()
    for url, data in posts(south, north):
        as_json = {"content_type": "application/json"} if url.startswith(API) else {}
        assert desk.post(url, data, **as_json).status_code in (200, 302, 404, 409, 422), url
        assert stored_rows() == rows, (url, data)


def posts(theirs, own):
    """Every act, aimed at another branch's ids."""
    ids = {name: str(document.pk) for name, document in theirs.documents.items()}
    due, member, mine, rule = ids["due"], ids["in_own"], own.documents["in_own"].pk, shared_rule().pk
    event, reason = {"date": "2020-01-02", "name": "Outro"}, {"reason": "Motivo"}
    decision = {"seen": f"{ids['waiting']}:1:", "choice": rule, "action": "change", **reason}
    yield from (
        (url, decision) for url in (reverse("records"), reverse("record", args=[own.documents["due"].pk]))
    )
    yield reverse("retention-undo", args=[theirs.decision]), {}
    for action in ("event", "own_dates", "accept", "hold"):
        for name in ("due-act", "selection-retention"):
            yield reverse(name), {"id": due, "action": action, **event, **reason}
    yield reverse("due-act"), {"id": mine, "action": "hold", "hold": theirs.hold.pk}
    yield reverse("custody", args=[due]), {"action": "discard", **reason}
    their_event = theirs.documents["in_process"].events.first().pk
    yield reverse("custody", args=[own.documents["in_process"].pk]), {"withdraw": their_event, **reason}
    yield reverse("hold-release", args=[theirs.hold.pk]), reason
    yield reverse("hold", args=[theirs.search.pk]), {"criterion": theirs.search.criteria.get().pk, **reason}
    yield reverse("holds-waiting"), {"id": due, "action": "hold", **reason}
    answer = {"id": ids["asked"], "answer": "accept", "shown_at": "2199-01-01", **reason}
    yield f"{reverse('question')}?cause=former&rule={rule}", answer
    yield reverse("dossier", args=[member]), {"choice": own_rule("Norte").pk, **reason}
    yield from (
        (reverse(f"dossier-{name}", args=[mine]), {"other": member, "number": "9922"})
        for name in ("move", "join")
    )
    yield reverse("disposal-new"), {"id": due}
    yield reverse("disposal-new"), {"all": "1", "unit": "Sul"}
    draft = theirs.batches["drafted"]
    yield reverse("disposal-act", args=[draft.pk]), {"action": "cancel", "version": draft.version}
    yield reverse("history-cancel", args=[theirs.table.pk]), {}
    yield f"{API}/documents/{ids['waiting']}/retention", {"rule": rule, "version": 1, **reason}
    yield f"{API}/documents/{due}/events", event
    for key in ({"id": due}, {"external_id": theirs.documents["due"].external_id}, {"dossier": "9922"}):
        yield f"{API}/retention/events", {"events": [event | key]}
    yield f"{API}/documents/{mine}/dossier", {"number": "9922", "beside": member, **reason}
    yield f"{API}/retention/dossiers/{mine}/join", {"other": member, **reason}
    yield f"{API}/retention/dossiers/{member}/rule", {"rule": own_rule("Norte").pk, **reason}
    yield f"{API}/retention/holds", {"documents": [due], **reason}
    yield f"{API}/retention/holds/{theirs.hold.pk}/documents", {"documents": [str(mine)]}
    yield f"{API}/retention/holds/{theirs.hold.pk}/release", reason
    yield f"{API}/retention/questions/{theirs.documents['asked'].questions.get().pk}", {"answer": "keep"}
