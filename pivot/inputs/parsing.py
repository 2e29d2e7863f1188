"""Parses YAML and JSON to plain data. Scalars keep their spelling, tags build nothing, and aliases are bounded."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import yaml

from pivot.core import limits
from pivot.errors import InputError, Problem
from pivot.inputs.text import Findings, check_count, column_name, refusal

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_TAGS = {None, *(f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "seq", "map"))}
_COMMENT = re.compile(r"([ \t]+)#(\S?)")
_NO_VALUE = re.compile(r"[ \t]*[,}]")
_FILLED = re.compile(r"[^\s\ufeff]")
# YAML 1.1 parsers read the first three as line ends and drop the last, which would change a case's text.
_ALTERED_BY_YAML = "\x85\u2028\u2029\ufeff"
_ONLY_JSON = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]|(?<=\\)u")
_YAML_FIX = "Indent with spaces, and put quotes around text that holds ': ' or starts with a sign such as { [ * & @ %"
_JSON_FIX = "Check the quotes, commas and brackets there. JSON allows no comments and no comma after the last item"
_TOO_DEEP = (f"values are nested more than {limits.NESTING} deep", "Flatten them")
REPEATED_KEY = ("this key is given twice", "Keep one of them")


class Unquoted(str):
    """This scalar was written without quotes. Only its field can tell whether `007` or `no` is meant as text."""


@dataclass(frozen=True, slots=True)
class Record:
    """A row, a document or a part of a document, and where it is written."""

    data: Any
    file: str
    start: int
    """The line of the row, or the first line of the document."""
    text: str = ""
    """The text of the document, in which a line is looked up when there is a problem."""
    steps: tuple[str | int, ...] = ()
    """The keys and indexes that lead from the document to this part."""

    def part(self, step: str | int) -> "Record":
        return replace(self, data=self.data[step], steps=(*self.steps, step))

    def line(self, field: str = "") -> int:
        """Look up the line of a field such as `messages[0].content`, or of the nearest part that exists."""
        node = _nodes(self.text) if "\n" in self.text else None
        line: int = node.start_mark.line if node else 0
        for step in (*self.steps, *re.findall(r"[^.\[\]]+", field)):
            if isinstance(node, yaml.MappingNode):
                found = [pair for pair in node.value if column_name(str(pair[0].value)) == column_name(str(step))]
            elif isinstance(node, yaml.SequenceNode) and str(step).isdecimal():
                found = [(item, item) for item in node.value[int(step) : int(step) + 1]]
            else:
                found = []
            if not found:
                break
            line, node = found[-1][0].start_mark.line, found[-1][1]
        return self.start + line

    def problem(self, field: str, message: str, fix: str = "", level: Literal["error", "warning"] = "error") -> Problem:
        return Problem(self.file, message, fix, self.line(field), field, level)

    def refusal(self, field: str, message: str, fix: str = "") -> InputError:
        return InputError([self.problem(field, message, fix)])


@lru_cache(maxsize=4)
def _nodes(text: str) -> Any:
    """YAML's parser knows lines, and it reads JSON too once a few characters are masked."""
    with suppress(yaml.YAMLError):
        return next(yaml.compose_all(_ONLY_JSON.sub("_", text), _LOADER), None)
    return None


def _walk(value: object, depth: int = 0) -> Iterator[tuple[object, int]]:
    """Yield a value and every key and value inside it, each with the number of brackets that are open there."""
    if isinstance(value, dict | list):
        yield value, depth + 1
        for child in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _walk(child, depth + 1)
    else:
        yield value, depth


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise KeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return mapping


_JSON = json.JSONDecoder(
    object_pairs_hook=_unique,
    parse_int=Unquoted,
    parse_float=Unquoted,
    parse_constant=lambda name: None if name == "NaN" else Unquoted(name),
)


def parse_json(file: str, text: str, first_line: int = 1) -> list[Record]:
    """Return the top-level values of a JSON text, of which there may be several in a row."""
    check_count(file, sum(map(text.count, ",[{\n")))
    documents, line, start, end = [], first_line, 0, 0
    while found := _FILLED.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = _JSON.raw_decode(text, start)
            brackets = text.count("[", start, end) + text.count("{", start, end)
            if brackets > limits.NESTING and any(depth > limits.NESTING for _, depth in _walk(value)):
                raise RecursionError
        except json.JSONDecodeError as error:
            reason = error.msg.removesuffix(" at").removesuffix(" starting")
            message = f"not valid JSON: {reason[0].lower()}{reason[1:]} at column {error.colno}"
            raise refusal(file, message, _JSON_FIX, first_line + error.lineno - 1) from None
        except RecursionError:
            raise refusal(file, *_TOO_DEEP, line) from None
        except KeyError as error:
            as_yaml = Findings()
            with suppress(InputError):
                parse_yaml(file, "\n" * (line - 1) + _ONLY_JSON.sub("_", text[start:]), as_yaml)
            raise InputError(as_yaml.errors or [Problem(file, *REPEATED_KEY, line, error.args[0][:60])]) from None
        documents.append(Record(value, file, line, text[start:end]))
    return documents


