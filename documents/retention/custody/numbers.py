"""A policy's or a process's number, and the dossiers that it names."""

import uuid
from typing import Any, NamedTuple, Self

from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _

from core.errors import RefusedError
from core.text import storable
from documents.models import CLASSIFIED, Document
from documents.processes import is_national, number_key, says_process, usual_spelling
from documents.retention.custody.models import Custody
from models_registry.classes import class_by_id, levels_along, split_path, within
from models_registry.models import TemplateClass


class Number(NamedTuple):
    """A policy's or a process's number, with the issuer that gave it.

    A process has no issuer. For any other number, None means that the issuer is not known.
    """

    text: str = ""
    issuer: TemplateClass | None = None
    process: bool = False

    @classmethod
    def read(cls, document: Document, text: str) -> Self:
        """Make a number from a field's value. Its issuer is the top level of the document's template."""
        return cls(text, None, True) if is_national(text) else cls(text, issuer_of(document))

    @classmethod
    def typed(cls, document: Document, text: str) -> Self:
        """Make a number from what an archivist typed.

        A template of one level may be just a kind of document, so it is not taken for the issuer.
        """
        issuer = issuer_of(document)
        known = issuer if issuer and issuer.pk != document.template_class_id else None
        return cls(text, None, True) if says_process(text) else cls(text, known)

    @classmethod
    def of(cls, custody: Custody) -> Self:
        return cls(custody.dossier_number, top_of(custody.issuer), custody.in_process)

    @property
    def key(self) -> str:
        return number_key(usual_spelling(self.text) if self.process else self.text)

    def __str__(self) -> str:
        return f"{self.text} ({self.issuer.name})" if self.issuer else self.text


def top_of(node: TemplateClass | None) -> TemplateClass | None:
    """The top level that a class has today, whatever has been moved or merged."""
    if node and node.merged_into_id:
        node = class_by_id(node.pk)
    if node is None or node.parent_id is None:
        return node
    return TemplateClass.objects.filter(path=node.path.partition("/")[0]).first()


def issuers_among(members: QuerySet[Custody]) -> dict[Any, TemplateClass]:
    """The members' issuers as they are after any moves and merges, by the ids that the members store."""
    labels = TemplateClass.with_merged.filter(pk__in=members.values("issuer"))
    return {label.pk: issuer for label in labels if (issuer := top_of(label))}


def issuer_of(document: Document) -> TemplateClass | None:
    classified = TemplateClass.with_merged.filter(pk=document.template_class_id or 0)
    return top_of(classified.first()) if document.status in CLASSIFIED else None


def issuer_named(name: str) -> TemplateClass | None:
    """The top-level template that a path or a name leads to. None for an empty name."""
    if not storable(name):
        return None
    if not (levels := levels_along(split_path(name)[:1])):
        raise RefusedError("no_issuer", _("No template has that issuer as its top level."))
    return top_of(levels[0])


def issued_by(issuer: TemplateClass) -> Q:
    """A filter for the members whose issuer is this template, or has been moved or merged into it."""
    classes = TemplateClass.with_merged.filter(
        within(issuer, "merged_into") | Q(path__startswith=f"{issuer.path}/")
    )
    return Q(issuer__in=[issuer.pk, *classes.values_list("pk", flat=True)])


def members_of(dossier: str) -> QuerySet[Custody]:
    return Custody.objects.filter(dossier=dossier) if dossier else Custody.objects.none()


def documents_of_dossier(dossier: str) -> QuerySet[Document]:
    return Document.with_binned.filter(custody__dossier=dossier) if dossier else Document.objects.none()


def numbered(text: str) -> QuerySet[Custody]:
    """The members that have this number, whoever gave it."""
    as_process = Q(number_key=number_key(usual_spelling(text)), in_process=True)
    return Custody.objects.filter(Q(number_key=number_key(text)) | as_process).exclude(number_key="")


def keys_of(members: QuerySet[Custody]) -> list[str]:
    return list(members.order_by("dossier").values_list("dossier", flat=True).distinct())


def dossier_for(number: Number, *, besides: str = "") -> str:
    """The key of the dossier that a field's or a sender's number names; empty if there is none.

    It is the dossier of the same issuer or process, or else the only one whose issuer is not known.
    """
    namesakes = Custody.objects.filter(number_key=number.key).exclude(dossier=besides)
    same = namesakes.filter(issuer=number.issuer, in_process=number.process)
    if found := same.order_by("dossier").values_list("dossier", flat=True).first():
        return found
    if number.issuer and (moved := keys_of(namesakes.filter(issued_by(number.issuer)))):
        return moved[0]
    unclaimed = _without_issuer(namesakes.filter(in_process=False), Q(in_process=True))
    return unclaimed[0] if len(unclaimed) == 1 else ""


def dossiers_for_typed(number: Number) -> list[str]:
    """The dossiers that an archivist may mean by a number."""
    namesakes = numbered(number.text)
    if number.process:
        return keys_of(namesakes.filter(in_process=True)) or _without_issuer(namesakes)
    if number.issuer:
        own = keys_of(namesakes.filter(issued_by(number.issuer)))
        return list(dict.fromkeys(own + keys_of(namesakes.filter(in_process=True)))) or _without_issuer(
            namesakes
        )
    return keys_of(namesakes)


def of_one_issuer(documents: QuerySet[Document], issuer: TemplateClass | None) -> list[uuid.UUID]:
    """The ids of the issuer's documents among these. Refuses if one number leaves several dossiers possible.

    Pass those in the bin too, or binning one issuer's policy would send its events to another's.
    """
    if issuer:
        own = Custody.objects.filter(issued_by(issuer))
        unlabelled = Q(custody__issuer=None) & within(issuer)
        documents = documents.filter(Q(pk__in=own.values("pk")) | unlabelled)
    members = Custody.objects.filter(document__in=documents).exclude(dossier="")
    by_number = members.values("number_key").annotate(dossiers=Count("dossier", distinct=True))
    issuers = _issuers(members)
    if by_number.filter(dossiers__gt=1).exists() or len(_issuers(members.filter(mixed=True))) > 1:
        message = _("Several dossiers have that number (%(issuers)s). Give `issuer`, or a document’s `id`.")
        raise RefusedError("ambiguous_dossier", message % {"issuers": ", ".join(issuers) or "—"})
    return list(documents.filter(binned_at=None).values_list("pk", flat=True))


def _issuers(members: QuerySet[Custody]) -> list[str]:
    return sorted({issuer.path for issuer in issuers_among(members).values()})


def _without_issuer(namesakes: QuerySet[Custody], nor: Q = Q()) -> list[str]:  # noqa: B008
    """The namesakes' dossiers in which no member has an issuer, or fits `nor`."""
    keys = keys_of(namesakes.filter(issuer=None))
    return [key for key in keys if not members_of(key).filter(Q(issuer__isnull=False) | nor).exists()]
