"""Naming a new version of a class."""

import re
from collections.abc import Iterator
from itertools import count

from models_registry.classes import LONGEST_NAME, slug_of
from models_registry.models import ClassAlias, TemplateClass

# "v1", "Rev. 03", "versão 1.2", or a small number alone. A form's number or a date is not one.
_NUMBERED = re.compile(
    r"""(?P<stem>
        .*(?<![^\W_])(?:v|ver|vers[aã]o|version|rev|revis[aã]o|revision|ed|edi[cç][aã]o|edition)[-._ ]*
        (?:\d{1,3}[.-])*?
      | (?:\d\.)*(?=\d\d?$)
    )(?P<number>\d{1,3})""",
    re.VERBOSE | re.IGNORECASE,
)


def next_version(node: TemplateClass) -> str:
    """The full name of the next free sibling. An archived class and an old name both keep their place."""
    siblings = TemplateClass.objects.filter(parent=node.parent_id).values_list("slug", "name")
    taken = {slug_of(text) for sibling in siblings for text in sibling}
    taken.update(ClassAlias.objects.filter(parent=node.parent_id).values_list("slug", flat=True))
    name = next(name for name in later_versions(node.name) if slug_of(name) not in taken)
    return node.full_name.removesuffix(node.name) + name


def later_versions(name: str) -> Iterator[str]:
    """Yield the names that follow a version's name. One without a number, such as a date, gets "v2" added."""
    found = _NUMBERED.fullmatch(name)
    stem, number = (found["stem"], found["number"]) if found else (f"{name} v", "1")
    for later in count(int(number) + 1):
        digits = str(later).zfill(len(number))
        excess = len(stem) + len(digits) - LONGEST_NAME
        yield (f"{stem[: -excess - 2]} v" if excess > 0 else stem) + digits
