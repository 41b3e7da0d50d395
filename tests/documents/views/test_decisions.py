import pytest
from django.test import Client
from django.utils import timezone

from documents.models import Decision, Document
from documents.reviewing.choices import suggested_choices
from documents.samples import text_pdf
from models_registry.classes import ensure_class
from models_registry.models import Example, TemplateClass
from tests.factories import HOME


def offered(client, **query):
    return client.get("/review/", query, follow=True).context.get("document")


def test_a_decision_passes_over_what_it_settled_and_offers_undo(client, arrive, decide):
    recipe = text_pdf(["Misture a farinha com os ovos, junte o leite aos poucos e asse em forno brando."] * 8)
    first, twin, other = arrive(0), arrive(1), arrive(2, data=recipe)
    response = decide(first, "Aurora / Auto")
    twin.refresh_from_db()
    assert (twin.status, response.context["document"]) == ("accepted", other)
    assert not any(choice.selected for choice in response.context["choices"])
    undo = f"/decisions/{Decision.objects.get().pk}/undo/"
    assert undo in response.text
    assert client.post(undo, follow=True).context["document"].status == "unknown"
    assert not Example.objects.exists()
    assert "already undone" in client.post(undo, follow=True).text


def test_a_stale_decision_is_refused(arrive, decide):
    document = arrive()
    decide(document, "a")
    assert "changed after you opened it" in decide(document, "b").text
    assert Document.objects.get().template_class.path == "a"


@pytest.mark.parametrize(("choice", "error"), [("", "Choose a template"), ("?", "needs a letter or a digit")])
def test_a_bad_choice_decides_nothing(arrive, decide, choice, error):
    assert error in decide(arrive(), choice).text
    assert not Decision.objects.exists()


def test_two_reviewers_get_different_documents_until_a_claim_expires(client, admin, arrive):
    first, second, colleague = arrive(0), arrive(1, HOME), Client()
    colleague.force_login(admin)
    assert [offered(client), offered(colleague), offered(client)] == [first, second, first]
    assert offered(colleague, after=second.pk) == second
    Document.objects.update(claimed_until=timezone.now())
    assert offered(colleague, after=second.pk) == first


def test_undo_goes_back_through_the_last_ten_decisions(client, arrive, decide):
    documents = [arrive(seed, data=b"%%PDF-1.4 broken %d" % seed) for seed in range(11)]
    response, undone = [decide(document, "a") for document in documents][-1], []
    while decision := response.context["last_decision"]:
        response = client.post(f"/decisions/{decision.pk}/undo/", follow=True)
        undone.append(response.context["document"])
    assert undone == documents[:0:-1]


def test_an_archived_template_is_not_suggested(arrive, decide):
    decide(arrive(0), "a/b")
    document = arrive(1)
    assert [choice.node.path for choice in suggested_choices(document)] == ["a/b"]
    TemplateClass.objects.update(archived=True)
    assert suggested_choices(document) == []


@pytest.mark.parametrize(
    ("text", "selected", "new"),
    [
        ("apol", ["acme/apolice/v10"], ["apol"]),
        ("ACME / apolice", ["acme/apolice"], []),
        ("Acme / Apólice / v1", [], ["v1"]),
        ("Acme / Vida / v1", [], ["Vida", "v1"]),
    ],
)
def test_typing_tells_known_templates_from_new_ones(client, text, selected, new):
    ensure_class("Acme / Apólice / v10")
    typed = client.get("/classes/search/", {"q": text}).context["typed"]
    assert ([choice.node.path for choice in typed.matches if choice.selected], typed.new) == (selected, new)
