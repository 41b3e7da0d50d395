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
