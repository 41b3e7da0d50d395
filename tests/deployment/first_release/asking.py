"""Questions that the first release and today's are both asked, through `triagem shell`."""

import hashlib
import io
import json
from pathlib import Path

from django.core.management import call_command
from django.test import Client

PASSWORD = "sete-chaves-no-cofre"
MISSED = "Wanderleia"  # The first release's redaction leaves it in the sentence below.
SENTENCE = f"Falar com a {MISSED} na portaria"
FILE_NAME = "plinquevaro"


def command(*args):
    call_command(*map(str, args), stdout=(out := io.StringIO()))
    return [json.loads(line) for line in out.getvalue().splitlines()]


def answers(folder, token, ids):
    """What people and programs get from the stored documents, the examples and the retention model."""
    client = Client(headers={"Authorization": f"Bearer {token}", "Host": "localhost"})

    def document(pk):
        found = client.get(f"/api/v1/documents/{pk}").json()
        return {
            **{key: found[key] for key in ("file", "sha256", "status", "class")},
            "fields": {name: field["value"] for name, field in found.get("fields", {}).items()},
            "bytes": hashlib.sha256(client.get(f"/api/v1/documents/{pk}/file").getvalue()).hexdigest(),
        }

    def search(words):
        found = client.get("/api/v1/documents", {"q": words, "limit": 100}).json()["items"]
        return sorted(one["id"] for one in found if one["id"] in ids)

    uploads = Path(folder, "uploads")
    classified = command("classify", *sorted(uploads.glob("*.pdf")), "--json")
    suggested = command("retention", "suggest", uploads / "rows.csv", "--no-caution", "--json")
    return {
        "documents": {pk: document(pk) for pk in ids},
        "found": [search("fiança"), search("boreal boleto")],
        "classes": [one["class"] if one["status"] == "accepted" else None for one in classified],
        "suggestions": [[one["label"], one["source"]] for one in suggested],
    }
