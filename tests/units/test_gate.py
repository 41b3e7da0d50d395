"""No page, route or template tag that a confined user can reach goes around `documents.access`."""

import ast
import inspect
import re
import sys
import textwrap
from functools import cache
from types import ModuleType

import pytest
from django.apps import apps
from django.template import engines

from core.access import ADMINS
from documents.models import Document
from tests.test_routes import ROUTES

GATES = {"visible", "visible_conflicts"}
MANAGERS = {"objects", "with_binned", "_base_manager", "_default_manager"}
# They point at a document, and belong to every unit or to none.
SHARED = {"fields.Rule", "tables.TableRule", "documents.WebhookDelivery"}
OF_ONE_DOCUMENT = {"values_of"}


def guarded_models():
    """Document, and every model that reaches it by foreign keys."""
    found = {Document}
    while more := {
        model
        for model in apps.get_models()
        if model not in found
        and model._meta.label not in SHARED
        and any(field.related_model in found for field in model._meta.concrete_fields)
    }:
        found |= more
    return found | {apps.get_model("documents.Conflict")}


GUARDED = guarded_models()
ROWS = re.compile(rf"QuerySet\[[\w.]*\b({'|'.join(model.__name__ for model in GUARDED)})\]")


@cache
def code_of(thing):
    return ast.parse(textwrap.dedent(inspect.getsource(thing)))


def resolve(node, module):
    if isinstance(node, ast.Attribute):
        return getattr(resolve(node.value, module), node.attr, None)
    return vars(module).get(node.id) if isinstance(node, ast.Name) else None


def is_guarded(thing):
    return inspect.isclass(thing) and thing in GUARDED


def fault(node, module):
    """What is wrong with this expression, if it stands outside the gate."""
    if isinstance(node, ast.Attribute) and node.attr in MANAGERS and is_guarded(resolve(node.value, module)):
        return "a manager outside visible()"
    if not (isinstance(node, ast.Call) and inspect.isfunction(called := resolve(node.func, module))):
        return None
    if called.__name__.endswith("_or_404") and is_guarded(resolve(node.args[0], module)):
        return "a lookup among every unit's rows"
    names = list(inspect.signature(called).parameters)
    if viewer := next((name for name in ("viewer", "user") if name in names), None):
        given = dict(zip(names, node.args, strict=False)) | {one.arg: one.value for one in node.keywords}
        return "no user is given" if ast.unparse(given.get(viewer, ast.Constant(None))) == "None" else None
    # A function that starts from a request, or from rows that the caller holds, is already behind the gate.
    header = code_of(called).body[0]
    takes, gives = ast.unparse(header.args), ast.unparse(header.returns) if header.returns else ""
    if (
        ROWS.search(gives)
        and called.__name__ not in OF_ONE_DOCUMENT
        and not re.search(r"Request|QuerySet|User", takes)
    ):
        return "rows outside visible()"
    return None


def faults(node, module):
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in GATES:
        return
    if found := fault(node, module):
        yield f"{module.__name__}: {ast.unparse(node)}: {found}"
    for child in ast.iter_child_nodes(node):
        yield from faults(child, module)


def reachable(function, seen):
    """The function's code, and that of the helpers in its module that it calls."""
    function = inspect.unwrap(function)
    if function not in seen:
        seen.add(function)
        module, tree = sys.modules[function.__module__], code_of(function)
        yield tree, module
        for node in ast.walk(tree):
            named = resolve(node, module) if isinstance(node, ast.Name) else None
            if getattr(named, "__module__", "") == module.__name__ and (
                inspect.isfunction(named) or inspect.isclass(named)
            ):
                yield from reachable(named, seen)


def entry_points():
    yield from (route.view for route in ROUTES if route.roles and route.roles != set(ADMINS))
    for library in engines["django"].engine.template_libraries.values():
        for tag in (*library.tags.values(), *library.filters.values()):
            if tag.__module__.startswith("documents."):
                yield tag


def test_every_view_route_and_tag_starts_from_the_gate():
    seen = set()
    found = [text for entry in entry_points() for code in reachable(entry, seen) for text in faults(*code)]
    assert len(seen) > 150
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    ("code", "passes"),
    [
        ("Document.objects.count()", False),
        ("Decision.objects.filter(pk=1)", False),
        ("get_object_or_404(Document, pk=1)", False),
        ("listing.find_documents({})[:6]", False),
        ("listing.class_tree()", False),
        ("visible(user, Document.with_binned).union(Document.objects.all())", False),
        ("visible(user, listing.find_documents({}))[:6]", True),
        ("get_object_or_404(visible(user, Decision.objects), pk=1)", True),
        ("listing.class_tree(user)", True),
    ],
)
def test_the_check_knows_the_ways_around(code, passes):
    module = ModuleType("a_view")
    exec(
        "from django.shortcuts import get_object_or_404\nfrom documents import listing\n"
        "from documents.models import Decision, Document",
        vars(module),
    )
    assert (not list(faults(ast.parse(code), module))) is passes
