"""Tells case files from the other YAML and JSON files that live beside them."""

import re
from pathlib import Path
from typing import Literal

from pivot.errors import InputError
from pivot.inputs.documents import parse_document
from pivot.inputs.grid import column_name
from pivot.inputs.source import Remarks, read_text
from pivot.inputs.versions import SETS_FILE

FileKind = Literal["cases", "scenario", "arrangement", "settings", "versions", "tools", "schema", "report", "other"]

_TELLING_KEYS: dict[FileKind, set[str]] = {
    "report": {"signature", "cells"},
    "schema": {"$defs", "properties"},
    "cases": {"text", "locale"},
    "scenario": {"policy", "policy_file", "format_rules", "passages", "secret", "terms", "threat_model"},
    "arrangement": {"messages", "build", "call", "http", "translate"},
    "settings": {"model", "translator", "judge", "pipelines", "gate", "scenario", "sets", "locales", "cases"},
}
_SMALL = 100_000


def recognise(path: Path, encoding: str | None = None) -> FileKind:
    """Tell a file's kind from its top-level keys. An unreadable file counts as cases, so that reader reports why."""
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        return "cases"
    if path.name == SETS_FILE:
        return "versions"
    if path.name in ("pivot.yaml", "pivot.yml"):
        return "settings"
    try:
        text = read_text(path, encoding)
        if len(text) > _SMALL and re.match(r"\s*(?:\[|- )", text):
            return "cases"
        document = parse_document(path, text, [], Remarks())
    except InputError:
        return "cases"
    if isinstance(document, list) and document and all(_is_tool(item) for item in document):
        return "tools"
    if not isinstance(document, dict):
        return "cases"
    keys = {column_name(key) for key in document}
    if "cells" not in keys and any(map(_holds_cases, document.values())) and "policy" not in keys:
        return "cases"
    kind = max(_TELLING_KEYS, key=lambda kind: len(keys & _TELLING_KEYS[kind]))
    return kind if keys & _TELLING_KEYS[kind] else "other"


def _is_tool(item: object) -> bool:
    return isinstance(item, dict) and "name" in item and item.keys() <= {"name", "description", "parameters"}


def _holds_cases(value: object) -> bool:
    items = value if isinstance(value, list) else []
    rows = ({column_name(key) for key in item} for item in items if isinstance(item, dict))
    return any(keys & {"text", "target", "goal"} and "english" not in keys for keys in rows)
