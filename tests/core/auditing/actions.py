from core.audit import Action
from core.auditing.verifying import verify_chain
from core.models import AuditEntry

NOTED = Action("test_noted", "Made a note")
# What jsonb reorders or rewrites, and what JSON has no type for.
AWKWARD = {
    "zz": [1e23, -0.0, 1.0, 1e-7, 0.1 + 0.2, 1.5e300, 2**70, (1, 2)],
    "a": {"long key": None, 10: True, 9: 'ação 😀 \x7f \\ " ='},
}


def entry(number):
    return AuditEntry.objects.filter(sequence=number)


def problems(noted_head=None):
    return [(problem.code, problem.number) for problem in verify_chain(noted_head).problems]
