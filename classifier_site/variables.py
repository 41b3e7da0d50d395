"""Values from the environment. An empty one means the default, and a wrong one is named in a sentence."""

import logging
from typing import TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.core.exceptions import ImproperlyConfigured
from environ import Env

Number = TypeVar("Number", int, float)


def number(env: Env, variable: str, default: Number) -> Number:
    if not env.str(variable, "").strip():
        return default
    try:
        if (value := env.get_value(variable, cast=type(default))) >= 0:
            return value
    except ValueError:
        pass
    raise ImproperlyConfigured(f"{variable} must be a number such as {default}, and not below zero.")


def time_zone(env: Env, variable: str, default: str) -> str:
    name = env.str(variable, "").strip() or default
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise ImproperlyConfigured(f"{variable} must name a time zone, such as {default}.") from error
    return name


def log_level(env: Env, variable: str, default: str) -> str:
    name = env.str(variable, "").strip().upper() or default
    if name not in logging.getLevelNamesMapping():
        raise ImproperlyConfigured(f"{variable} must be DEBUG, INFO, WARNING or ERROR.")
    return name
