"""The routes that read the schedule."""

import datetime
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema
from ninja.responses import codes_4xx

from core.access import ARCHIVISTS
from core.api import ApiRequest, Error, Token
from core.cursors import LARGEST_ID, Page, Paging, page_of
from core.text import storable
from documents.retention.models import Edition, Rule
from documents.retention.schedule.rules import rank_rules, usable_rules

router = Router(tags=["schedule"], auth=Token(ARCHIVISTS))


class EditionOut(Schema):
    id: int
    name: str
    retired: bool
    created_at: datetime.datetime


class RuleOut(Schema):
    id: int
    edition: str = Field(alias="edition.name")
    edition_id: int
    parent_id: int | None
    heading: bool = Field(description="It only groups other rules, and no record can be given it.")
    code: str
    subject: str
    full_path: str
    current_months: int | None
    current_event: str
    intermediate_months: int | None
    intermediate_event: str
    destination: str
    suspended_by_holds: bool = Field(description="The days under a legal hold do not count in its periods.")
    notes: str
    to_complete: bool


class RuleFilters(Paging):
    edition: int | None = Field(None, ge=1, le=LARGEST_ID)
    code: str = Field("", description="Exactly this one.")
    q: str = Field("", max_length=255, description="Words of its code, subject, path or scope note.")
    usable: bool = Field(False, description="Leave out headings and retired editions.")


@router.get("/retention/editions", response={200: Page[EditionOut], codes_4xx: Error})
def list_editions(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    """List the schedule's editions, newest first."""
    return page_of(Edition.objects.all(), ["-pk"], paging)


@router.get("/retention/rules", response={200: Page[RuleOut], codes_4xx: Error})
def list_rules(request: ApiRequest, filters: Query[RuleFilters]) -> dict[str, Any]:
    """List rules in the order of their codes."""
    rules = usable_rules() if filters.usable else Rule.objects.select_related("edition")
    if filters.edition:
        rules = rules.filter(edition=filters.edition)
    if filters.code:
        rules = rules.filter(code=storable(filters.code))
    if filters.q:
        rules = rules.filter(pk__in=[rule.pk for rule in rank_rules(rules, filters.q)])
    return page_of(rules, ["code", "pk"], filters)


@router.get("/retention/rules/{id}", response={200: RuleOut, codes_4xx: Error})
def get_rule(request: ApiRequest, id: int) -> Rule:
    return get_object_or_404(Rule, pk=id)
