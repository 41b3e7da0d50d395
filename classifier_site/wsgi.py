import os

from django.core.wsgi import get_wsgi_application
from django.db import connections

from core.commands import prepare_database
from core.schema import stop_when_outdated

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "classifier_site.settings")
application = get_wsgi_application()
prepare_database()
connections.close_all()  # A server that forks must not share this connection.
stop_when_outdated()
