"""Reads YAML as data only: scalars keep their spelling, tags build nothing, and aliases are bounded."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from pivot import limits
from pivot.errors import Problem
from pivot.files.source import check_count, refusal
from pivot.files.tree import Builder, LinedDict, LinedList, Unquoted, too_deep

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_TAGS = {None, "!", *(f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "seq", "map"))}
_FIX = "Indent with spaces, and put quotes around text that holds ': ' or starts with a sign such as { [ * & @ %"

# YAML 1.1 parsers take the first three for line ends and drop the last, which would change a case's text.
FRAGILE = "\x85\u2028\u2029\ufeff"


@dataclass(slots=True)
class _Extent:
    """What a value amounts to once its aliases are written out."""

    anchor: str | None
    nodes: int = 1
    characters: int = 0
    height: int = 0


def parse_yaml(file: str, text: str, problems: list[Problem]) -> LinedList:
    """The documents of a YAML text."""
    check_count(file, sum(map(text.count, ",[{\n")))
    stand_ins = _stand_ins(text)
    reader = _Reader(file, problems, {ord(new): old for old, new in stand_ins.items()})
    for old, new in stand_ins.items():
        text = text.replace(old, new)
    try:
        for event in yaml.parse(text, LOADER):
            reader.take(event)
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
    return reader.builder.documents


def _stand_ins(text: str) -> dict[str, str]:
    """For each fragile character in the text, a private-use one that the text holds neither raw nor as an escape."""
    fragile = [character for character in FRAGILE if character in text]
    if not fragile:
        return {}
    taken = {ord(character) for character in set(text)}
    taken |= {int(digits, 16) for digits in re.findall(r"\\U([0-9a-fA-F]{8})", text)}
    free = (chr(code) for code in range(0xF0000, 0x10FFFE) if code not in taken)
    return dict(zip(fragile, free, strict=False))


class _Reader:
    def __init__(self, file: str, problems: list[Problem], restore: dict[int, str]) -> None:
        self.builder = Builder(file, problems)
        self._file = file
        self._restore = restore
        self._anchors: dict[str, tuple[object, _Extent]] = {}
        self._extents = [_Extent(None)]
        self._aliased = _Extent(None, nodes=0)

    def take(self, event: Any) -> None:
        line = event.start_mark.line + 1
        if getattr(event, "tag", None) not in _TAGS:
            raise refusal(self._file, f"the tag {event.tag[:60]} is not allowed", "Put quotes around the value", line)
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
            self.builder.add(value, line)
            self._finish(value, _Extent(event.anchor, characters=len(event.value)))
        elif isinstance(event, yaml.CollectionStartEvent):
            self.builder.open(LinedDict(line) if isinstance(event, yaml.MappingStartEvent) else LinedList(line))
            self._extents.append(_Extent(event.anchor, height=1))
        elif isinstance(event, yaml.CollectionEndEvent):
            collection = self.builder.close()
            if isinstance(collection, LinedDict) and "<<" in collection:
                self._merge(collection)
            self._finish(collection, self._extents.pop())
        elif isinstance(event, yaml.AliasEvent):
            self._alias(event.anchor or "", line)

    def _scalar(self, event: Any) -> str | None:
        text: str = event.value.translate(self._restore) if self._restore else event.value
        if event.style or (event.tag or "").endswith(("str", "!")) or self.builder.wants_key:
            return text
        return None if text in _NULLS else Unquoted(text)

    def _finish(self, value: object, extent: _Extent) -> None:
        if extent.anchor:
            self._anchors[extent.anchor] = (value, extent)
        parent = self._extents[-1]
        parent.nodes += extent.nodes
        parent.characters += extent.characters
        if extent.height >= parent.height:
            parent.height = extent.height + 1

    def _alias(self, name: str, line: int) -> None:
        if name not in self._anchors:
            fix = "Put quotes around text that starts with *"
            raise refusal(self._file, f"the alias *{name[:60]} names no finished anchor above it", fix, line)
        value, extent = self._anchors[name]
        self._aliased.nodes += extent.nodes
        self._aliased.characters += extent.characters
        if self._aliased.nodes > limits.YAML_ALIAS_NODES or self._aliased.characters > limits.FILE_BYTES:
            message = f"aliases expand to more than {limits.YAML_ALIAS_NODES:,} values or {limits.FILE_BYTES:,} bytes"
            raise refusal(self._file, message, "Use fewer aliases", line)
        if self.builder.depth + extent.height > limits.NESTING:
            raise too_deep(self._file, line)
        self.builder.add(value, line)
        self._finish(value, _Extent(None, extent.nodes, extent.characters, extent.height))

    def _merge(self, mapping: LinedDict) -> None:
        merged, line = mapping.pop("<<"), mapping.lines["<<"]
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, LinedDict):
                raise refusal(self._file, "<< needs a mapping to merge", "Write it as <<: *anchor", line)
            for key in other:
                mapping.setdefault(key, other[key])
                mapping.lines.setdefault(key, other.lines[key])
