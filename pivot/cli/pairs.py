"""Flags that are given as NAME=VALUE, any number of times."""

import json
from typing import Annotated, Any

import typer

from pivot.errors import PivotError

Texts = list[str] | None
Trust = Annotated[
    bool, typer.Option("--trust", help="Import and call what the run names, although it was not made on this machine.")
]


def pairs(flag: str, items: Texts) -> dict[str, str]:
    for item in items or ():
        if "=" not in item:
            raise PivotError(f"{flag} takes two parts joined by =, not '{item}'.")
    return dict(item.split("=", 1) for item in items or ())


def values(flag: str, items: Texts) -> dict[str, Any] | None:
    """Each value is read as JSON where it is JSON, and is text otherwise. None when the flag was not given."""
    return {name: _value(text) for name, text in pairs(flag, items).items()} or None


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
