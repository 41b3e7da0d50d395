from django.test import Client
from django.views.defaults import server_error
from pytest_django.asserts import assertContains


def test_an_unknown_address(as_admin):
    assertContains(as_admin.get("/no/such/page/"), "There is nothing at this address", status_code=404)


def test_a_page_of_another_role(client, staff):
    client.force_login(staff, "django.contrib.auth.backends.ModelBackend")
    assertContains(client.get("/users/"), "Your role does not allow this", status_code=403)


def test_a_stale_form():
    assertContains(
        Client(enforce_csrf_checks=True).post("/sign-in/"), "The form has expired", status_code=403
    )


def test_an_unlisted_server_name(client):
    response = client.get("/sign-in/", headers={"Host": "other.invalid"})
    assertContains(response, "TRIAGEM_ALLOWED_HOSTS", status_code=400)


def test_a_server_error_needs_no_database(rf):
    assertContains(server_error(rf.get("/")), "Something went wrong", status_code=500)
