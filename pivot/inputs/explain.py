"""Turns pydantic's errors into problems, each with its line, field and fix."""

import difflib
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from pivot.errors import Problem
from pivot.inputs.tree import follow

FieldProblem = tuple[str, str, str]
"""It holds the name of a field, what is wrong with the field, and the fix."""

_FIELD_PREFIX = re.compile(r"(\w+): (.*)", re.DOTALL)
_LIST = ("must be a list", "Write it as [first, second], or one item a line after '- '")
_MAPPING = ("must hold named fields", "Write them as name: value")
_WORDING = {
    "missing": ("is required", "Add it"),
    "string_type": ("must be text", "Put quotes around it"),
    "path_type": ("must be a path", "Give one file or folder"),
    "string_unicode": ("holds half of a surrogate pair, which is no character", "Write the whole character"),
    "string_too_long": ("is longer than {max_length:,} characters", "Shorten it"),
    "too_long": ("has more than {max_length:,} items", "Use fewer"),
    "too_short": ("is empty", "Give at least one item"),
    "tuple_type": _LIST,
    "list_type": _LIST,
    "dict_type": _MAPPING,
    "model_type": _MAPPING,
}
_SCALARS = {"bool": "true or false", "int": "a whole number", "float": "a number, such as 0.5"}


def choose_from(word: str, choices: Collection[str]) -> str:
    """Suggest the closest choice for a word that is not among them, and list them all."""
    close = difflib.get_close_matches(word[:60].casefold(), choices, n=1)
    return (f"Did you mean {close[0]}? " if close else "") + f"Use one of: {', '.join(choices)}"


def field_name(steps: Sequence[str | int]) -> str:
    """Join the steps to a field into a name such as `messages[0].content`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step[:60]}" for step in steps).removeprefix(".")


def explain(error: ValidationError, data: object, file: str) -> list[Problem]:
    """Return the problems that pydantic found in `data`, each with its line if `data` knows it."""
    details = [(follow(data, detail["loc"])[0], detail) for detail in error.errors(include_url=False)]
    vague = [detail["type"].endswith("_type") or detail["type"] == "too_short" for _, detail in details]
    # A union fails once for each of its members. The failure that is deepest in the value says what is wrong.
    explained = {
        tuple(steps[:length])
        for (steps, _), is_vague in zip(details, vague, strict=True)
        for length in range(len(steps) + (not is_vague))
    }
    problems: dict[tuple[str, str], Problem] = {}
    for (steps, detail), is_vague in zip(details, vague, strict=True):
        if is_vague and tuple(steps) in explained:
            continue
        message, fix = _words(detail)
        if detail["type"] == "missing":
            steps = [*steps, detail["loc"][-1]]
        elif not steps and (named := _FIELD_PREFIX.match(message)):
            steps, message = [named[1]], named[2]
        problem = Problem(file, message, fix, follow(data, steps)[1], field_name(steps))
        problems.setdefault((problem.field, "" if is_vague else message), problem)
    return list(problems.values())


def _words(detail: Mapping[str, Any]) -> tuple[str, str]:
    kind, context, value = detail["type"], detail.get("ctx", {}), detail["input"]
    shown = repr(value[:40]) if isinstance(value, str) else "this"
    if kind in _WORDING:
        message, fix = _WORDING[kind]
        return message.format(**context), fix
    if kind == "value_error":
        message, *advice = re.split(r"(?<=\S)\. (?=[A-Z])", str(context["error"]), maxsplit=1)
        return message, "".join(advice)
    if kind == "literal_error":
        return f"{shown} is not a choice", choose_from(str(value), re.findall(r"'([^']*)'", context["expected"]))
    if kind == "string_pattern_mismatch":
        if context["pattern"] == r"\S":
            return "is blank", "Fill it in"
        return f"{shown} is not allowed", f"It must match {context['pattern']}"
    if wanted := _SCALARS.get(kind.partition("_")[0]):
        return f"{shown} is not understood", f"Write {wanted}"
    return f"{shown} is not allowed", detail["msg"].replace("Input", "It", 1)
