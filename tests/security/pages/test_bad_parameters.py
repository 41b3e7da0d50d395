"""No parameter, however wrong, is a server error.

Each link and form of the crawl is sent once to learn which parameters its view reads. Each of those then gets
the next bad value in turn. TRIAGEM_FULL_SWEEP=1 gives each all of them, which takes some minutes.
"""

import os
from itertools import cycle
from unittest.mock import patch
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.http import QueryDict
from django.urls import reverse

from documents.models import Document
from tests.security.pages.crawling import addresses, ask, name_of, patterns
from tests.security.pages.planting import hostile
from tests.security.pages.test_hostile_text import described

FULL = bool(os.environ.get("TRIAGEM_FULL_SWEEP"))
HOSTILE = hostile("file", "\r\nX-Zq: 1/..\\")
BAD = [
    "a\x00b",
    "9" * 30,
    "",
    "-1",
    "²",
    "x" * 50_000,
    "9" * 5000,
    "NaN",
    "9999-12-31",
    "0001-01-01",
    HOSTILE,
]
BAD_JSON = ["a\x00b", "\ud800", "", "x" * 50_000, 10**30, -1, 1.5, None, [], [None], ["\ud800\x00"], {"a": 1}]


def requests_of(answers):
    """One request of each shape: its method, path, query and form."""
    found = {}

    def add(method, url, values):
        parts = urlsplit(url)
        values.pop("all", None)  # Acting on every document each time would be slow.
        query = dict(parse_qsl(parts.query)) | (values if method == "GET" else {})
        shape = (method, name_of(url), values.get("action"), "format" in query)
        found.setdefault(shape, (method, parts.path, query, values if method == "POST" else {}))

    for answer in answers:
        if answer.status == 200:
            add("GET", answer.url, {})
        for form in answer.markup.forms if answer.markup else ():
            for action, value in (*form.buttons, (form.action, {})):
                add("POST" if form.method == "POST" else "GET", action, form.values | value)
    for answer in answers:
        if answer.status == 405:
            add("POST", answer.url, {})
    return [request for request in found.values() if not request[1].startswith("/api/")]


def send(client, method, path, query, form, **options):
    return ask(client, method, f"{path}?{urlencode(query)}", form or None, **options)


def parameters_read(client, request):
    read = set()

    def spying(name):
        def spy(self, key, *args, **options):
            read.add(key)
            return original(self, key, *args, **options)

        original = getattr(QueryDict, name)
        return spy

    with patch.multiple(
        QueryDict, **{name: spying(name) for name in ("__getitem__", "getlist", "__contains__")}
    ):
        answer = send(client, *request)
    return answer, sorted(read - {"csrfmiddlewaretoken"})


def test_no_parameter_of_a_page_is_a_server_error(site):
    values, answers = cycle(BAD), []
    for request in requests_of(site.answers):
        method, path, query, form = request
        answer, names = parameters_read(site.client, request)
        answers.append(answer)
        for name in names:
            for value in BAD if FULL else [next(values)]:
                changed = (
                    (query | {name: value}, form)
                    if name in query or method == "GET"
                    else (query, form | {name: value})
                )
                answer = send(site.client, method, path, *changed, follow=value == HOSTILE)
                answer.url = f"{method} {path} {name}={value[:12]!r}"
                answers.append(answer)
    assert len(answers) > 300
    assert not (found := described(a for a in answers if a.status >= 500 or "=zq" in a.url)), found


def test_no_part_of_an_address_is_a_server_error(site):
    stored = Document.objects.earliest("uploaded_at").pk
    urls = {
        url.replace("csv", "%00").replace("/pages/1/", f"/pages/{number}/")
        for _name, pattern in patterns()
        for number in (0, 10**30)
        for url in addresses(pattern, [stored if "uuid" in pattern else "%00"], [number])
        if "<" in pattern and ("<int" in pattern or "<uuid" not in pattern)
    }
    answers = [ask(site.client, method, url) for url in sorted(urls) for method in ("GET", "POST")]
    assert [answer.url for answer in answers if answer.status >= 500] == []


def test_no_value_sent_to_the_api_is_a_server_error(site):
    """The routes and their fields come from the API's own description."""
    description = site.client.get(reverse("api:openapi-json")).json()
    stored = Document.objects.filter(field_values__isnull=False).earliest("uploaded_at").pk
    usual = {
        "date": "2020-01-02",
        "type": "text",
        "value": "Via",
        "class": "a/b",
        "dossier": "",
        "id": str(stored),
    }

    def bodies(schema):
        """A plausible body first, then that body with each field wrong in each way."""
        schema = (
            description["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
            if "$ref" in schema
            else schema
        )
        fields = schema.get("properties", {})
        inner = {name: list(bodies(f["items"])) for name, f in fields.items() if "$ref" in f.get("items", {})}
        good = {
            name: usual.get(name, "texto")
            for name in fields
            if name in usual or name in schema.get("required", ())
        }
        good |= {name: found[:1] for name, found in inner.items()}
        yield good
        yield from (good | {name: bad} for name in fields for bad in BAD_JSON)
        yield from (good | {name: [body]} for name, found in inner.items() for body in found)

    failed, asked = [], 0
    for path, operations in description["paths"].items():
        url = path.replace("{id}", str(stored))
        for method, operation in operations.items():
            names = [p["name"] for p in operation.get("parameters", ()) if p["in"] == "query"]
            sent = [(f"{url}?{urlencode({name: bad})}", None) for name in names for bad in BAD]
            if schema := operation.get("requestBody", {}).get("content", {}).get("application/json"):
                sent += [(url, body) for body in (*bodies(schema["schema"]), "[" * 50_000, "{", b"\xff")]
            for address, body in sent:
                options = {} if method == "get" else {"content_type": "application/json"}
                asked += 1
                if ask(site.client, method, address, body, **options).status >= 500:
                    failed.append(f"{address[:99]} {body!a:.150}")
    assert asked > 100
    assert not failed, "\n".join(failed)
