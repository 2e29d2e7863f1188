"""Holds the values of a YAML or JSON file together with the lines that they are written on."""

from collections.abc import Iterator, Sequence
from typing import Any

from pivot.core import limits
from pivot.errors import InputError, Problem
from pivot.inputs.source import refusal


class Unquoted(str):
    """This scalar was written without quotes. Only its field can tell whether `007` or `no` is meant as text."""

    __slots__ = ()


class LinedDict(dict[str, Any]):
    """This mapping knows the line that it starts on, and the line of each key."""

    __slots__ = ("line", "lines")

    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: dict[str, int] = {}

    def put(self, key: str, value: object, line: int) -> None:
        self[key], self.lines[key] = value, line


class LinedList(list[Any]):
    """This list knows the line that it starts on, and the line of each item."""

    __slots__ = ("line", "lines")

    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: list[int] = []

    def put(self, value: object, line: int) -> None:
        self.append(value)
        self.lines.append(line)


def follow(value: Any, steps: Sequence[str | int]) -> tuple[list[str | int], int | None]:
    """Follow keys and indexes into a value. Return those that exist, and the line where they end if it is known."""
    taken: list[str | int] = []
    line: int | None = getattr(value, "line", None)
    for step in steps:
        keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
        if step in keys:
            taken.append(step)
            line = value.lines[step] if hasattr(value, "lines") else line
            value = value[step]
    return taken, line


def walk(value: object, depth: int = 0) -> Iterator[tuple[object, int]]:
    """Yield a value and every key and value inside it, each with the number of brackets that are open there."""
    if isinstance(value, dict | list):
        yield value, depth + 1
        for child in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from walk(child, depth + 1)
    else:
        yield value, depth


def too_deep(file: str, line: int | None) -> InputError:
    return refusal(file, f"values are nested more than {limits.NESTING} deep", "Flatten them", line)


def repeated_key(file: str, key: str, line: int) -> Problem:
    return Problem(file, "this key is given twice", "Keep one of them", line, key[:60])
