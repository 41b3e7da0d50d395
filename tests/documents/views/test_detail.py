import io

from pypdf import PdfWriter

from core.jobs import drain
from documents.models import Document
from documents.samples import make_sample, text_pdf

WORDING = ["O presente endosso altera as condições da apólice a partir desta data."] * 8


def test_pages_are_private_images_and_the_download_is_the_original(client, arrive):
    url = f"/documents/{arrive().pk}/"
    page = client.get(f"{url}pages/1/")
    assert (page["Content-Type"], page["Cache-Control"]) == ("image/jpeg", "private, max-age=3600")
    assert client.get(f"{url}pages/99/").status_code == 404
    assert client.get(f"{url}download/").getvalue() == make_sample("aurora/apolice-auto/v1").data


def test_an_unreadable_file_shows_its_reason_and_can_be_classed(client, arrive, decide):
    document = arrive(data=b"a photo")
    assert "The file is of no kind that is read" in client.get(f"/documents/{document.pk}/").text
    assert client.get(f"/documents/{document.pk}/thumbnail/").url == "/static/no-preview.svg"
    decide(document, "Fotos")
    assert Document.objects.get().status == "confirmed"


def test_a_failed_document_can_be_read_again(client, arrive):
    url = f"/documents/{arrive().pk}/"
    Document.objects.update(status="unreadable", reason="processing_failed")
    assert f"{url}retry/" in client.get(url).text
    client.post(f"{url}retry/")
    assert client.get(f"{url}ready/").status_code == 204
    drain("read")
    assert client.get(f"{url}ready/")["HX-Refresh"] == "true"


def test_a_locked_file_takes_its_password(client, arrive):
    writer, locked = PdfWriter(clone_from=io.BytesIO(make_sample("duna/endosso/v1").data)), io.BytesIO()
    writer.encrypt("abre-te")
    writer.write(locked)
    unlock = f"/documents/{arrive(data=locked.getvalue()).pk}/unlock/"
    assert "does not open the PDF" in client.post(unlock, {"password": "x"}, follow=True).text
    client.post(unlock, {"password": "abre-te"})
    drain("read")
    assert Document.objects.get().status == "unknown"


def test_an_absent_date_shows_as_absent_until_it_is_given(client, arrive):
    url = f"/documents/{arrive().pk}/"
    assert "<dd>Not given</dd>" in client.post(f"{url}describe/", {"date": "soon"}, follow=True).text
    assert "<dd>04/03/2020</dd>" in client.post(f"{url}describe/", {"date": "2020-03-04"}, follow=True).text


def test_terms_are_added_released_and_reset(client, arrive):
    name = "Marta Queiroz Lima"
    url = f"/documents/{arrive(data=text_pdf([f'Segurado: {name}', *WORDING])).pk}/terms/change/"

    def redacted(**change):
        return [term.text.title() for term, _ in client.post(url, change).context["terms"]]

    assert name not in redacted(release=name)
    assert name in redacted(reset=name)
    redacted(add="Endosso")
    assert "at most" in client.post(url, {"add": "x" * 201}).text
    assert Document.objects.values_list("added_terms", "released_terms").get() == (["Endosso"], [])
