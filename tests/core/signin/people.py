"""What a person does at the sign-in pages."""

import re

import pyotp
from django.test import Client
from django.utils import timezone

PASSWORD = "ipê amarelo 71"


def sign_in(name, password=PASSWORD, **more):
    browser = Client()
    browser.answer = browser.post("/sign-in/", {"username": name, "password": password, **more})
    return browser


def is_in(browser):
    return browser.get("/second-factor/").status_code == 200


class Phone:
    """An authenticator app that has read the key on a page."""

    def __init__(self, page):
        self.key = re.search(r'id="key">([^<]+)', page)[1].replace(" ", "")

    def code(self, steps=0):
        return pyotp.TOTP(self.key).at(timezone.now(), counter_offset=steps)


def set_up_phone(browser, url="/second-factor/"):
    phone = Phone(browser.get(url).text)
    phone.recovery = browser.post(url, {"code": phone.code(-1), "password": PASSWORD}).context["codes"]
    return phone
