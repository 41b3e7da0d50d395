"""A group's key: a rule's id after a letter, or 32 hexadecimal digits for a kind of text."""

_RULE = "r"


def rule_key(rule_id: int) -> str:
    return f"{_RULE}{rule_id}"


def rule_in(key: str) -> int | None:
    number = key.removeprefix(_RULE)
    return int(number) if key.startswith(_RULE) and number.isascii() and number.isdecimal() else None
