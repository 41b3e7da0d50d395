import pytest

from core.tokens import issue_token


@pytest.fixture(autouse=True)
def data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


@pytest.fixture
def browser(client, admin):
    client.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def bearer(admin):
    return {"Authorization": f"Bearer {issue_token(admin, label='ERP')}"}
