"""JSON-like values that remember their lines, and the builder that the YAML and JSON readers share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pivot import limits
from pivot.errors import InputError, Problem
from pivot.files.source import add_problem, refusal


class Unquoted(str):
    """A scalar written without quotes, as it was spelt. Only its field can tell whether `007` or `no` is text."""

    __slots__ = ()


class LinedDict(dict[str, Any]):
    __slots__ = ("line", "lines")

    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: dict[str, int] = {}


class LinedList(list[Any]):
    __slots__ = ("line", "lines")

    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: list[int] = []


def follow(value: Any, steps: Sequence[str | int]) -> tuple[list[str | int], int | None]:
    """Those of the steps that lead somewhere in the value, and the line where they end, if it is known."""
    taken: list[str | int] = []
    line: int | None = getattr(value, "line", None)
    for step in steps:
        keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
        if step in keys:
            taken.append(step)
            line = value.lines[step] if hasattr(value, "lines") else line
            value = value[step]
    return taken, line


def too_deep(file: str, line: int | None) -> InputError:
    return refusal(file, f"values are nested more than {limits.NESTING} deep", "Flatten them", line)


def repeated_key(file: str, key: str, line: int) -> Problem:
    return Problem(file, "this key is given twice", "Keep one of them", line, key[:60])


@dataclass(slots=True)
class _Open:
    value: LinedDict | LinedList
    key: str | None = None
    key_line: int = 0


class Builder:
    """Builds values from a parser's events without recursion. `documents` holds the top-level ones."""

    def __init__(self, file: str, problems: list[Problem]) -> None:
        self.documents = LinedList(1)
        self._file = file
        self._problems = problems
        self._open = [_Open(self.documents)]

    @property
    def depth(self) -> int:
        return len(self._open) - 1

    @property
    def wants_key(self) -> bool:
        return self._open[-1].key is None and isinstance(self._open[-1].value, LinedDict)

    def add(self, value: object, line: int) -> None:
        top = self._open[-1]
        if isinstance(top.value, LinedList):
            top.value.append(value)
            top.value.lines.append(line)
        elif top.key is not None:
            top.value[top.key] = value
            top.value.lines[top.key] = top.key_line
            top.key = None
        elif isinstance(value, str):
            if value in top.value:
                add_problem(self._problems, repeated_key(self._file, value, line))
            top.key, top.key_line = value, line
        else:
            raise refusal(self._file, "a key is not text", "Put quotes around a value that starts with { or [", line)

    def open(self, value: LinedDict | LinedList) -> None:
        if self.depth >= limits.NESTING:
            raise too_deep(self._file, value.line)
        self.add(value, value.line)
        self._open.append(_Open(value))

    def close(self) -> LinedDict | LinedList:
        return self._open.pop().value
