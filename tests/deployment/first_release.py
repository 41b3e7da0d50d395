"""An installation as the first release left it, made through the migrations. It runs in `triagem shell`."""

from django.core.files.base import ContentFile
from django.db.migrations.loader import MigrationLoader

from core.backup.schema import migrate_to, models_at
from core.jobs import drain
from core.models import Role, User
from documents.inflow.jobs import receive_zip
from documents.retention.decisions import confirm_retention
from documents.retention.history.imports import HISTORY, receive_table
from documents.retention.history.jobs import start_import
from documents.retention.models import Rule
from models_registry.models import Evaluation
from tests.documents.deletion.traces import receipt, zipped
from tests.factories import HOME, POLICY, teach, upload

LAST_MIGRATIONS = {"core": 4, "documents": 9, "fields": 1, "models_registry": 5, "retention": 4}
LAST_MIGRATIONS |= dict.fromkeys(
    ("desk", "doctypes", "tables", "columns", "handover", "mail", "mailboxes"), 0
)
MISSED = "Wanderleia"
FILE_NAME = "plinquevaro"


def leave_as_released():
    ana = User.objects.create_user("ana", role=Role.ADMIN)
    teach(POLICY)
    accepted, _waiting = upload(POLICY, 1), upload(HOME)
    confirm_retention(accepted.record, Rule.objects.get(code="5 anos"), by=ana, reason="Contrato.")
    for number in range(2):  # The second stays queued, and so does the ZIP.
        drain("train")
        table = ContentFile(f"t,l\nata {'ab'[number]},5 anos\n".encode(), f"{FILE_NAME}.csv")
        start_import(receive_table(table, HISTORY, by=ana), {"columns": {"text": "t", "label": "l"}})
    receive_zip(ContentFile(zipped({f"{FILE_NAME}.pdf": receipt()}), f"{FILE_NAME}.zip"), by=ana)
    Evaluation.objects.create(pk=3, kind="research", state="failed")  # It has the ZIP's id.

    known = MigrationLoader(None).graph.nodes
    released = [f"{app}.{name}" for app, name in known if int(name[:4]) <= LAST_MIGRATIONS.get(app, 9999)]
    migrate_to(released)
    model = models_at(released).get_model
    model("models_registry.Scheme").objects.update(preprocessing=1)
    model("models_registry.TrainingText").objects.update(text=f"Nome: {MISSED} █")
    summary = {"lines": [[f"Nome: {MISSED} █", 1, 0, 0, "", 10]], "metadata": [], "pictures": []}
    for label in ("models_registry.Example", "documents.Extraction"):
        model(label).objects.update(summary=summary)
