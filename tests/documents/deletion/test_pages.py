import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from documents.bin import bin_documents, restore_documents
from documents.bundles.splitting import split_bundle
from documents.curation.examples import remove_example
from documents.deletion.examples import last_examples
from documents.intake import Details, receive_document
from documents.models import Document
from documents.review import correct_class
from documents.storage.files import readable_bytes
from models_registry.models import Example
from tests.documents.deletion.traces import receipt, run_jobs, scan
from tests.factories import HOME, POLICY, teach, upload, upload_bytes

pytestmark = pytest.mark.django_db


def arrive(text, source_path="", **options):
    file = ContentFile(receipt(last=text, **options), "a.pdf")
    document, _ = receive_document(file, Details(source_path), by=None)
    run_jobs()
    return document


def search(client, text, **options):
    hits = client.post(reverse("person"), {"person": text, **options}).context["hits"]
    return {document for document, _snippet, _obstacle in hits}


def test_a_person_is_found_however_the_identifier_is_written(client):
    marked = arrive("João da Silva, CPF 529.982.247-25, joao.silva@example.com, 12.ABC.345/01DE-35")
    bare = arrive("SILVA, JOAO DA 52998224725 12ABC34501DE35")
    filed = arrive("Maria Souza 111.444.777-35", "clientes/João_da_Silva/a.pdf")
    bin_documents([bare.pk], by=None)
    for number in ("529.982.247-25", "52998224725", "529 982 247 25", "12abc34501de35", "12.ABC.345/01DE-35"):
        assert search(client, number) == {marked, bare}, number
    assert search(client, "Joao.Silva@example.com") == {marked}
    assert search(client, "joao da silva") == {marked, filed}
    assert search(client, "joao da silva", any_order="on") == {marked, bare, filed}


def test_the_page_shows_the_match_its_protection_and_what_was_not_searched(client, protect):
    held, locked = arrive("Titular Ana Prado"), arrive("Ana Prado", password="secret")
    protect(held)
    bin_documents([locked.pk], by=None)
    page = client.post(reverse("person"), {"person": "ana prado"})
    assert "<mark>Ana Prado</mark>" in page.text
    assert "Held against erasure." in page.text
    assert f'value="{held.pk}"' not in page.text
    assert list(page.context["unsearched"]) == [locked]
    assert "no-store" in page["Cache-Control"]


@pytest.mark.parametrize("text", ["", "..--", "a", "\0", "a " * 50])
def test_a_search_that_names_nobody_is_refused(client, text):
    assert client.post(reverse("person"), {"person": text}).status_code == 400


def test_the_searched_text_is_stored_nowhere(client):
    assert search(client, "Zebedeu Quaresma") == set()
    assert scan({"name": b"zebedeu"}) == {}
    assert "zebedeu" not in str([dict(client.session), client.cookies]).lower()


def test_erasing_needs_the_confirmation_and_checks_again(client, protect):
    first, second = upload(seed=1), upload(seed=2)
    chosen = {"id": [first.pk, second.pk]}
    assert "Erase 2 documents?" in client.get(reverse("person-erase"), chosen).text
    client.post(reverse("person-erase"), chosen)
    assert Document.objects.count() == 2
    protect(first)
    page = client.post(reverse("person-erase"), {**chosen, "understood": "on"}, follow=True)
    assert "1 document stays. Held against erasure." in page.text
    assert list(Document.with_binned.all()) == [first]


def test_what_was_restored_meanwhile_is_not_erased_from_the_bin(client):
    first, second = upload(seed=1), upload(seed=2)
    bin_documents([first.pk, second.pk], by=None)
    restore_documents([first.pk], by=None)
    client.post(reverse("bin-erase"), {"id": [first.pk, second.pk], "understood": "on"})
    assert list(Document.with_binned.all()) == [first]


def test_parts_outlive_their_bundle_and_the_page_says_so(client, admin, django_capture_on_commit_callbacks):
    bundle = upload_bytes(receipt())
    parts = split_bundle(bundle, [1, 2], by=admin)

    def lives_on_in(*documents):
        page = client.get(reverse("person-erase"), {"id": [document.pk for document in documents]})
        return {kin for row in page.context["rows"] for kin in row.lives_on_in}

    assert (lives_on_in(bundle), lives_on_in(parts[0])) == (set(parts), {bundle})
    assert lives_on_in(bundle, *parts) == set()
    with django_capture_on_commit_callbacks(execute=True):
        client.post(reverse("person-erase"), {"id": bundle.pk, "understood": "on"})
    assert [readable_bytes(part)[:4] for part in Document.objects.filter(parent=None)] == [b"%PDF"] * 2


def test_the_newest_document_is_offered_in_place_of_the_last_example(client, staff):
    examples, (lone,) = teach(POLICY, (900, 901)), teach(HOME)
    _older, newer, leaving = (upload(seed=seed) for seed in (1, 2, 3))
    ids = [document.pk for document in (*examples, lone, leaving)]
    assert last_examples([examples[0].pk]) == []
    offers = {offer.template_class.path: offer.replacement for offer in last_examples(ids)}
    assert offers == {POLICY: newer, HOME: None}
    confirm = reverse("confirm-example", args=[newer.pk])
    assert confirm in client.get(reverse("person-erase"), {"id": ids}).text

    client.force_login(staff)
    stale = client.post(confirm, {"version": newer.version + 1, "next": "//example.com/"})
    assert stale.url == reverse("document", args=[newer.pk])
    assert not Example.objects.filter(document_id=newer.pk).exists()
    assert client.post(confirm, {"version": newer.version, "next": "/bin/?page=1"}).url == "/bin/?page=1"
    assert [offer.template_class.path for offer in last_examples(ids)] == [HOME]


def test_the_bin_offers_a_replacement_for_the_example_that_it_took(client):
    examples, other = teach(POLICY, (900, 901)), upload(seed=1)
    bin_documents([example.pk for example in examples], by=None)
    run_jobs()
    assert [offer.replacement for offer in client.get(reverse("bin")).context["offers"]] == [other]


def test_an_archivist_is_offered_no_example_and_cannot_make_one(client, archivist):
    (example,), other = teach(POLICY), upload(seed=1)
    correct_class(other, POLICY, by=None, enrol=False)
    bin_documents([example.pk], by=None)
    confirm = reverse("confirm-example", args=[other.pk])
    assert confirm in client.get(reverse("bin")).text

    client.force_login(archivist)
    assert confirm not in client.get(reverse("bin")).text
    assert client.post(confirm, {"version": other.version}).status_code == 403


def test_an_example_that_was_removed_as_wrong_is_never_the_replacement(client, admin):
    example, wrong = teach(POLICY, (900, 901))
    remove_example(wrong.pk, by=admin)
    assert [offer.replacement for offer in last_examples([example.pk])] == [None]

    client.post(reverse("confirm-example", args=[wrong.pk]), {"version": wrong.version})
    assert not Example.objects.filter(document_id=wrong.pk).exists()
