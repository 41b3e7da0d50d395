from typing import Any

TableRule = dict[str, Any]


def narrow_table(rule: TableRule, allowed: set[str]) -> TableRule | None:
    return rule
