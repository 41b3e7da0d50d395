import re

from core.tokens import issue_token
from documents.samples import text_pdf

LINES = ["Corretora: Zimbrolândia", *["O presente endosso altera as condições da apólice nesta data."] * 8]


def badges(response):
    return dict(re.findall(r'<span>([^<]+) <span class="badge[^>]*>([^<]+)', response.text))


def test_a_term_that_is_not_in_the_document_says_so(client, arrive):
    url = f"/documents/{arrive(data=text_pdf(LINES)).pk}/terms/change/"
    assert "not found in the text" not in client.post(url, {"add": "ZIMBROLANDIA"}).text
    client.post(url, {"add": "Zimbro"})
    response = client.post(url, {"release": "Marta Lima"})
    assert badges(response) == {"ZIMBROLANDIA": "Added", "Zimbro": "Not found", "Marta Lima": "Not found"}
    assert "2 terms were not found" in response.text


def test_so_does_one_that_the_api_sent(client, staff, arrive):
    pk, headers = arrive(data=text_pdf(LINES)).pk, {"Authorization": f"Bearer {issue_token(staff)}"}
    review = {"class": "acme", "redact": ["endosso", "sinistro"]}
    client.post(f"/api/v1/documents/{pk}/review", review, "application/json", headers=headers)
    assert badges(client.get(f"/documents/{pk}/terms/")) == {"endosso": "Added", "sinistro": "Not found"}
