"""Reads JSON and JSON Lines. Numbers keep their spelling, and a repeated key is an error."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pivot.core import limits
from pivot.errors import Problem
from pivot.inputs.source import MAX_VALUES, add_problem, check_count, refusal
from pivot.inputs.tree import LinedDict, LinedList, Unquoted, repeated_key, too_deep, walk

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_NUMBER = r"(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_VALUE_OR_LINE_END = re.compile(rf"{_STRING}|{_NUMBER}|true|false|null|NaN|Infinity|[\[{{\n]")
_FILLED = re.compile(r"\S")
# Only CR and LF end a line. Other line separators, such as U+2028, are ordinary characters in a JSON string.
_FILLED_LINE = re.compile(r"[^\s\ufeff][^\n]*")
_FIX = "Check the quotes, commas and brackets there. JSON allows no comments and no comma after the last item"


class _RepeatedKeyError(Exception):
    pass


def parse_json(file: str, text: str, problems: list[Problem]) -> LinedList:
    """Return the top-level values of a JSON text, of which there may be several in a row."""
    text = _unix(text)
    _check_size(file, text)
    decoder = json.JSONDecoder(
        object_pairs_hook=tuple,
        parse_int=Unquoted,
        parse_float=Unquoted,
        parse_constant=lambda name: None if name == "NaN" else Unquoted(name),
    )
    lines = _value_lines(text)

    def with_lines(value: object, depth: int) -> tuple[object, int]:
        """Give a decoded value its lines. An object arrives as a tuple of pairs, which keeps any repeated key."""
        line = next(lines)
        if not isinstance(value, list | tuple):
            return value, line
        if depth >= limits.NESTING:
            raise too_deep(file, line)
        if isinstance(value, list):
            items = LinedList(line)
            for item in value:
                items.put(*with_lines(item, depth + 1))
            return items, line
        mapping = LinedDict(line)
        for key, item in value:
            key_line = next(lines)
            if key in mapping:
                add_problem(problems, repeated_key(file, key, key_line))
            mapping.put(key, with_lines(item, depth + 1)[0], key_line)
        return mapping, line

    documents, position = LinedList(1), 0
    try:
        while start := _FILLED.search(text, position):
            document, position = decoder.raw_decode(text, start.start())
            documents.put(*with_lines(document, 0))
    except json.JSONDecodeError as error:
        raise refusal(file, _describe(error), _FIX, error.lineno) from None
    except RecursionError:
        raise too_deep(file, None) from None
    return documents


def parse_json_lines(file: str, text: str, problems: list[Problem]) -> Iterator[tuple[int, Any]]:
    """Yield the number and the value of each line. A bad line is added to `problems`, and the rest are still read."""
    text = _unix(text)
    check_count(file, text.count("\n"))
    decoder = json.JSONDecoder(
        object_pairs_hook=_unique, parse_int=Unquoted, parse_float=Unquoted, parse_constant=lambda _: None
    )
    line, position = 1, 0
    for match in _FILLED_LINE.finditer(text):
        line += text.count("\n", position, match.start())
        position, row = match.end(), match[0]
        _check_size(file, row)
        try:
            value = decoder.decode(row)
            brackets = row.count("[") + row.count("{")
            if brackets > limits.NESTING and any(depth > limits.NESTING for _, depth in walk(value)):
                raise RecursionError
        except json.JSONDecodeError as error:
            add_problem(problems, Problem(file, _describe(error), f"{_FIX}. Keep each record on one line", line))
        except _RepeatedKeyError as error:
            add_problem(problems, repeated_key(file, str(error), line))
        except RecursionError:
            add_problem(problems, too_deep(file, line).problems[0])
        else:
            yield line, value


def _value_lines(text: str) -> Iterator[int]:
    """Yield the line of each key and value in the order of the text, because the json module reports none."""
    line = 1
    for match in _VALUE_OR_LINE_END.finditer(text):
        if match[0] == "\n":
            line += 1
        else:
            yield line


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise _RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return mapping


def _check_size(file: str, text: str) -> None:
    if len(text) > MAX_VALUES:
        check_count(file, sum(map(text.count, ",[{\n")))


def _describe(error: json.JSONDecodeError) -> str:
    reason = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"not valid JSON: {reason[0].lower()}{reason[1:]} at column {error.colno}"
