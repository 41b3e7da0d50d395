"""Every route, present and future, checks the role. tests/units asks each for another unit's documents."""

import inspect
import re
from copy import deepcopy
from dataclasses import dataclass
from http.cookies import SimpleCookie

import pytest
from django.contrib.admindocs.views import simplify_regex
from django.db import transaction
from django.urls import URLResolver, get_resolver, resolve
from ninja.operation import PathView

from core import rates
from core.models import Role, User
from core.tokens import issue_token

STAFF, ARCHIVIST, ADMIN = Role.STAFF, Role.ARCHIVIST, Role.ADMIN
NOWHERE = "00000000-0000-4000-8000-000000000000"

PUBLIC = {
    "healthz",
    "setup",
    "sign-in",
    *("sign-in-code", "provider-start", "provider-callback", "password-reset", "password-reset-link"),
    "set_language",
    "api:api-root",
    "api:openapi-json",
    "api:openapi-view",
}

# Any route that is not named here must be for administrators only.
OPEN_TO = {
    (STAFF, ARCHIVIST, ADMIN): {
        "password",
        "second-factor",
        "sign-out",
        "home",
        "upload",
        "documents",
        "finished-rows",
        "document",
        "ready",
        "download",
        "thumbnail",
        "page",
        "terms",
        "classes",
        *("class", "selection-export", "upload-plan", "upload-zip", "upload-zip-run", "highlights", "tile"),
        *("field-export", "table-export", "table-rows"),
        "api:get_document",
        *("message-rows", "message-take"),
        *("bin", "bin-restore", "document-bin", "selection-bin"),
        "counts",
        *("api:list_documents", "api:list_classes", "api:get_class"),
        *("api:get_file", "api:get_split"),
        *("api:get_retention", "record-card"),
        "api:upload_document",
        *("customers", "customer", "api:look_up_customer"),
        *("readiness", "api:follow_changes"),
        *("saved-views", "view-save", "view-update", "view-rename", "view-delete", "api:list_views"),
        *("doctypes", "doctype", "api:list_document_types", "api:get_document_type"),
    },
    (ARCHIVIST, ADMIN): {
        *("retention", "record", "record-rule-search", "retention-undo", "records"),
        *("record-suggestion", "record-groups", "record-group", "record-group-next"),
        *("class-rules", "class-rule-withdraw"),
        *(
            "due",
            "due-export",
            "due-act",
            "custody",
            "selection-retention",
            "holds",
            "hold-release",
            "field-uses",
        ),
        *("disposal", "disposal-batch", "disposal-progress", "disposal-list", "disposal-notice"),
        *("disposal-certificate", "disposal-new", "disposal-act", "disposal-organisation"),
        *("api:add_event", "api:add_events", "api:join_dossier"),
        *("api:confirm_rule", "api:list_records", "api:list_editions", "api:list_rules", "api:get_rule"),
        *("api:list_holds", "api:place_hold", "api:get_hold", "api:extend_hold", "api:release_hold"),
        *("hold", "hold-place", "holds-waiting", "api:hold_effect"),
        *("questions", "question", "api:list_questions", "api:answer_question", "api:list_changes"),
        *("dossiers", "dossiers-export", "dossier", "dossier-move", "dossier-join", "dossier-settle"),
        *("api:list_dossiers", "api:get_dossier", "api:give_dossier_rule"),
        *("api:join_dossiers", "api:settle_dossier"),
        *("schedule", "schedule-import", "schedule-export", "schedule-retire", "schedule-move"),
        *("rule-new", "rule", "rule-delete", "schedule-count"),
        *("history", "history-import", "history-progress", "history-cancel", "history-remove"),
    },
    (STAFF, ADMIN): {
        "review",
        "decide",
        "undo",
        "describe",
        "retry",
        "unlock",
        "change-terms",
        "class-search",
        "confirm-example",
        *("class-rename", "class-move", "class-merge", "class-archive", "class-propose", "class-divide"),
        *("doctype-add", "doctype-change", "doctype-member", "doctype-check", "doctype-choose"),
        *("api:create_document_type", "api:rename_document_type", "api:remove_document_type"),
        *("api:set_member", "api:remove_member", "api:add_check", "api:change_check", "api:remove_check"),
        *("api:choose_document_type", "doctype-roles", "api:set_roles"),
        *("bundles", "bundle-split", "bundle-dismiss", "bundle-page"),
        *("bundle-undo", "api:split_document", "api:rejoin_document"),
        *("selection-confirm", "selection-template", "selection-unit", "selection-unlock"),
        *("group", "decide-group", "undo-group", "upcoming", "recognise"),
        *("field-queue", "field-select", "field-teach", "field-remove", "field-rule-remove"),
        *("values", "values-next", "values-approve", "lesson", "api:undo_lesson"),
        *("conflicts", "conflict", "conflict-settle", "conflict-undo"),
        *("inbox", "inbox-next"),
        "supervision",
        *("messages-to-check", "message-checked"),
        *("api:list_conflicts", "api:get_conflict", "api:answer_conflict", "api:reopen_conflict"),
        "api:create_class",
        *("exports", "export-first", "export-new", "export-download", "exports-withdrawn"),
        *("export-profiles", "export-profile-add", "export-profile", "export-profile-remove"),
        *("duplicates", "duplicate", "duplicate-answer", "duplicate-keys", "duplicate-key"),
        *("api:list_export_profiles", "api:create_export_profile", "api:get_export_profile"),
        *("api:change_export_profile", "api:remove_export_profile", "api:export_what_is_new"),
        *("api:list_exports", "api:list_withdrawn", "api:get_export_file"),
        *("api:answer_duplicate", "api:reopen_duplicate", "api:get_key_fields", "api:set_key_fields"),
        *("table-teach", "table-columns", "table-edit", "table-remove", "table-rule-remove"),
        *("api:teach_field", "api:teach_table"),
        "api:review_document",
    },
}


