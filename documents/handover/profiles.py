"""Creating, changing and removing export profiles. They serve all units, so confined users may not."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from core.access import require_every_unit
from core.audit import Action
from core.errors import ConflictError, RefusedError
from core.inserting import insert_from
from core.models import User
from core.text import fold, storable
from documents.fields.doctypes.models import DocumentType
from documents.handover.keeping import catch_up, lock_handover
from documents.handover.marks import CELL, FIELD
from documents.handover.models import LONGEST_TITLE, Column, Entry, Profile, Standing, State
from documents.handover.sources import MOST_COLUMNS, all_sources, field_sources, table_sources, usual_columns

SAVED = Action("export_profile_saved", gettext_lazy("Created or changed an export profile"))
REMOVED = Action("export_profile_removed", gettext_lazy("Removed an export profile"))

MOST_PROFILES = 50
SETTINGS = ("name", "format", "dates", "separator", "decimal", "encoding", "quoted", "punctuated", "grows")


def new_profile(document_type: DocumentType | None = None, table: str = "") -> Profile:
    """An unsaved profile with the usual name and columns."""
    profile = Profile(
        every_type=document_type is None, document_type=document_type, language=str(get_language())
    )
    if table:
        profile.table = next(
            (name for name in table_sources(profile) if fold(name) == fold(table.strip())), ""
        )
        if not profile.table:
            raise RefusedError("no_table", _("That document type has no table of that name."))
    name = document_type.name if document_type else _("All documents")
    profile.name = (f"{name}: {profile.table}" if table else name)[:LONGEST_TITLE]
    profile.columns = usual_columns(profile)
    return profile


@transaction.atomic
def first_profile(by: User | None) -> Profile:
    """Return the first profile, creating a default one if there is none. Even a confined user may do this."""
    lock_handover()
    return Profile.objects.order_by("pk").first() or _store(new_profile(), by, from_now=False)


@transaction.atomic
def save_profile(profile: Profile, *, by: User | None, from_now: bool = False) -> Profile:
    """Store a new or a changed profile. Neither its columns nor its formats make a document new again.

    With `from_now`, a new one takes the documents that are ready now as handed over already.
    """
    require_every_unit(by)
    lock_handover()
    return _store(profile, by, from_now)


@transaction.atomic
def remove_profile(profile: Profile, *, by: User) -> None:
    """Remove a profile. Its exports stay in the history."""
    require_every_unit(by)
    lock_handover()
    REMOVED.record(by, profile=profile.pk)
    current(profile).delete()


def current(profile: Profile) -> Profile:
    if found := Profile.objects.filter(pk=profile.pk).first():
        return found
    raise ConflictError("profile_removed", _("That export profile has been removed meanwhile."))


def _store(profile: Profile, by: User | None, from_now: bool) -> Profile:
    is_new = profile.pk is None
    _check(profile)
    profile.columns, profile.offered = _checked_columns(profile), list(field_sources(profile))
    catch_up()
    profile.save()
    if is_new:
        _open_entries(profile, from_now)
    SAVED.record(by, profile=profile.pk, from_now=is_new and from_now)
    return profile


def _check(profile: Profile) -> None:
    profile.name = " ".join(storable(profile.name).split())
    try:
        profile.clean_fields(exclude={field.name for field in Profile._meta.fields} - set(SETTINGS))
    except ValidationError as error:
        name, faults = next(iter(error.message_dict.items()))
        raise RefusedError(f"invalid_{name}", f"{name}: {faults[0]}") from None
    others = Profile.objects.exclude(pk=profile.pk).values_list("name", flat=True)
    if fold(profile.name) in map(fold, others):
        message = _("There is already an export profile called “%(name)s”.")
        raise ConflictError("profile_exists", message % {"name": profile.name})
    if len(others) >= MOST_PROFILES:
        raise RefusedError(
            "too_many", _("There are at most %(count)d export profiles.") % {"count": MOST_PROFILES}
        )
    if profile.format == Profile.Format.CSV and profile.separator == profile.decimal and not profile.quoted:
        message = _("With a comma as both separator and decimal mark, every cell must be in quotes.")
        raise RefusedError("invalid_separator", message)


def _checked_columns(profile: Profile) -> list[Column]:
    """Validate and tidy a profile's columns. A removed field's may stay, to keep the file's layout."""
    if not 0 < len(profile.columns) <= MOST_COLUMNS:
        message = _("An export profile has from 1 to %(count)d columns.")
        raise RefusedError("invalid_columns", message % {"count": MOST_COLUMNS})
    before: Sequence[Column] = current(profile).columns if profile.pk else []
    known = {column["source"]: column["title"] for column in before} | all_sources(profile)
    columns: dict[str, Column] = {}
    for column in profile.columns:
        source = fold(column["source"]) if column["source"].startswith((FIELD, CELL)) else column["source"]
        if source not in known:
            message = _("“%(name)s” is not a column that this profile can have.")
            raise RefusedError("invalid_columns", message % {"name": storable(source[:LONGEST_TITLE])})
        title = " ".join(storable(column["title"]).split()) or known[source]
        if len(title) > LONGEST_TITLE:
            message = _("A column's name has at most %(length)d characters.")
            raise RefusedError("invalid_columns", message % {"length": LONGEST_TITLE})
        if fold(title) in columns:
            raise RefusedError("invalid_columns", _("Two columns are called “%(name)s”.") % {"name": title})
        columns[fold(title)] = {"source": source, "title": title}
    return list(columns.values())


def _open_entries(profile: Profile, from_now: bool) -> None:
    standings = Standing.objects.all()
    if not profile.every_type:
        standings = standings.filter(type_id=profile.document_type_id)
        DocumentType.objects.filter(pk=profile.document_type_id or 0).update(kept=True)
    same = {"profile": profile.pk, "document": F("document")}
    if from_now:  # Also those that were ready, and are only being read again.
        given = standings.exclude(announced="")
        insert_from(Entry, given, stage=Entry.Stage.SENT.value, marks=F("marks"), **same)
    else:
        insert_from(Entry, standings.filter(state=State.READY), stage=Entry.Stage.NEW.value, **same)
