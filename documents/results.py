"""A result in its public form, as the commands print it and the API returns it."""

from typing import Any

from documents.models import Document
from documents.reasons import message_for
from models_registry.models import TemplateClass


def result(
    file: str, status: str, best: TemplateClass | None, confidence: float, reason: str, message: str = ""
) -> dict[str, Any]:
    return {
        "file": file,
        "status": str(status),
        "class": best.path if best else None,
        "class_id": best.pk if best else None,
        "class_name": best.full_name if best else None,
        "confidence": confidence,
        "reason": reason,
        "message": message or message_for(reason),
    }


def document_result(document: Document) -> dict[str, Any]:
    details = ("sha256", "size", "page_count", "source_path", "external_id", "unit", "date", "uploaded_at")
    return {
        "id": document.pk,
        "version": document.version,
        **result(
            document.filename, document.status, document.template_class, document.confidence, document.reason
        ),
        **{name: getattr(document, name) for name in details},
    }
