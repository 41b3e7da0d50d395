import pytest
from django.test import Client

from core.models import Role, User
from core.tokens import issue_token, user_for_token
from core.units import confine_user, unit_named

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


@pytest.fixture
def recife(db):
    return unit_named("Recife", by=None)


def test_reactivating_revives_no_session_and_no_token(as_admin, staff):
    browser, secret = Client(), issue_token(staff)
    browser.force_login(staff, "django.contrib.auth.backends.ModelBackend")
    assert browser.get("/password/").status_code == 200
    as_admin.post(f"/users/{staff.pk}/", {"role": "staff"})
    as_admin.post(f"/users/{staff.pk}/", {"role": "staff", "active": "on"})
    assert (browser.get("/password/").status_code, user_for_token(secret)) == (302, None)
    assert user_for_token(issue_token(staff)) == staff


def test_a_change_of_role_keeps_tokens(as_admin, staff):
    secret = issue_token(staff)
    as_admin.post(f"/users/{staff.pk}/", {"role": "archivist", "active": "on"})
    assert user_for_token(secret).role == Role.ARCHIVIST


def test_a_new_user_is_confined_to_the_ticked_units(as_admin, recife):
    page = as_admin.post("/users/new/", {**BIA, "units": [recife.pk]}, follow=True).text
    assert User.objects.get(username="bia").unit_names == ("Recife",)
    assert "<td>Recife</td>" in page


def test_a_unit_that_was_deleted_meanwhile_does_not_leave_a_new_user_unconfined(as_admin):
    assert list(as_admin.post("/users/new/", {**BIA, "units": [7]}).context["form"].errors) == ["units"]


def test_a_user_loses_their_last_unit_only_when_that_is_asked_for(as_admin, staff, recife):
    url, form = f"/users/{staff.pk}/", {"role": "staff", "active": "on"}
    as_admin.post(url, {**form, "units": [recife.pk]})
    assert "Tick a unit" in as_admin.post(url, form).text
    assert list(staff.units.all()) == [recife]
    as_admin.post(url, {**form, "every_unit": "on"})
    assert not staff.units.exists()


@pytest.mark.parametrize("other", ["confined", "from the provider", "tokens only"])
def test_the_last_administrator_of_every_unit_cannot_be_confined(as_admin, admin, recife, other):
    password = None if other == "tokens only" else PASSWORD
    issuer = "https://id.example" if other == "from the provider" else ""
    bia = User.objects.create_user("bia", password=password, role=Role.ADMIN, issuer=issuer)
    confine_user(bia, [recife] if other == "confined" else [], by=None)
    form = {"role": "admin", "active": "on", "units": [recife.pk]}
    assert "Make another user an administrator first." in as_admin.post(f"/users/{admin.pk}/", form).text
    assert not admin.units.exists()
