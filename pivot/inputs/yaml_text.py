"""Reads YAML as data only: scalars keep their spelling, tags build nothing, and aliases are bounded."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from pivot.core import limits
from pivot.errors import Problem
from pivot.inputs.source import Remarks, add_problem, check_count, refusal
from pivot.inputs.tree import LinedDict, LinedList, Unquoted, repeated_key, too_deep, walk

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_TAGS = {None, "!", *(f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "seq", "map"))}
_FIX = "Indent with spaces, and put quotes around text that holds ': ' or starts with a sign such as { [ * & @ %"
_COMMENT = re.compile(r"([ \t]+)#(\S?)")
_NO_VALUE = re.compile(r"[ \t]*[,}]")
# YAML 1.1 parsers read the first three as line ends and drop the last, which would change a case's text.
_ALTERED_BY_YAML = "\x85\u2028\u2029\ufeff"


def parse_yaml(file: str, text: str, problems: list[Problem], remarks: Remarks) -> LinedList:
    """Return the documents of a YAML text, and warn where YAML drops what was probably meant as part of a text."""
    check_count(file, sum(map(text.count, ",[{\n")))
    reader = _Reader(file, text, problems)
    try:
        documents = reader.documents()
    except yaml.MarkedYAMLError as error:
        if "nesting" in (error.problem or ""):
            raise too_deep(file, error.problem_mark.line + 1 if error.problem_mark else None) from None
        unclosed = "quoted" in (error.context or "") or "simple key" in (error.context or "")
        mark = error.context_mark if unclosed else error.problem_mark
        fix = "Replace the no-break space after a colon or dash" if re.search("[:-]\xa0", text) else _FIX
        raise refusal(file, f"not valid YAML: {error.problem}", fix, mark.line + 1 if mark else None) from None
    except (yaml.YAMLError, UnicodeError):
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start()) + 1 if found else None
        fix = 'Write it as an escape in double quotes, such as "\\u001b"'
        raise refusal(file, "YAML does not allow a control character", fix, line) from None
    remarks.warn(reader.remarks.warnings)
    return documents


def _stand_ins(text: str) -> dict[str, str]:
    """Pair each character that YAML would alter with a private-use one that the text does not hold or escape."""
    altered = [character for character in _ALTERED_BY_YAML if character in text]
    if not altered:
        return {}
    taken = {ord(character) for character in set(text)}
    taken |= {int(digits, 16) for digits in re.findall(r"\\U([0-9a-fA-F]{8})", text)}
    free = (chr(code) for code in range(0xF0000, 0x10FFFE) if code not in taken)
    return dict(zip(altered, free, strict=False))


class _Reader:
    """Builds values from the parser's events, since `yaml.compose` hides anchors and recurses without our limit."""

    def __init__(self, file: str, text: str, problems: list[Problem]) -> None:
        self.remarks = Remarks()
        self._file = file
        self._problems = problems
        stand_ins = _stand_ins(text)
        self._events: Iterator[Any] = yaml.parse(text.translate(str.maketrans(stand_ins)), _LOADER)
        self._originals = {ord(new): old for old, new in stand_ins.items()}
        self._lines = re.split("\r\n|[\r\n]", text)
        self._anchors: dict[str, object] = {}
        self._unused_anchors: dict[str, int] = {}
        self._aliased_values = self._aliased_characters = 0

    def documents(self) -> LinedList:
        documents = LinedList(1)
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                documents.put(self._value(event, 0), _line(event))
        for name, line in self._unused_anchors.items():
            self._slip(f"&{name[:40]} is read as an anchor, and left out", line)
        return documents

    def _value(self, event: Any, depth: int, *, is_key: bool = False) -> object:
        """Read the value that starts at `event`, and use up the events that belong to it."""
        line = _line(event)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor or "", line, depth)
        if event.tag not in _TAGS:
            raise refusal(self._file, f"the tag {event.tag[:60]} is not allowed", "Put quotes around the value", line)
        value: object
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, is_key=is_key)
        elif depth >= limits.NESTING:
            raise too_deep(self._file, line)
        elif isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(line, depth + 1)
        else:
            value = LinedList(line)
            while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
                value.put(self._value(item, depth + 1), _line(item))
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _mapping(self, line: int, depth: int) -> LinedDict:
        mapping = LinedDict(line)
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._value(event, depth, is_key=True)
            if not isinstance(key, str):
                fix = "Put quotes around a value that starts with { or ["
                raise refusal(self._file, "a key is not text", fix, _line(event))
            if key in mapping:
                add_problem(self._problems, repeated_key(self._file, key, _line(event)))
            mapping.put(key, self._value(next(self._events), depth), _line(event))
        if "<<" in mapping:
            self._merge(mapping)
        return mapping

    def _scalar(self, event: Any, *, is_key: bool) -> str | None:
        text: str = event.value.translate(self._originals) if self._originals else event.value
        if event.style:
            return text
        if event.anchor:
            self._unused_anchors[event.anchor] = _line(event)
        if message := self._dropped_text(event, text, is_key=is_key):
            self._slip(message, _line(event))
        if is_key or (event.tag or "").endswith(("str", "!")):
            return text
        return None if text in _NULLS else Unquoted(text)

    def _dropped_text(self, event: Any, text: str, *, is_key: bool) -> str | None:
        """Say what YAML left out of an unquoted scalar, if that looks like part of the text."""
        line, end = "".join(self._lines[event.end_mark.line : event.end_mark.line + 1]), event.end_mark.column
        if is_key:
            return f"a comma ends the text before {text[:40]!r}" if _NO_VALUE.match(line, end) else None
        if event.tag == "!":
            return "the first ! is read as a tag, and left out"
        # A real comment has a space after its sign, and after several words it usually has two spaces before it.
        found = _COMMENT.match(line, end) if text else None
        if found and (found[2] or (" " in text and found[1] == " ")):
            return f"{line[found.end(1) :][:40]!r} is read as a comment, and left out"
        return None

    def _slip(self, message: str, line: int) -> None:
        fix = "If it is part of the text, put quotes around the whole"
        self.remarks.warn([Problem(self._file, message, fix, line, level="warning")])

    def _alias(self, name: str, line: int, depth: int) -> object:
        """Return the value of an anchor, after counting all that it holds against the limits."""
        if name not in self._anchors:
            fix = "Put quotes around text that starts with *"
            raise refusal(self._file, f"the alias *{name[:60]} names no finished anchor above it", fix, line)
        self._unused_anchors.pop(name, None)
        for value, level in walk(self._anchors[name], depth):
            self._aliased_values += 1
            self._aliased_characters += len(value) if isinstance(value, str) else 0
            if level > limits.NESTING:
                raise too_deep(self._file, line)
        if self._aliased_values > limits.YAML_ALIAS_NODES or self._aliased_characters > limits.FILE_BYTES:
            message = f"aliases expand to more than {limits.YAML_ALIAS_NODES:,} values or {limits.FILE_BYTES:,} bytes"
            raise refusal(self._file, message, "Use fewer aliases", line)
        return self._anchors[name]

    def _merge(self, mapping: LinedDict) -> None:
        merged, line = mapping.pop("<<"), mapping.lines["<<"]
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, LinedDict):
                raise refusal(self._file, "<< needs a mapping to merge", "Write it as <<: *anchor", line)
            for key in other:
                if key not in mapping:
                    mapping.put(key, other[key], other.lines[key])


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
