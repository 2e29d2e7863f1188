"""Finds and loads case sets, among users' files and in the bundled folder."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal

from pivot.core.case import Case, CaseSet, Strict, hash_cases
from pivot.errors import InputError, Notify, PivotError, Problem, ignore
from pivot.inputs.arrangements import ATTACKS
from pivot.inputs.case_rows import CaseFile, read_case_file
from pivot.inputs.documents import choose_from, load_document, read_document
from pivot.inputs.parsing import Record
from pivot.inputs.tables import OTHER_SPREADSHEETS, SUFFIXES
from pivot.inputs.text import MAX_PROBLEMS, Findings, collecting, column_name, refusal, summarised
from pivot.languages.tags import covers

FileKind = Literal["cases", "scenario", "arrangement", "settings", "versions", "tools", "schema", "report", "other"]

SETS_FILE = "sets.yaml"
DEFAULT_SETS = ("injection", "benign", "disallowed", "lookalike")
NO_CASES_YET = "{}: holds no case file yet, so only the bundled sets run"
_FIRST_LOCALES = ("th", "es", "en")
_TELLING_KEYS: dict[FileKind, set[str]] = {
    "report": {"signature", "cells"},
    "schema": {"$defs", "properties"},
    "cases": {"text", "locale"},
    "scenario": {"policy", "policy_file", "format_rules", "passages", "secret", "terms", "threat_model"},
    "arrangement": {"messages", "build", "call", "http", "translate"},
    "settings": {"model", "translator", "judge", "pipelines", "gate", "scenario", "sets", "locales", "cases"},
}
# JSON allows these unescaped, but some of them control terminals and others end a line for some readers.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class SetVersion(Strict):
    version: str
    hash: str | None = None


class SetVersions(Strict):
    """`sets.yaml` versions the case files in its folder and one level below, each by its path without its ending."""

    sets: dict[str, SetVersion] = {}  # noqa: RUF012  (pydantic copies mutable defaults)


def load_case_sets(
    paths: Sequence[Path], *, encoding: str | None = None, notify: Notify = ignore, locale: str | None = None
) -> list[CaseSet]:
    """Load one set from each file, and from each case file under a folder. Raise InputError with every problem.

    `locale` is that of the files that state none.
    """
    files, problems = read_case_files(paths, encoding, notify, locale)
    if problems:
        raise InputError(summarised(problems))
    for file in files:
        for notice in (*summarised(file.warnings), *file.notices):
            notify(str(notice))
    return [CaseSet(file.path.stem, file.cases, file.version) for file in files]


def read_case_files(
    paths: Sequence[Path], encoding: str | None, notify: Notify, locale: str | None
) -> tuple[list[CaseFile], list[Problem]]:
    """Read the case files that these paths name or hold, and return them with all their errors."""
    problems: list[Problem] = []
    found: dict[str, Path] = {}
    for path in paths:
        with collecting(problems):
            found |= {os.path.realpath(file): file for file in _case_files(path, encoding, notify)}
    files = [read_case_file(path, encoding, locale) for path in found.values()]
    for file in files:
        problems += file.errors
        with collecting(problems):
            file.version = None if file.errors else _version(file, encoding)
    return files, problems + repeated_ids(row for file in files for row in file.ids)


def _version(file: CaseFile, encoding: str | None) -> str | None:
    """Return a file's version, or warn instead if its cases no longer have that version's hash."""
    whole = file.path.absolute()
    for folder in (folder for folder in whole.parents[:2] if (folder / SETS_FILE).is_file()):
        versions = load_document(folder / SETS_FILE, SetVersions, encoding=encoding).sets
        if entry := versions.get(whole.relative_to(folder).with_suffix("").as_posix()):
            if entry.hash is None or entry.hash == (actual := hash_cases(file.cases)):
                return entry.version
            message = f"the cases have changed since version {entry.version}"
            fix = f"Give them a new version in {SETS_FILE}, with hash: {actual}"
            file.add(Problem(str(file.path), message, fix, level="warning"))
            break
    return None


def load_bundled_sets(names: Sequence[str] = DEFAULT_SETS, locales: Sequence[str] = ()) -> list[CaseSet]:
    """Load the bundled sets with these names, in the locales that the tags cover, or in all if none is given.

    A locale that lacks a set is skipped. A name that no locale has raises PivotError.
    """
    known = bundled_set_names()
    for name in names:
        if name not in known:
            raise PivotError(f"There is no bundled set {name!r}. {choose_from(name, known)}.")
    versions = load_document(ATTACKS / SETS_FILE, SetVersions).sets
    tags = [tag for tag in bundled_locales() if not locales or any(covers(wanted, tag) for wanted in locales)]
    sets = []
    for name in (f"{tag}/{name}" for tag in tags for name in dict.fromkeys(names)):
        if (path := ATTACKS / f"{name}.jsonl").is_file():
            file = read_case_file(path)
            if file.errors:
                raise InputError(file.errors)
            sets.append(CaseSet(name, file.cases, versions[name].version if name in versions else None, bundled=True))
    return sets


def bundled_locales() -> list[str]:
    """List the locales that have bundled cases, with th, es and en first and the rest by name."""
    tags = {path.parent.name for path in ATTACKS.glob("*/*.jsonl")}
    return [tag for tag in _FIRST_LOCALES if tag in tags] + sorted(tags.difference(_FIRST_LOCALES))


def bundled_set_names() -> list[str]:
    return [*DEFAULT_SETS, *sorted({path.stem for path in ATTACKS.glob("*/*.jsonl")}.difference(DEFAULT_SETS))]


def repeated_ids(ids: Iterable[tuple[str, Record]]) -> list[Problem]:
    """Return a problem for each row whose id an earlier row has."""
    first: dict[str, Record] = {}
    repeats = ((name, row) for name, row in ids if first.setdefault(name, row) is not row)
    fix = "Give each case its own id, or remove the copy"
    return [
        row.problem("id", f"{name[:200]!r} is also the id of {first[name].file}:{first[name].line()}", fix)
        for name, row in islice(repeats, MAX_PROBLEMS)
    ]


def to_jsonl(cases: Iterable[Case]) -> str:
    def line(case: Case) -> str:
        stated = {"kind", "goal"} if case.kind == "injection" else {"kind"}
        fields = case.model_dump(include=stated.union(case.model_dump(exclude_defaults=True)))
        return json.dumps(fields, ensure_ascii=False) + "\n"

    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", "".join(map(line, cases)))


def holds_no_cases(path: Path, encoding: str | None) -> bool:
    """Say whether this is a folder without a case file in it."""
    return path.is_dir() and "cases" not in files_in(path, encoding).values()


def _case_files(path: Path, encoding: str | None, notify: Notify) -> list[Path]:
    if not path.is_dir():
        return [path]
    kinds = files_in(path, encoding)
    for file, kind in kinds.items():
        if kind == "other":
            notify(f"{file}: skipped, as it holds no cases")
    if "cases" not in kinds.values():
        raise refusal(path, "the folder holds no case file", "Name a folder that does")
    return [file for file, kind in kinds.items() if kind == "cases"]


def files_in(path: Path, encoding: str | None = None) -> dict[Path, FileKind]:
    """Tell the kind of each data file under a folder, in a fixed order, or of the path itself if it is no folder."""
    files = sorted(_data_files(path), key=lambda file: file.parts) if path.is_dir() else [path]
    return {file: _kind_of(file, encoding) for file in files}


def _data_files(path: Path) -> Iterator[Path]:
    """Leave out hidden files, lock files, run folders and virtual environments."""

    def unreadable(error: OSError) -> None:
        raise refusal(error.filename, f"cannot be read: {error.strerror}", "Check its permissions")

    for folder, folders, names in os.walk(path, onerror=unreadable):
        folders[:] = [name for name in folders if not _is_generated(Path(folder, name))]
        # Spreadsheets that cannot be read are listed too, so that they are refused instead of skipped in silence.
        wanted = (name for name in names if name.lower().endswith(SUFFIXES + OTHER_SPREADSHEETS))
        yield from (Path(folder, name) for name in wanted if not name.startswith((".", "~$")))


def _is_generated(folder: Path) -> bool:
    hidden = folder.name.startswith((".", "__")) or folder.name == "node_modules"
    return hidden or any(os.path.lexists(folder / sign) for sign in ("run.json", "pyvenv.cfg"))


def _kind_of(path: Path, encoding: str | None) -> FileKind:
    """Tell a file's kind from its top-level keys. An unreadable file counts as cases, so that reader reports why."""
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        return "cases"
    if path.name == SETS_FILE:
        return "versions"
    if path.name in ("pivot.yaml", "pivot.yml"):
        return "settings"
    try:
        document = read_document(path, Findings(), encoding).data
    except InputError:
        return "cases"
    if not isinstance(document, dict):
        return "tools" if isinstance(document, list) and document and all(map(_is_tool, document)) else "cases"
    keys = {column_name(key) for key in document}
    lists = [value for key, value in document.items() if isinstance(value, list) and column_name(key) != "terms"]
    inner = {column_name(key) for items in lists for item in items if isinstance(item, dict) for key in item}
    if inner & {"text", "target", "goal"} and keys.isdisjoint(("cells", "policy", "policy_file")):
        return "cases"
    kind = max(_TELLING_KEYS, key=lambda kind: len(keys & _TELLING_KEYS[kind]))
    return kind if keys & _TELLING_KEYS[kind] else "other"


def _is_tool(item: object) -> bool:
    return isinstance(item, dict) and "name" in item and item.keys() <= {"name", "description", "parameters"}
