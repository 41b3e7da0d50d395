import pytest
from django.test import Client

from core.models import Role, User

PASSWORD = "jatobá do cerrado"
BIA = {"username": "bia", "role": "archivist", "password1": PASSWORD, "password2": PASSWORD}
NEW = {"new_password1": PASSWORD, "new_password2": PASSWORD}


def test_a_new_user_has_the_role_and_password_given(as_admin):
    assert "Created bia." in as_admin.post("/users/new/", BIA, follow=True).text
    user = User.objects.get(username="bia")
    assert (user.role, user.check_password(PASSWORD)) == (Role.ARCHIVIST, True)


def test_a_user_without_a_password_is_for_tokens_only(as_admin):
    page = as_admin.post("/users/new/", {**BIA, "password1": "", "password2": ""}, follow=True).text
    assert "API tokens only" in page
    assert not User.objects.get(username="bia").has_usable_password()


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"username": "ADMIN"}, "username"),
        ({"username": "a b"}, "username"),
        ({"role": "owner"}, "role"),
        ({"password1": ""}, "password1"),
        ({"password2": ""}, "password2"),
        ({"password2": "another one"}, "password2"),
        ({"password1": "curta", "password2": "curta"}, "password2"),
    ],
)
def test_a_faulty_user_is_not_created(as_admin, change, field):
    assert list(as_admin.post("/users/new/", {**BIA, **change}).context["form"].errors) == [field]
    assert User.objects.count() == 1


def test_a_user_is_deactivated_and_comes_back_with_another_role(as_admin, staff):
    stored = User.objects.filter(pk=staff.pk).values_list("role", "is_active")
    as_admin.post(f"/users/{staff.pk}/", {"role": "staff"})
    assert stored.get() == ("staff", False)
    as_admin.post(f"/users/{staff.pk}/", {"role": "archivist", "active": "on"})
    assert stored.get() == ("archivist", True)


@pytest.mark.parametrize("data", [{"role": "admin"}, {"role": "staff", "active": "on"}])
def test_the_last_administrator_stays(as_admin, admin, data):
    assert "Make another user an administrator first." in as_admin.post(f"/users/{admin.pk}/", data).text
    assert User.objects.values_list("role", "is_active").get() == ("admin", True)


def test_an_administrator_who_steps_down_lands_on_a_page_they_may_see(as_admin, admin):
    User.objects.create_user("bia", password=PASSWORD, role=Role.ADMIN)
    assert as_admin.post(f"/users/{admin.pk}/", {"role": "staff", "active": "on"}).url == "/"


def test_a_password_set_by_an_administrator_lifts_a_lockout(as_admin, staff):
    visitor, attempt = Client(), {"username": "staff", "password": PASSWORD}
    assert [visitor.post("/sign-in/", attempt).status_code for _ in range(8)][-1] == 429
    as_admin.post(f"/users/{staff.pk}/password/", NEW)
    assert visitor.post("/sign-in/", attempt).url == "/"


def test_an_administrator_needs_the_old_password_to_set_their_own(as_admin, admin):
    assert as_admin.post(f"/users/{admin.pk}/password/", NEW).url == "/password/"
    assert not User.objects.get().check_password(PASSWORD)
