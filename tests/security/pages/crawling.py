"""Every page and download of an installation, found from the URL configuration and from the pages' links."""

import re
from collections import Counter, deque
from dataclasses import dataclass, field
from functools import cached_property
from html.parser import HTMLParser
from itertools import product
from urllib.parse import parse_qs, urljoin, urlsplit

from django.apps import apps
from django.contrib.admindocs.views import simplify_regex
from django.db import transaction
from django.urls import Resolver404, URLResolver, get_resolver, resolve

from documents.models import Document

SAME_SHAPE = 4
_LINKS = ("href", "src", "hx-get")


def patterns(entries=None, prefix=""):
    """Each route's name, with its address as in /users/<int:pk>/. Routes of one address share a name."""
    entries = get_resolver().url_patterns if entries is None else entries
    for entry in entries:
        pattern = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            yield from patterns(entry.url_patterns, pattern)
        else:
            first = next(other for other in entries if str(other.pattern) == str(entry.pattern))
            yield getattr(first, "name", entry.name), simplify_regex(pattern)


def addresses(pattern, ids, numbers):
    def choices(part):
        if not part.startswith("<"):
            return [part]
        if "format" in part:
            return ["csv", "xlsx"]
        if "number" in part:
            return ["1"]
        return (
            numbers if part.startswith("<int:") else ids if part.startswith("<uuid:") else [ids[0], *numbers]
        )

    return ["".join(map(str, parts)) for parts in product(*map(choices, re.split("(<[^>]+>)", pattern)))]


@dataclass
class Form:
    method: str
    action: str
    values: dict = field(default_factory=dict)
    buttons: list = field(default_factory=list)  # Each an address and the value that it adds.


class Markup(HTMLParser):
    def __init__(self, html, url):
        super().__init__()
        self.url, self.tags, self.links, self.forms, self._select = url, [], [], [], None
        self.feed(html)

    def handle_starttag(self, tag, pairs):
        attrs = {name: value or "" for name, value in pairs}
        self.tags.append((tag, attrs))
        self.links += [urljoin(self.url, attrs[name]) for name in _LINKS if attrs.get(name)]
        if tag == "form" or "hx-post" in attrs:
            method = "POST" if "hx-post" in attrs else attrs.get("method", "GET").upper()
            self.forms.append(Form(method, urljoin(self.url, attrs.get("hx-post", attrs.get("action", "")))))
        if not self.forms:
            return
        form, name = self.forms[-1], attrs.get("name")
        if tag == "button" and (name or "formaction" in attrs):
            action = urljoin(self.url, attrs.get("formaction", form.action))
            form.buttons.append((action, {name: attrs.get("value", "")} if name else {}))
        elif tag in ("input", "textarea") and name and attrs.get("type") != "file":
            usual = {"date": "2020-01-02", "number": "1"}.get(attrs.get("type"), "texto")
            form.values.setdefault(name, attrs.get("value") or (usual if form.method == "POST" else ""))
        elif tag == "select":
            self._select = name
        elif tag == "option" and self._select and attrs.get("value"):
            form.values.setdefault(self._select, attrs["value"])


@dataclass
class Answer:
    url: str
    name: str
    status: int
    headers: dict
    body: bytes

    @cached_property
    def markup(self):
        is_page = "Content-Disposition" not in self.headers and "text/html" in self.headers.get(
            "Content-Type", ""
        )
        return Markup(self.body.decode(), self.url) if is_page else None


def ask(client, method, url, data=None, **options):
    """One request, whose changes are undone."""
    cookies = {name: morsel.copy() for name, morsel in client.cookies.items()}
    with transaction.atomic():
        response = getattr(client, method.lower())(url, data, **options)
        body = response.getvalue()
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.update(cookies)
    return Answer(url, name_of(url), response.status_code, dict(response.headers), body)


def name_of(url):
    try:
        return resolve(urlsplit(url).path).url_name
    except Resolver404:
        return None


def _first_and_last(model):
    ids = model._base_manager.order_by("pk").values_list("pk", flat=True)
    return [pk for pk in (ids.first(), ids.last()) if isinstance(pk, int)]


def crawl(client, more=()):
    """A few links of each shape come first. Then each route that none reached is tried with stored ids."""
    answers, seen, shapes = [], set(), Counter()

    def follow(urls):
        queue = deque(urls)
        while queue:
            parts = urlsplit(queue.popleft())
            url = f"{parts.path}?{parts.query}".rstrip("?")
            query = parse_qs(parts.query)
            shape = (name_of(url), *sorted(query), *query.get("format", ()), *query.get("table", ()))
            enough = url not in more and shapes[shape] >= (1 if query else SAME_SHAPE)
            if parts.netloc or not shape[0] or url in seen or enough:
                continue
            seen.add(url)
            answer = ask(client, "GET", url)
            answers.append(answer)
            shapes[shape] += answer.status not in (302, 404) and url not in more
            queue += answer.markup.links if answer.markup else []
            queue += [urljoin(url, answer.headers["Location"])] if "Location" in answer.headers else []

    for url in (*more, *(pattern for _name, pattern in patterns() if "<" not in pattern)):
        follow([url])
    ids = list(Document.objects.order_by("uploaded_at").values_list("pk", flat=True))
    numbers = sorted(
        {pk for model in apps.get_models() if model._meta.managed for pk in _first_and_last(model)}
    )
    for name, pattern in patterns():
        for url in addresses(pattern, ids, numbers):
            if any(answer.name == name and answer.status in (200, 403, 405) for answer in answers):
                break
            follow([url])
    return answers
