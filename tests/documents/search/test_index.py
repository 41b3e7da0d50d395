import datetime

import pytest
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from core.jobs import drain
from core.models import Job
from documents.classification import Extract, extract_again
from documents.fulltext import engines, indexing
from documents.fulltext.index import forget_documents, refresh_names, set_extra_text, unindexed_documents
from documents.fulltext.words import indexed_words, parse_query
from documents.intake import receive_document
from documents.models import Document
from documents.reading import Line, Reading
from documents.recording import keep_extract
from documents.search import paging
from documents.search.snippets import mark_terms


def test_words_phrases_prefixes_and_numbers_are_found_as_people_type_them(arrive, search):
    arrive("Apólice de JOÃO Conceição, CPF 123.456.789-09", "Sinistro AP-2024/001", external_id="X-77")
    arrive("Conceição João, CPF 98765432100", name="Relatório_final.pdf")
    first, second = ["a.pdf"], ["Relatório_final.pdf"]
    expected = {
        "joao CONCEICAO": second + first,
        '"joão conceição"': first,
        "“conceicao joao”": second,
        "apol*": first,
        "apol": [],
        "joao sinistro": first,
        "12345678909": first,
        "123.456.789-09": first,
        "1234567*": first,
        "987.654.321-00": second,
        "ap2024001": first,
        "x-77": first,
        "relatorio": second,
        "joao OR ninguem": [],
        "joao' & (!cpf:": second + first,
    }
    assert {query: search(query) for query in expected} == expected
    assert search("joao", status="confirmed") == []


@given(st.text(max_size=40), st.text(max_size=200))
def test_any_query_becomes_plain_words_that_its_own_text_holds(query, text):
    terms = parse_query(query)
    assert all(word.isalnum() for term in terms for words in term.spellings for word in words)
    for term in terms:
        assert any(needle in indexed_words(query) for needle in term.needles())
        assert "".join(part for part, _ in mark_terms(text, [term])).strip("…") in " ".join(text.split())


def test_a_long_file_is_indexed_in_chunks_and_the_snippet_names_the_page(arrive, client, search, monkeypatch):
    monkeypatch.setattr(indexing, "CHUNK_PAGES", 2)
    document = arrive("um", "dois", "três", "quatro", "<b> Cláusula final", index=False)
    assert (search("clausula"), list(unindexed_documents())) == ([], [document])
    assert "1 document is not indexed" in client.get("/documents/").text
    drain("ocr")
    assert list(unindexed_documents()) == []
    assert (
        "Page 5:</strong> &lt;b&gt; <mark>Cláusula</mark> final" in client.get("/documents/?q=clausula").text
    )


def test_only_a_changed_reading_is_indexed_again_with_what_ocr_saw(arrive, search):
    document = arrive("antigo", "verso")
    with transaction.atomic():
        keep_extract(document, extract_again(document))
    assert not Job.objects.filter(kind="index").exists()
    with transaction.atomic():
        keep_extract(document, Extract(Reading((Line("reconhecido"),), page_count=2, scanned=True), None, 0))
    drain("ocr")
    assert (search("antigo reconhecido verso"), search("", status="unindexed")) == (["a.pdf"], [])


def test_a_file_that_is_no_pdf_is_indexed(search):
    receive_document(ContentFile("Ofício circular".encode(), "a.txt"), by=None)
    drain("read")
    drain("ocr")
    assert (search("oficio"), list(unindexed_documents())) == (["a.txt"], [])


def test_a_text_beyond_the_limit_counts_as_partly_indexed(arrive, search, monkeypatch):
    monkeypatch.setattr(engines, "MOST_CHARACTERS", 30)
    document = arrive("primeira palavra e depois muitas outras")
    assert (search("primeira"), search("outras"), list(unindexed_documents())) == (["a.pdf"], [], [document])


def test_extra_text_and_names_replace_the_earlier_ones(arrive, search):
    document = arrive("corpo", external_id="velho")
    set_extra_text(document, "prêmio")
    set_extra_text(document, "franquia")
    Document.objects.update(external_id="novo")
    refresh_names(document)
    assert [search(query) for query in ("premio", "velho", "corpo franquia novo")] == [[], [], ["a.pdf"]]


@pytest.mark.django_db(transaction=True)
def test_a_forgotten_document_leaves_no_word_in_any_table_of_the_index(arrive, search):
    def traces():
        names = connection.introspection.table_names()
        with connection.cursor() as cursor:
            for table in (
                name for name in names if name.startswith(("documents_search", "documents_passage"))
            ):
                cursor.execute(f"SELECT * FROM {table}")
                yield from (table for row in cursor.fetchall() if "zumbido" in repr(row))

    document, _ = arrive("zumbido"), arrive("outro", name="b.pdf")
    assert ("documents_search_data" in set(traces())) == (connection.vendor == "sqlite")
    forget_documents([document])
    with transaction.atomic():
        keep_extract(document, Extract(Reading((Line("zumbido"), Line("novo"))), None, 0))
    drain("ocr")
    assert (list(traces()), search("zumbido"), search("outro")) == ([], [], ["b.pdf"])


@pytest.mark.parametrize("filters", [{}, {"q": "nota"}, {"date_from": "2020-01-01"}])
@pytest.mark.parametrize("counted", [3, 1000])
def test_paging_visits_every_document_once_in_both_directions(stored, monkeypatch, filters, counted):
    monkeypatch.setattr(paging, "PAGE_SIZE", 2)
    monkeypatch.setattr(paging, "COUNT_UP_TO", counted)
    monkeypatch.setattr("documents.listing.COUNT_UP_TO", counted)
    made = {
        stored(f"nota {n}", uploaded_at="2024-01-01T00:00Z", date=datetime.date(2021, 1, 1)) for n in range(5)
    }
    pages = [paging.find_page(filters)]
    while pages[-1].has_next:
        pages.append(paging.find_page(filters, pages[-1].documents[-1].pk))
    assert [len(page.documents) for page in pages] == [2, 2, 1]
    assert {document for page in pages for document in page.documents} == made
    assert [paging.find_page(filters, page.documents[0].pk, forwards=False) for page in pages[1:]] == pages[
        :2
    ]
    assert str(pages[0].total) == ("3+" if counted == 3 else "5")


def test_a_search_makes_the_same_queries_for_one_result_or_many(client, stored, django_assert_num_queries):
    set_extra_text(stored("first"), "comum")
    with CaptureQueriesContext(connection) as few:
        client.get("/documents/?q=comum&status=accepted")
    count = len(few)
    for number in range(60):
        set_extra_text(stored(str(number), f"acme/{number}"), "comum")
    with django_assert_num_queries(count):
        assert client.get("/documents/?q=comum&status=accepted").text.count("<mark>") == 50
