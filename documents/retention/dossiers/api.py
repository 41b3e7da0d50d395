"""The routes of whole dossiers. Any member's id stands for its dossier."""

import datetime
import uuid
from collections.abc import Callable
from typing import Any, Literal

from django.db import transaction
from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema
from ninja.responses import codes_4xx

from core.access import ARCHIVISTS
from core.api import ApiRequest, Error, Token
from core.cursors import LARGEST_ID, Page, Paging, page_of
from core.errors import RefusedError
from core.text import storable
from documents.access import visible
from documents.models import Document
from documents.retention.custody.numbers import issuer_named, members_of
from documents.retention.dossiers import joining, listing
from documents.retention.dossiers.deciding import decide_dossier
from documents.retention.dossiers.effects import effect_of
from documents.retention.models import Rule
from documents.retention.schedule.api import RuleOut

router = Router(tags=["retention"], auth=Token(ARCHIVISTS))


class DossierOut(Schema):
    id: uuid.UUID = Field(description="One of its documents.")
    numbers: list[str] = Field(description="More than one where dossiers were joined.")
    issuers: list[str] = Field(description="Top-level templates' paths. A process has none.")
    process: bool
    mixed: bool = Field(description="It holds several issuers' records, and waits for a decision.")
    held: bool
    members: int
    waiting: int = Field(description="Members without a rule.")
    rules: list[RuleOut]
    state: str = Field(alias="term.state")
    current_ends_on: datetime.date | None = Field(alias="term.current_ends_on")
    kept_until: datetime.date | None = Field(alias="term.ends_on")
    destination: str | None
    decided_by: str | None = Field(description="Null where the rules came with templates.")
    decided_at: datetime.datetime | None

    @staticmethod
    def resolve_issuers(dossier: listing.Dossier) -> list[str]:
        return [issuer.path for issuer in dossier.issuers]

    @staticmethod
    def resolve_destination(dossier: listing.Dossier) -> str | None:
        return dossier.term.destination or None


class WholeDossierOut(DossierOut):
    documents: list[uuid.UUID]

    @staticmethod
    def resolve_documents(dossier: listing.Dossier, context: dict[str, Any]) -> list[uuid.UUID]:
        members = visible(context["request"].auth, members_of(dossier.key))
        return list(members.order_by("pk").values_list("pk", flat=True))


class DossierFilters(Paging):
    view: Literal[(*listing.VIEWS,)] = "all"  # type: ignore[valid-type]
    number: str = Field("", max_length=200, description="All or part of it, whatever the punctuation.")


class ChangeIn(Schema):
    reason: str = Field("", description="Needed, except for a preview.")
    preview: bool = Field(False, description="Give the effect, and change nothing.")


class JoinIn(ChangeIn):
    other: uuid.UUID = Field(description="A document of the other dossier.")


class SettleIn(ChangeIn):
    decision: Literal["one_case", "separate"]
    rest: str = Field("", description="The issuer that takes the records whose own is not known.")


class EffectOut(Schema):
    records: int
    shortens: bool = Field(description="Some record could be erased sooner.")
    effects: dict[str, int] = Field(
        description="Records by what happens to them, such as newly_due or later."
    )
    done: bool


class DossierRuleIn(Schema):
    rule: int = Field(ge=1, le=LARGEST_ID, description="A rule's id.")
    reason: str = Field("", description="Needed if a member could be eliminated sooner.")


@router.get("/retention/dossiers", response={200: Page[DossierOut], codes_4xx: Error})
def list_dossiers(request: ApiRequest, filters: Query[DossierFilters]) -> dict[str, Any]:
    """List dossiers with their rules and dates, in the order of their numbers."""
    found = listing.find_dossiers(filters.view, storable(filters.number), request.auth)
    page = page_of(found, listing.order_for(request.auth), filters)
    return {**page, "items": listing.described([member.dossier for member in page["items"]], request.auth)}


@router.get("/retention/dossiers/{id}", response={200: WholeDossierOut, codes_4xx: Error})
def get_dossier(request: ApiRequest, id: str) -> listing.Dossier:
    return listing.described([listing.find_member(request.auth, id).custody.dossier], request.auth)[0]


@router.post("/retention/dossiers/{id}/rule", response={200: WholeDossierOut, codes_4xx: Error})
def give_dossier_rule(request: ApiRequest, id: str, given: DossierRuleIn) -> listing.Dossier:
    """Give one rule to all of a dossier's members. Beyond the first hundred, a job does it."""
    member = listing.find_member(request.auth, id)
    if (rule := Rule.objects.filter(pk=given.rule).first()) is None:
        raise RefusedError("no_rule", _("No rule has that id."))
    decide_dossier(member, rule, by=request.auth, reason=given.reason)
    return get_dossier(request, id)


@router.post("/retention/dossiers/{id}/join", response={200: EffectOut, codes_4xx: Error})
def join_dossiers(request: ApiRequest, id: str, given: JoinIn) -> dict[str, Any]:
    """Make one dossier of two, whatever their numbers and issuers."""
    member, other = listing.find_member(request.auth, id), listing.find_member(request.auth, given.other)
    return _change(
        request, member, given, lambda reason: joining.join_dossiers(member, other, reason, by=request.auth)
    )


@router.post("/retention/dossiers/{id}/settle", response={200: EffectOut, codes_4xx: Error})
def settle_dossier(request: ApiRequest, id: str, given: SettleIn) -> dict[str, Any]:
    """Say that a dossier that mixes issuers is one case, or separate a mixed or joined one."""
    member, by = listing.find_member(request.auth, id), request.auth
    if given.decision == "one_case":
        return _change(request, member, given, lambda reason: joining.keep_whole(member, reason, by=by))
    rest = issuer_named(given.rest)
    return _change(
        request, member, given, lambda reason: joining.separate_dossier(member, reason, by=by, rest=rest)
    )


@transaction.atomic
def _change(
    request: ApiRequest, member: Document, given: ChangeIn, act: Callable[[str], None]
) -> dict[str, Any]:
    effect = effect_of(lambda: act("-"), [member.pk], request.auth)
    if not given.preview:
        act(given.reason)
    return {
        "records": effect.impact.records,
        "shortens": effect.shortens,
        "effects": {**effect.impact.counts, **({"erasable": effect.freed} if effect.freed else {})},
        "done": not given.preview,
    }
