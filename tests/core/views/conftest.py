import pytest


@pytest.fixture
def as_admin(client, admin):
    """A browser signed in as the only administrator."""
    admin.set_password("ipê amarelo 71")
    admin.save()
    client.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    return client
