"""Reads records from JSONL, JSON, YAML, CSV, TSV and xlsx files, as people save them."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from pivot.errors import Problem
from pivot.inputs.delimited import read_delimited
from pivot.inputs.grid import Record, column_name
from pivot.inputs.json_text import parse_json, parse_json_lines
from pivot.inputs.source import Remarks, add_problem, collecting, decode, read_bytes, refusal
from pivot.inputs.tree import LinedDict, LinedList, follow, repeated_key
from pivot.inputs.yaml_text import parse_yaml

__all__ = ["Record", "files_in", "scan_records"]

SUFFIXES = (".jsonl", ".ndjson", ".json", ".yaml", ".yml", ".csv", ".tsv", ".xlsx", ".xlsm")
# A folder's listing includes these, so that they are refused with a message instead of being skipped in silence.
_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")
_ONE_LINE_OBJECT = re.compile(r"(?:^|\r)\ufeff?\{[^\r\n]*\}[ \t]*(?:\r|$)", re.MULTILINE)


def files_in(path: Path) -> list[Path]:
    """Return the data files under a folder in a fixed order, or the path itself if it is not a folder.

    Hidden files, lock files, run folders and virtual environments are left out.
    """
    if not path.is_dir():
        return [path]

    def unreadable(error: OSError) -> None:
        raise refusal(error.filename, f"cannot be read: {error.strerror}", "Check its permissions")

    found = []
    for folder, folders, names in os.walk(path, onerror=unreadable):
        folders[:] = [name for name in folders if not _is_generated(Path(folder, name))]
        wanted = (name for name in names if name.lower().endswith(SUFFIXES + _OTHER_SPREADSHEETS))
        found += [Path(folder, name) for name in wanted if not name.startswith((".", "~$"))]
    return sorted(found, key=lambda file: file.parts)


def scan_records(
    path: Path,
    problems: list[Problem],
    *,
    columns: Collection[str],
    required: Collection[str] = (),
    encoding: str | None = None,
    remarks: Remarks | None = None,
) -> Iterator[Record]:
    """Yield the sound records of a file, and add what is wrong with the others to `problems`.

    `columns` are the normalised names that tell the header row from a title. Other columns are returned too.
    A table must have the `required` columns, though their cells may be empty.
    """
    file, remarks = str(path), remarks or Remarks()
    with collecting(problems):
        data = read_bytes(path)
        if path.suffix.lower() in _OTHER_SPREADSHEETS:
            raise refusal(path, f"{path.suffix} files cannot be read", "Save it as .xlsx or as CSV UTF-8")
        if data.startswith(b"PK\x03\x04"):
            from pivot.inputs.xlsx import read_xlsx

            yield from read_xlsx(file, data, columns, required, problems, remarks)
            return
        text = decode(path, data, encoding)
        del data  # A large file should not stay in memory twice while its records are used.
        if not text or text.isspace():
            return
        kind = _format_of(path, text)
        if kind == "csv":
            yield from read_delimited(file, text, columns, required, problems, remarks)
        elif kind == "jsonl":
            yield from _objects(file, parse_json_lines(file, text, problems), problems)
        else:
            documents = (
                parse_json(file, text, problems) if kind == "json" else parse_yaml(file, text, problems, remarks)
            )
            yield from _objects(file, _items(file, documents, columns), problems)


def _format_of(path: Path, text: str) -> str:
    """Choose `jsonl`, `json`, `yaml` or `csv` by the file's ending, or by its content if the ending leaves doubt."""
    suffix, start = path.suffix.lower(), text[:4096].lstrip()
    if suffix in (".yaml", ".yml"):
        return "yaml"
    if suffix in (".csv", ".tsv"):
        return "csv"
    if start.startswith("["):
        return "json"
    if suffix in (".jsonl", ".ndjson"):
        return "json" if re.match(r"\{\s*[\r\n]", start) and not _ONE_LINE_OBJECT.search(text[:4096]) else "jsonl"
    if suffix == ".json" or start.startswith("{"):
        return "json"
    return "yaml" if re.search(r"^(?:- +)?\w+:(?: |\r?$)", start.partition(",")[0], re.MULTILINE) else "csv"


def _is_generated(folder: Path) -> bool:
    hidden = folder.name.startswith((".", "__")) or folder.name == "node_modules"
    return hidden or any(os.path.lexists(folder / sign) for sign in ("run.json", "pyvenv.cfg"))


def _items(file: str, documents: LinedList, columns: Collection[str]) -> Iterator[tuple[int, Any]]:
    """A document is a list of records, one record, or a mapping around the list, such as `cases: [...]`."""
    for line, document in zip(documents.lines, documents, strict=True):
        if isinstance(document, LinedDict):
            document = _wrapped_list(file, document, columns) or document
        if isinstance(document, LinedList):
            yield from zip(document.lines, document, strict=True)
        elif document is not None:
            yield line, document


def _wrapped_list(file: str, document: LinedDict, columns: Collection[str]) -> LinedList | None:
    lists = [
        value
        for key, value in document.items()
        if isinstance(value, LinedList)
        and column_name(key) not in columns
        and any(isinstance(item, dict) and any(column_name(name) in columns for name in item) for item in value)
    ]
    if len(lists) > 1:
        raise refusal(file, "the file holds several lists of records", "Join them into one", lists[1].line)
    for key in document if lists else ():
        if column_name(key) in columns:
            raise refusal(file, f"{key} stands outside the records", "Set it in each record", document.lines[key])
    return lists[0] if lists else None


def _objects(file: str, items: Iterable[tuple[int, Any]], problems: list[Problem]) -> Iterator[Record]:
    for line, item in items:
        if not isinstance(item, dict):
            fix = 'Write each record with named fields, such as {"id": "a1", ...}'
            add_problem(problems, Problem(file, "this is not a record", fix, line))
            continue
        data = {column_name(key): value for key, value in item.items()}
        if len(data) < len(item):
            repeated = next(key for key, value in item.items() if key != column_name(key) or data[key] is not value)
            add_problem(problems, repeated_key(file, column_name(repeated), follow(item, [repeated])[1] or line))
            continue
        filled = {name: value for name, value in data.items() if value is not None and value != ""}
        lines = {column_name(key): item.lines[key] for key in item} if isinstance(item, LinedDict) else {}
        yield Record(line, filled, file, lines)
