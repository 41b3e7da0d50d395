"""An HTTP client that keeps cookies and sends CSRF tokens as a browser does, and follows no redirect."""

from http.client import HTTPConnection, HTTPSConnection
from http.cookies import SimpleCookie
from urllib.parse import urlsplit

from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

PASSWORD = "sete-chaves-no-cofre"


class Visitor:
    def __init__(self, origin, *, tls=None, source="127.0.0.1"):
        self.origin, self.tls, self.source = origin, tls, source
        self.cookies = SimpleCookie()

    def ask(self, path, form=None, **headers):
        """The response, with its bytes in `body`. A form makes it a POST."""
        sent = {"Cookie": "; ".join(f"{name}={morsel.value}" for name, morsel in self.cookies.items())}
        if form is not None:
            token = self.cookies["csrftoken"].value
            sent |= {"Content-Type": MULTIPART_CONTENT, "Origin": self.origin, "X-CSRFToken": token}
        sent |= {name.replace("_", "-"): value for name, value in headers.items()}
        place, options = urlsplit(self.origin).netloc, {"timeout": 90, "source_address": (self.source, 0)}
        link = (
            HTTPSConnection(place, context=self.tls, **options)
            if self.tls
            else HTTPConnection(place, **options)
        )
        try:
            body = None if form is None else encode_multipart(BOUNDARY, form)
            link.request("GET" if form is None else "POST", path.removeprefix(self.origin), body, sent)
            response = link.getresponse()
            response.body = response.read()
        finally:
            link.close()
        for cookie in response.headers.get_all("Set-Cookie", ()):
            self.cookies.load(cookie)
        return response

    def become_first_administrator(self, link, name="ana"):
        assert self.ask(link).status == 200
        assert self.ask(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD}).status == 302

    def sign_in(self, name="ana", password=PASSWORD, **headers):
        self.ask("/sign-in/")
        return self.ask("/sign-in/", {"username": name, "password": password}, **headers).status