@dataclass
class Route:
    name: str
    url: str
    methods: list[str]
    roles: set[Role]
    view: object
    is_api: bool = False


def fill(match):
    return NOWHERE if match[0].startswith("<uuid:") else "999"


def api_routes(view, namespace, url):
    owner = inspect.getclosurevars(view).nonlocals.get("self") if inspect.isfunction(view) else None
    for operation in owner.operations if isinstance(owner, PathView) else ():
        declared = [getattr(auth, "allowed_roles", ()) for auth in operation.auth_callbacks]
        roles = set().union(*declared) if all(declared) else set()
        yield Route(
            namespace + operation.view_func.__name__,
            url,
            operation.methods,
            roles,
            operation.view_func,
            is_api=True,
        )


def walk(patterns, prefix="", namespace=""):
    for entry in patterns:
        pattern = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            inner = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            yield from walk(entry.url_patterns, pattern, inner)
            continue
        url = re.sub(r"<[^>]+>", fill, simplify_regex(pattern))
        roles = set(getattr(entry.callback, "allowed_roles", ()))
        page = Route(namespace + (entry.name or pattern), url, ["GET", "POST"], roles, entry.callback)
        yield from list(api_routes(entry.callback, namespace, url)) or [page]


ROUTES = list({(route.name, route.url): route for route in walk(get_resolver().url_patterns)}.values())
GUARDED = [route for route in ROUTES if route.name not in PUBLIC]


def wrong_answers(client, user, is_right, methods=None):
    """Ask every guarded route, undoing what each request did, and describe each answer that is not right."""
    client.raise_request_exception = False
    token = user and issue_token(user)
    if user:
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    cookies, wrong = client.cookies, []
    assert GUARDED
    for route in GUARDED:
        resolve(route.url)  # An address that matches no route would pass for an allowed request.
        headers = {"Authorization": f"Bearer {token}"} if user and route.is_api else {}
        for method in methods or route.methods:
            client.cookies = SimpleCookie() if route.is_api else deepcopy(cookies)
            with transaction.atomic():
                response = client.generic(method, route.url, headers=headers)
                transaction.set_rollback(True)
            if not is_right(route, response):
                who = user.role if user else "a visitor"
                wrong.append(f"{method} {route.name} ({route.url}) as {who}: {response.status_code}")
    return "\n".join(wrong)


def asks_for_sign_in(response):
    return response.status_code == 401 or response.get("Location", "").startswith("/sign-in/?next=")


def test_only_the_listed_routes_declare_no_roles():
    assert {route.name for route in ROUTES if not route.roles} == PUBLIC


def test_only_the_listed_routes_are_open_to_others_than_administrators():
    declared = {route.name: route.roles for route in ROUTES if route.roles - {ADMIN}}
    assert declared == {name: set(roles) for roles, names in OPEN_TO.items() for name in names}


@pytest.mark.parametrize("deactivated", [False, True], ids=["visitor", "deactivated administrator"])
def test_whoever_is_not_an_active_user_is_asked_to_sign_in(client, db, monkeypatch, deactivated):
    monkeypatch.setattr("core.api.doorkeeper", rates.Doorkeeper())
    monkeypatch.setattr(rates, "WRONG_TOKENS_A_MINUTE", 10_000)  # There are more routes than that limit.

    def is_right(route, response):
        if route.is_api:
            return response.status_code == 401
        return response.status_code == 302 and response["Location"].startswith("/sign-in/")

    user = User.objects.create_user("former", role=ADMIN, is_active=False) if deactivated else None
    wrong = wrong_answers(client, user, is_right)
    assert not wrong, wrong


@pytest.mark.parametrize("role", Role.values)
def test_a_role_is_refused_exactly_where_it_is_not_declared(client, db, role):
    def is_right(route, response):
        answered = not asks_for_sign_in(response) and response.status_code < 500
        return answered and (response.status_code == 403) == (role not in route.roles)

    wrong = wrong_answers(client, User.objects.create_user("someone", role=role), is_right)
    assert not wrong, wrong


def test_a_method_that_a_route_does_not_take_is_refused(client, admin):
    wrong = wrong_answers(client, admin, lambda route, response: response.status_code == 405, ["TRACE"])
    assert not wrong, wrong
