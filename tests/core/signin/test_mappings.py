import pytest

from core.errors import RefusedError
from core.models import GroupMapping
from core.signin.claims import GOOGLE, person_in
from core.signin.mappings import add_mapping, grant_for
from core.units import unit_named

ENTRA_GROUP = "7b1c0e52-55aa-4a0e-9d0c-3f6f1b0f8a11"
OVERAGE = {"_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": {}}}
VERIFIED = {"email": "Ana@acme.example", "email_verified": True}
PAGE = "/users/sign-in/"


@pytest.fixture
def mapped(db):
    recife, natal = unit_named("Recife", by=None), unit_named("Natal", by=None)
    for name, gives in {
        "operators": {"role": "staff"},
        "archivists": {"role": "archivist"},
        "admins": {"role": "admin"},
        "/branches/recife": {"unit": recife},
        ENTRA_GROUP: {"unit": natal},
        "head-office": {"all_units": True},
        "readers": {"role": "staff", "all_units": True},
        "managers": {"role": "admin", "unit": recife},
    }.items():
        add_mapping("group", name, **gives, by=None)
    add_mapping("domain", "ACME.example", role="staff", unit=natal, by=None)
    add_mapping("email", "ana@acme.example", role="archivist", unit=recife, by=None)


def outcome(claims, issuer="https://id.example"):
    try:
        grant = grant_for(person_in({"sub": "1", **claims}, issuer))
    except RefusedError as refusal:
        return refusal.code
    return f"{grant.role}: {', '.join(sorted(map(str, grant.units))) or 'all'}"


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ({"groups": ["operators", "/branches/recife", ENTRA_GROUP]}, "staff: Natal, Recife"),
        ({"roles": ["archivists", "operators"], "groups": [ENTRA_GROUP]}, "archivist: Natal"),
        ({"groups": ["admins", "head-office", "/branches/recife"]}, "admin: all"),
        ({"groups": "readers"}, "staff: all"),
        ({"groups": ["managers", "readers"]}, "admin: Recife"),
        ({"groups": ["admins", "readers"]}, "staff: all"),
        ({"groups": ["admins"]}, "no_unit"),
        ({"groups": ["operators", "recife", "/other/branches/recife"]}, "no_unit"),
        ({"groups": ["head-office"]}, "no_role"),
        ({}, "no_role"),
        ({"groups": {"readers": 1}, "roles": [None, ["readers"]]}, "no_role"),
        ({"roles": ["operators"], **OVERAGE}, "too_many_groups"),
        ({"hasgroups": True}, "too_many_groups"),
        ({"roles": ["managers"], **OVERAGE}, "admin: Recife"),
        (VERIFIED, "archivist: Recife"),
        ({"email": "ana@acme.example", "preferred_username": "ana@acme.example"}, "no_role"),
        ({**VERIFIED, "email_verified": "false", "hd": "acme.example"}, "no_role"),
        ({"groups": ["ana@acme.example", "acme.example"]}, "no_role"),
        ({"groups": ["readers"], "sub": "x" * 256}, "invalid_subject"),
    ],
)
def test_what_a_token_grants(mapped, claims, expected):
    assert outcome(claims) == expected


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ({**VERIFIED, "hd": "acme.example"}, "archivist: Recife"),
        ({**VERIFIED, "email": "bia@acme.example", "hd": "acme.example"}, "staff: Natal"),
        (VERIFIED, "no_role"),
    ],
    ids=["named", "in the domain", "a private account under the firm's address"],
)
def test_what_a_token_of_googles_grants(mapped, claims, expected):
    assert outcome(claims, GOOGLE) == expected


def test_an_administrator_adds_a_mapping_once_and_removes_it(boss):
    form = {"kind": "group", "name": "readers", "role": "staff", "unit": "all"}
    boss.post(PAGE, form)
    assert "already exists" in boss.post(PAGE, form).text
    assert outcome({"groups": ["readers"]}) == "staff: all"
    boss.post(f"{PAGE}mappings/{GroupMapping.objects.get().pk}/remove/")
    assert outcome({"groups": ["readers"]}) == "no_role"


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"role": ""}, "__all__"),
        ({"unit": "99"}, "unit"),
        ({"name": "\u202e"}, "name"),
        ({"name": "x" * 256}, "name"),
        ({"kind": "email"}, "name"),
        ({"kind": "domain", "name": "@acme.example"}, "name"),
    ],
)
def test_a_faulty_mapping_is_refused(boss, change, field):
    response = boss.post(PAGE, {"kind": "group", "name": "readers", "role": "staff", **change})
    assert (list(response.context["form"].errors), GroupMapping.objects.count()) == ([field], 0)