def parse_yaml(file: str, text: str, findings: Findings) -> list[Record]:
    """Return the documents of a YAML text, and warn where YAML drops what was probably meant as part of a text."""
    check_count(file, sum(map(text.count, ",[{\n")))
    try:
        return list(_YamlReader(file, text, findings).documents())
    except yaml.MarkedYAMLError as error:
        unclosed = "quoted" in (error.context or "") or "simple key" in (error.context or "")
        mark = error.context_mark if unclosed else error.problem_mark
        fix = "Replace the no-break space after a colon or dash" if re.search("[:-]\xa0", text) else _YAML_FIX
        message, fix = _TOO_DEEP if "nesting" in (error.problem or "") else (f"not valid YAML: {error.problem}", fix)
        raise refusal(file, message, fix, mark.line + 1 if mark else None) from None
    except (yaml.YAMLError, UnicodeError):
        line = yaml.reader.Reader.NON_PRINTABLE.split(text)[0].count("\n") + 1
        fix = 'Write it as an escape in double quotes, such as "\\u001b"'
        raise refusal(file, "YAML does not allow a control character", fix, line) from None


class _YamlReader:
    """Builds values from the parser's events, since `yaml.load` hides anchors and recurses without a limit."""

    def __init__(self, file: str, text: str, findings: Findings) -> None:
        self._file, self._findings = file, findings
        # Each character that YAML would alter is swapped for a private-use one that the text does not hold or escape.
        taken = {*map(ord, set(text)), *(int(digits, 16) for digits in re.findall(r"\\U([0-9a-fA-F]{8})", text))}
        free = (code for code in range(0xF0000, 0x10FFFE) if code not in taken)
        stand_ins = {ord(old): new for old, new in zip(_ALTERED_BY_YAML, free, strict=False) if old in text}
        self._originals = {new: old for old, new in stand_ins.items()}
        self._events: Iterator[Any] = yaml.parse(text.translate(stand_ins), _LOADER)
        self._lines = text.split("\n")
        self._anchors: dict[str, object] = {}
        self._unused_anchors: dict[str, Any] = {}
        self._aliased_values = self._aliased_characters = 0

    def documents(self) -> Iterator[Record]:
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                value, first, last = self._value(event, 0), _line(event), _line(next(self._events))
                yield Record(value, self._file, first, "\n".join(self._lines[first - 1 : last]))
        for name, event in self._unused_anchors.items():
            self._warn(event, f"&{name[:40]} is read as an anchor, and left out")

    def _value(self, event: Any, depth: int, *, is_key: bool = False) -> object:
        """Read the value that starts at `event`, and use up the events that belong to it."""
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if event.tag not in _TAGS:
            raise self._refusal(event, f"the tag {event.tag[:60]} is not allowed", "Put quotes around the value")
        value: object
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, is_key=is_key)
        elif depth >= limits.NESTING:
            raise self._refusal(event, *_TOO_DEEP)
        elif isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(event, depth + 1)
        else:
            value = [self._value(item, depth + 1) for item in self._until_end()]
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _until_end(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, start: Any, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event in self._until_end():
            key = self._value(event, depth, is_key=True)
            if not isinstance(key, str):
                raise self._refusal(event, "a key is not text", "Put quotes around a value that starts with { or [")
            if key in mapping:
                self._findings.add(Problem(self._file, *REPEATED_KEY, _line(event), key[:60]))
            mapping[key] = self._value(next(self._events), depth)
        merged = mapping.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, dict):
                raise self._refusal(start, "<< needs a mapping to merge", "Write it as <<: *anchor")
            mapping |= {key: value for key, value in other.items() if key not in mapping}
        return mapping

    def _scalar(self, event: Any, *, is_key: bool) -> str | None:
        text: str = event.value.translate(self._originals)
        if event.style:
            return text
        if event.anchor:
            self._unused_anchors[event.anchor] = event
        line, end = "".join(self._lines[event.end_mark.line : event.end_mark.line + 1]), event.end_mark.column
        if is_key:
            if _NO_VALUE.match(line, end):
                self._warn(event, f"a comma ends the text before {text[:40]!r}")
        # A real comment has a space after its sign, and after several words it usually has two spaces before it.
        elif text and (sign := _COMMENT.match(line, end)) and (sign[2] or (" " in text and sign[1] == " ")):
            self._warn(event, f"{line[sign.end(1) :][:40]!r} is read as a comment, and left out")
        if is_key or (event.tag or "").endswith("str"):
            return text
        return None if text in _NULLS else Unquoted(text)

    def _alias(self, event: Any, depth: int) -> object:
        """Return the value of an anchor, after counting all that it holds against the limits."""
        if event.anchor not in self._anchors:
            message = f"the alias *{event.anchor[:60]} names no finished anchor above it"
            raise self._refusal(event, message, "Put quotes around text that starts with *")
        self._unused_anchors.pop(event.anchor, None)
        for value, level in _walk(self._anchors[event.anchor], depth):
            self._aliased_values += 1
            self._aliased_characters += len(value) if isinstance(value, str) else 0
            if level > limits.NESTING:
                raise self._refusal(event, *_TOO_DEEP)
        if self._aliased_values > limits.YAML_ALIAS_NODES or self._aliased_characters > limits.FILE_BYTES:
            message = f"aliases expand to more than {limits.YAML_ALIAS_NODES:,} values or {limits.FILE_BYTES:,} bytes"
            raise self._refusal(event, message, "Use fewer aliases")
        return self._anchors[event.anchor]

    def _warn(self, event: Any, message: str) -> None:
        fix = "If it is part of the text, put quotes around the whole"
        self._findings.add(Problem(self._file, message, fix, _line(event), level="warning"))

    def _refusal(self, event: Any, message: str, fix: str) -> InputError:
        return refusal(self._file, message, fix, _line(event))


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
