"""Export profiles, exports, likely duplicates and the feed of changes."""

import datetime
from typing import Any, Literal
from uuid import UUID

from django.http import Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema, Status
from ninja.responses import codes_4xx
from pydantic import ConfigDict

from core.access import EVERYONE, REVIEWERS
from core.api import ApiRequest, Error, Token
from core.cursors import LARGEST_ID, Page, Paging, page_of
from core.errors import RefusedError
from core.models import User
from core.web import valid_ids
from documents.access import document_for
from documents.api import ReadinessOut
from documents.fields.doctypes.models import DocumentType
from documents.handover import duplicates, exporting, profiles, sources
from documents.handover.feed import changes_after
from documents.handover.keeping import catch_up
from documents.handover.listing import withdrawn_entries
from documents.handover.models import Change, Export, Profile
from documents.handover.showing import public_readiness

router = Router(tags=["handover"], auth=Token(REVIEWERS))


class ColumnIn(Schema):
    source: str = Field(description="`field:NAME`, `cell:COLUMN` of its table, or a detail such as `issuer`.")
    title: str = ""


class ProfileChanges(Schema):
    """What is left out stays as it is, or takes its default."""

    model_config = ConfigDict(extra="forbid")

    name: str | None = None
    columns: list[ColumnIn] | None = None
    grows: bool | None = Field(None, description="Fields that are taught later become its last columns.")
    format: Literal["xlsx", "csv"] | None = None
    dates: Literal["dd/mm/yyyy", "yyyy-mm-dd", "mm/dd/yyyy", "ddmmyyyy", "yyyymmdd"] | None = None
    separator: Literal[";", ",", "\t", "|"] | None = None
    decimal: Literal[",", "."] | None = None
    encoding: Literal["utf-8-sig", "utf-8", "windows-1252"] | None = None
    quoted: bool | None = None
    punctuated: bool | None = Field(None, description="Of a CPF, a CNPJ and a CEP.")


class ProfileIn(ProfileChanges):
    document_type: int | None = Field(None, ge=1, le=LARGEST_ID, description="Null for all.")
    table: str = Field("", description="Gives a row for each row of this table.")
    from_now: bool = Field(False, description="Take what is ready now as handed over already.")


class ProfileOut(ProfileChanges):
    id: int
    document_type: int | None
    table: str


class ProfileDetail(ProfileOut):
    sources: dict[str, str] = Field(description="Every column that it could have, with its usual title.")
    due: int = Field(description="How many of your documents are new or corrected.")


class ExportOut(Schema):
    id: UUID
    profile: int | None
    name: str
    format: str
    by: str
    created_at: datetime.datetime
    documents: int = Field(description="Those that its file gives you now.")
    corrected: int


class NewOut(Schema):
    export: ExportOut | None = Field(description="Null if nothing was new.")
    remaining: int = Field(description="Export again to get them.")
    message: str


class WithdrawnOut(Schema):
    document_id: UUID
    profile_id: int
    exported_at: datetime.datetime


class AnswerIn(Schema):
    answer: Literal["copy", "different"]
    duplicate_of: UUID | None = Field(
        None, description="The one that you compared it with; 409 if it is stale."
    )


class KeyIn(Schema):
    names: list[str] = Field(description="Of fields. With none, all the values of a document are compared.")


class ChangeOut(Schema):
    type: Change.Kind
    document: UUID
    at: datetime.datetime


class ChangesOut(Schema):
    items: list[ChangeOut]
    next: str = Field(description="Keep it, and send it as `cursor` next time. It is never null.")
    more: bool = Field(description="Further changes wait already.")


