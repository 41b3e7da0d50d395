from datetime import timedelta

import pytest
from django.utils import timezone

from core.models import ApiToken, User
from core.tokens import issue_token, user_for_token


def test_a_secret_is_shown_once_and_kept_nowhere(as_admin, staff):
    response = as_admin.post("/tokens/", {"user": staff.pk, "label": "<b>Scanner</b>"})
    secret = response.context["secret"]
    assert user_for_token(secret) == staff
    assert response.text.count(secret) == 1
    assert "no-store" in response["Cache-Control"]
    assert "messages" not in response.cookies
    later = as_admin.get("/tokens/").text
    assert "&lt;b&gt;Scanner" in later
    assert secret not in later + str(dict(as_admin.session))


def test_a_deactivated_user_gets_no_token(as_admin, staff):
    User.objects.filter(pk=staff.pk).update(is_active=False)
    response = as_admin.post("/tokens/", {"user": staff.pk, "label": "Scanner"})
    assert list(response.context["form"].errors) == ["user"]
    assert not ApiToken.objects.exists()


def test_a_revoked_token_stops_working(as_admin, staff):
    secret = issue_token(staff)
    url = f"/tokens/{ApiToken.objects.get().pk}/revoke/"
    assert as_admin.get(url).status_code == 405
    assert user_for_token(secret) == staff
    assert url not in as_admin.post(url, follow=True).text
    assert user_for_token(secret) is None


def test_sending_the_same_form_again_issues_no_second_token(as_admin, staff):
    def form_on(response):
        return {
            "user": staff.pk,
            "label": "Scanner",
            "form_key": response.context["form"]["form_key"].value(),
        }

    form = form_on(as_admin.get("/tokens/"))
    issued = as_admin.post("/tokens/", form)
    assert "has already issued" in as_admin.post("/tokens/", form, follow=True).text
    assert ApiToken.objects.count() == 1
    assert as_admin.post("/tokens/", form_on(issued)).context["secret"]


def test_a_token_works_until_it_expires_and_shows_its_last_use(as_admin, staff, monkeypatch):
    secret = as_admin.post("/tokens/", {"user": staff.pk, "label": "Scanner", "days": 2}).context["secret"]
    headers, start = {"Authorization": f"Bearer {secret}"}, timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(hours=47))
    assert as_admin.get("/api/v1/classes", headers=headers).status_code == 200
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(hours=48))
    assert as_admin.get("/api/v1/classes", headers=headers).status_code == 401
    page = as_admin.get("/tokens/").text
    assert "Expired" in page
    assert f"{timezone.localtime(start + timedelta(hours=47)):%d/%m/%Y}" in page


@pytest.mark.parametrize("days", ["0", "-1", "3651", "soon"])
def test_an_impossible_lifetime_is_refused(as_admin, staff, days):
    response = as_admin.post("/tokens/", {"user": staff.pk, "label": "Scanner", "days": days})
    assert list(response.context["form"].errors) == ["days"]
