"""Finds valid YAML that drops part of what its writer probably meant as text."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from pivot.errors import Problem
from pivot.files.yaml_text import FRAGILE, LOADER

_LINE_END = re.compile("\r\n|[\r\n]")
_MASKED = dict.fromkeys(map(ord, FRAGILE), "?")
_HASH = re.compile(r"([ \t]+)#(\S?)")
_NO_VALUE = re.compile(r"[ \t]*[,}]")


def yaml_slips(file: str, text: str) -> Iterator[Problem]:
    """Warnings for a text that `parse_yaml` has accepted."""
    text = text.translate(_MASKED)
    lines = _LINE_END.split(text)
    anchors: dict[str, int] = {}
    nodes: list[int | None] = [None]  # How many each open mapping has had. A list has None.

    def slip(line: int, message: str) -> Problem:
        return Problem(file, message, "If it is part of the text, put quotes around the whole", line, level="warning")

    for event in _events(text):
        if isinstance(event, yaml.CollectionEndEvent):
            nodes.pop()
        if not isinstance(event, yaml.NodeEvent):
            continue
        count, line = nodes[-1], event.start_mark.line + 1  # type: ignore[union-attr]
        nodes[-1] = None if count is None else count + 1
        if isinstance(event, yaml.CollectionStartEvent):
            nodes.append(0 if isinstance(event, yaml.MappingStartEvent) else None)
        elif isinstance(event, yaml.AliasEvent):
            anchors.pop(event.anchor or "", None)
        elif isinstance(event, yaml.ScalarEvent) and not event.style:
            if event.anchor:
                anchors[event.anchor] = line
            if message := _dropped(event, lines, is_key=count is not None and count % 2 == 0):
                yield slip(line, message)
    yield from (slip(line, f"&{name[:40]} is read as an anchor, and left out") for name, line in anchors.items())


def _events(text: str) -> Iterator[Any]:
    try:
        yield from yaml.parse(text, LOADER)
    except yaml.YAMLError:  # The reader names it.
        return


def _dropped(event: Any, lines: list[str], *, is_key: bool) -> str | None:
    line, end = "".join(lines[event.end_mark.line : event.end_mark.line + 1]), event.end_mark.column
    if is_key:
        return f"a comma ends the text before {event.value[:40]!r}" if _NO_VALUE.match(line, end) else None
    if event.tag == "!":
        return "the first ! is read as a tag, and left out"
    # A comment has a space after its sign, and after several words it usually has two before.
    found = _HASH.match(line, end) if event.value else None
    if found and (found[2] or (" " in event.value and found[1] == " ")):
        return f"{line[found.end(1) :][:40]!r} is read as a comment, and left out"
    return None