@router.get("/changes", response={200: ChangesOut, codes_4xx: Error}, auth=Token(EVERYONE))
def follow_changes(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    """List what happened to documents, oldest first. `cursor=latest` starts from now."""
    stretch = changes_after(paging.cursor, paging.limit, request.auth)
    items = [{"type": one.kind, "document": one.document_id, "at": one.at} for one in stretch.items]
    return stretch._asdict() | {"items": items}


@router.get("/export-profiles", response={200: Page[ProfileOut], codes_4xx: Error})
def list_export_profiles(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    page = page_of(Profile.objects.all(), ["pk"], paging)
    return page | {"items": [_profile(profile) for profile in page["items"]]}


@router.post("/export-profiles", response={201: ProfileDetail, codes_4xx: Error})
def create_export_profile(request: ApiRequest, given: ProfileIn) -> Status:
    """Create a profile. An empty object makes a workbook of every field of every document."""
    document_type = (
        DocumentType.objects.filter(pk=given.document_type).first() if given.document_type else None
    )
    if given.document_type and not document_type:
        raise RefusedError("no_type", _("No document type has that id."))
    profile = _changed(profiles.new_profile(document_type, given.table), given)
    profiles.save_profile(profile, by=request.auth, from_now=given.from_now)
    return Status(201, _detail(profile, request.auth))


@router.get("/export-profiles/{id}", response={200: ProfileDetail, codes_4xx: Error})
def get_export_profile(request: ApiRequest, id: int) -> dict[str, Any]:
    catch_up()
    return _detail(get_object_or_404(Profile, pk=id), request.auth)


@router.patch("/export-profiles/{id}", response={200: ProfileDetail, codes_4xx: Error})
def change_export_profile(request: ApiRequest, id: int, given: ProfileChanges) -> dict[str, Any]:
    profile = get_object_or_404(Profile, pk=id)
    profile.columns = sources.grown_columns(profile, sources.field_sources(profile))
    return _detail(profiles.save_profile(_changed(profile, given), by=request.auth), request.auth)


@router.delete("/export-profiles/{id}", response={204: None, codes_4xx: Error})
def remove_export_profile(request: ApiRequest, id: int) -> Status:
    profiles.remove_profile(get_object_or_404(Profile, pk=id), by=request.auth)
    return Status(204, None)


@router.post("/export-profiles/{id}/exports", response={200: NewOut, 201: NewOut, codes_4xx: Error})
def export_what_is_new(request: ApiRequest, id: int) -> Status:
    """Export what is new. The answer is 201 with an export, whose file is at `/exports/{id}/file`.

    It is 200 if nothing was new.
    """
    profile = get_object_or_404(Profile, pk=id)
    export, remaining = exporting.export_new(profile, by=request.auth)
    shown = _exports([export], request.auth)[0] if export else None
    message = "" if export else _("Nothing new for “%(name)s”, so no file was made.") % {"name": profile}
    return Status(201 if export else 200, {"export": shown, "remaining": remaining, "message": message})


@router.get("/exports", response={200: Page[ExportOut], codes_4xx: Error})
def list_exports(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    """List exports, newest first."""
    page = page_of(exporting.exports_for(request.auth), ["-created_at", "-pk"], paging)
    return page | {"items": _exports(page["items"], request.auth)}


@router.get("/exports/withdrawn", response={200: Page[WithdrawnOut], codes_4xx: Error})
def list_withdrawn(request: ApiRequest, paging: Query[Paging]) -> dict[str, Any]:
    """Documents that were exported, and are now in the bin or no longer ready."""
    catch_up()
    return page_of(withdrawn_entries(request.auth), ["-exported_at", "-pk"], paging)


@router.get("/exports/{id}/file")
def get_export_file(request: ApiRequest, id: str) -> HttpResponseBase:
    """Download an export's file. It is the same each time, less the documents that have been erased."""
    if (export := exporting.exports_for(request.auth).filter(pk__in=valid_ids([id])).first()) is None:
        raise Http404
    return exporting.download(request, export, request.auth)


@router.put("/documents/{id}/duplicate", response={200: ReadinessOut, codes_4xx: Error})
def answer_duplicate(request: ApiRequest, id: str, given: AnswerIn) -> dict[str, Any]:
    document = document_for(request.auth, id)
    duplicates.settle_duplicate(
        document, is_copy=given.answer == "copy", by=request.auth, seen=given.duplicate_of
    )
    return dict(public_readiness([document])[document.pk]["readiness"])


@router.delete("/documents/{id}/duplicate", response={200: ReadinessOut, codes_4xx: Error})
def reopen_duplicate(request: ApiRequest, id: str) -> dict[str, Any]:
    """Undo the answer."""
    document = document_for(request.auth, id)
    duplicates.reopen_duplicate(document, by=request.auth)
    return dict(public_readiness([document])[document.pk]["readiness"])


@router.get("/document-types/{id}/key", response={200: KeyIn, codes_4xx: Error})
def get_key_fields(request: ApiRequest, id: int) -> dict[str, Any]:
    document_type = get_object_or_404(DocumentType, pk=id)
    names = duplicates.key_fields(document_type)
    return {"names": [names.get(key, key) for key in duplicates.chosen_key(document_type)]}


@router.put("/document-types/{id}/key", response={200: KeyIn, codes_4xx: Error})
def set_key_fields(request: ApiRequest, id: int, given: KeyIn) -> dict[str, Any]:
    duplicates.set_key(get_object_or_404(DocumentType, pk=id), given.names, by=request.auth)
    return get_key_fields(request, id)


def _changed(profile: Profile, given: ProfileChanges) -> Profile:
    for name, value in given.model_dump(include={*profiles.SETTINGS, "columns"}, exclude_none=True).items():
        setattr(profile, name, value)
    if given.columns is not None and given.grows is None and profile.pk is None:
        profile.grows = False  # A program that names its columns expects no others.
    return profile


def _profile(profile: Profile) -> dict[str, Any]:
    shown = {name: getattr(profile, name) for name in ("id", "table", "columns", *profiles.SETTINGS)}
    return shown | {"document_type": profile.document_type_id}


def _detail(profile: Profile, user: User) -> dict[str, Any]:
    return _profile(profile) | {
        "columns": sources.grown_columns(profile, sources.field_sources(profile)),
        "sources": sources.all_sources(profile),
        "due": exporting.due_entries(user).filter(profile=profile).count(),
    }


def _exports(exports: list[Export], user: User) -> list[dict[str, Any]]:
    return [
        {name: getattr(row["export"], name) for name in ("id", "name", "format", "created_at")}
        | {"profile": row["export"].profile_id, "by": row["export"].by.username}
        | {"documents": row["documents"], "corrected": row["corrections"]}
        for row in exporting.with_sizes(exports, user)
    ]
