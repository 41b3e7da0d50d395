"""Scripts that run inside an installation, through `triagem shell`."""

import hashlib
import io
import itertools
import json
from datetime import timedelta
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from core.auditing.verifying import verify_chain
from core.jobs import drain
from core.models import Job, User
from core.tokens import issue_token, user_for_token
from documents.deletion.erasing import erase_documents
from documents.hooks import Way
from documents.intake import receive_document
from documents.retention.samples import history_csv
from documents.search.paging import find_page

UNCOMPARED = ("core.Job", "core.Heartbeat", "django_rq.Dashboard")


def command(*args):
    call_command(*map(str, args), stdout=(out := io.StringIO()))
    return [json.loads(line) for line in out.getvalue().splitlines()]


def prepare():
    """Index the demo, train its model, and leave a running job whose id is not the last that was given."""
    (settings.DATA_DIR / "demo-uploads" / "rows.csv").write_bytes(history_csv(20, seed=2))
    drain("ocr")
    command("retention", "train", "--small", "--json")
    drain("read")
    token = issue_token(User.objects.create_user("restored"))
    lease = {"state": "running", "attempts": 1, "lease_ends_at": timezone.now() + timedelta(days=1)}
    Job.objects.create(kind="rescore", queue="read", subject="held", **lease)
    last = Job.objects.create(kind="rescore", queue="read").pk
    Job.objects.filter(pk=last).delete()
    return {"token": token, "last_job": last}


def observe(uploads, token):
    return {
        "rows": {m._meta.label: _digest(m) for m in apps.get_models() if m._meta.label not in UNCOMPARED},
        "classes": command("classify", *sorted(Path(uploads).glob("*.pdf"))[::5], "--json"),
        "suggestions": command("retention", "suggest", f"{uploads}/rows.csv", "--json"),
        "hits": [[str(one.pk) for one in find_page({"q": q}).documents] for q in ("fiança", "boreal boleto")],
        "audit": [(chain := verify_chain()).intact, chain.head, chain.entries],
        "key": settings.SECRET_KEY,
        "verified": command("verify", "--json", "--older-than", 0)[0]["clean"],
        # Last, since it notes the use. Then that is undone, for the next snapshot.
        "user": [(user := user_for_token(token)).username, user.tokens.update(last_used_at=None)],
    }


def go_on():
    """What a restored installation does next."""
    expired = Job.objects.get(subject="held").lease_ends_at <= timezone.now()
    next_job = Job.objects.create(kind="rescore", queue="read").pk
    receive_document(ContentFile(b"Uma nota posterior", "nota.txt"), by=None)
    return {
        "expired": expired,
        "next_job": next_job,
        "intact": verify_chain().intact,
        "engine": connection.vendor,
    }


def churn():
    """Upload without end. Every other document is erased a moment later."""
    recent = []
    for number in itertools.count():
        recent.append(receive_document(ContentFile(f"Nota {number}".encode(), "nota.txt"), by=None)[0])
        if number % 2:
            erase_documents([recent.pop(-2).pk], Way.ERASURE, by=None)
        if number == 9:
            print("under way", flush=True)


def _digest(model):
    def plain(value):
        return bytes(value).hex() if isinstance(value, memoryview | bytes) else str(value)

    rows = sorted(json.dumps(row, default=plain, sort_keys=True) for row in model._base_manager.values_list())
    return [len(rows), hashlib.sha256("".join(rows).encode()).hexdigest()]
