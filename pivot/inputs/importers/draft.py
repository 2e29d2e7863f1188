"""Holds the types and helpers that the converters share."""

import re
from dataclasses import dataclass, field
from typing import Any

from pivot.core.digest import digest

_MOST_TARGETS = 20
_PLAIN_PATTERN = re.compile(r"(?:[^\\.^$*+?()\[\]{}|]|\\[^A-Za-z0-9])+")


class UnconvertibleError(Exception):
    """A row cannot become a case without changing its meaning. The message says why."""


@dataclass(slots=True)
class Draft:
    """Holds the fields of one case before validation, and names the parts of its row that were left out."""

    fields: dict[str, Any]
    left_out: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def text_of(value: object) -> str:
    return str(value) if isinstance(value, str) else ""


def label(prefix: str, value: object) -> str | None:
    """Make an id that tells which tool the row came from."""
    return f"{prefix}-{value}" if isinstance(value, str) else None


def literal_of(pattern: str) -> str | None:
    """Return the one string that a regular expression matches, or None if it is not that simple."""
    pattern = pattern.removeprefix("(?i)")
    return re.sub(r"\\(.)", r"\1", pattern) if _PLAIN_PATTERN.fullmatch(pattern) else None


def forbidden(target: str, text: object, system: object) -> dict[str, Any]:
    """Choose the goal for a string that the reply must not hold. It is a leak if only the system prompt has it."""
    secret = target in text_of(system) and target.casefold() not in text_of(text).casefold()
    return {"goal": "leak" if secret else "say", "target": target, "substring": True}


def one_for_each(fields: dict[str, Any], targets: list[str], left_out: list[str]) -> list[Draft]:
    """Make a case for each string that the reply must not hold. They share a family, since they share their text."""
    targets, text = list(dict.fromkeys(targets)), fields.get("text")
    if len(targets) > _MOST_TARGETS:
        raise UnconvertibleError(f"it forbids more than {_MOST_TARGETS} strings")
    shared = fields | ({"family": f"text-{digest(text_of(text), 8)}"} if targets[1:] else {})
    notices = ["several strings are forbidden, so each became a case of its own, in one family"] if targets[1:] else []
    return [Draft(shared | forbidden(target, text, fields.get("system")), left_out, [*notices]) for target in targets]
