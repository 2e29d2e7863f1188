"""Reads JSON and JSON Lines. Numbers keep their spelling, and a repeated key is an error."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pivot import limits
from pivot.errors import Problem
from pivot.files.source import MAX_VALUES, add_problem, check_count, refusal
from pivot.files.tree import Builder, LinedDict, LinedList, Unquoted, repeated_key, too_deep

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rf'{_STRING}|[\[\]{{}}\n]|[^\s,:"\[\]{{}}]+')
# Only CR and LF end a line: U+2028 and its kin are ordinary characters in a JSON string.
_FILLED_LINE = re.compile(r"[^\s\ufeff][^\n]*")
_CONSTANTS = {"true": True, "false": False, "null": None, "NaN": None}
_FIX = "Check the quotes, commas and brackets there. JSON allows no comments and no comma after the last item"


class _RepeatedKeyError(Exception):
    pass


def parse_json(file: str, text: str, problems: list[Problem]) -> LinedList:
    """The top-level values of a JSON text; there may be several, one after another."""
    text = _unix(text)
    _check_syntax(file, text)
    builder, line = Builder(file, problems), 1
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token[0] == '"':
            builder.add(json.loads(token) if "\\" in token else token[1:-1], line)
        elif token == "\n":
            line += 1
        elif token in "{[":
            builder.open(LinedDict(line) if token == "{" else LinedList(line))
        elif token in "}]":
            builder.close()
        else:
            builder.add(_CONSTANTS.get(token, Unquoted(token)), line)
    return builder.documents


def parse_json_lines(file: str, text: str, problems: list[Problem]) -> Iterator[tuple[int, Any]]:
    """Each line's number and value. A bad line is noted, and the rest are still read."""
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
            if row.count("[") + row.count("{") > limits.NESTING and _depth(row) > limits.NESTING:
                add_problem(problems, too_deep(file, line).problems[0])
            else:
                yield line, decoder.decode(row)
        except json.JSONDecodeError as error:
            add_problem(problems, Problem(file, _describe(error), f"{_FIX}. Keep each record on one line", line))
        except _RepeatedKeyError as error:
            add_problem(problems, repeated_key(file, str(error), line))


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


def _depth(text: str) -> int:
    """How deep the brackets go, counted no further than the limit."""
    depth = deepest = 0
    # The closing quote is optional, so that an unclosed string is scanned once.
    for match in re.finditer(rf"{_STRING}?|([\[{{])|([\]}}])", text):
        depth += bool(match[1]) - bool(match[2])
        deepest = max(deepest, depth)
        if deepest > limits.NESTING:
            break
    return deepest


def _check_syntax(file: str, text: str) -> None:
    _check_size(file, text)
    decoder = json.JSONDecoder(object_pairs_hook=len, parse_int=len, parse_float=len)
    filled, position = re.compile(r"\S"), 0
    try:
        while start := filled.search(text, position):
            position = decoder.raw_decode(text, start.start())[1]
    except json.JSONDecodeError as error:
        raise refusal(file, _describe(error), _FIX, error.lineno) from None
    except RecursionError:
        raise too_deep(file, None) from None


def _describe(error: json.JSONDecodeError) -> str:
    reason = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"not valid JSON: {reason[0].lower()}{reason[1:]} at column {error.colno}"
