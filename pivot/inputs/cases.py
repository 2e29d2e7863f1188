"""Loads case sets from users' files and from the bundled folder."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from pivot.core.case import CaseSet
from pivot.errors import InputError, Notify, PivotError, Problem, ignore
from pivot.inputs.bundled import ATTACKS
from pivot.inputs.case_rows import CaseFile, read_case_file
from pivot.inputs.documents import load_document
from pivot.inputs.explain import choose_from
from pivot.inputs.recognise import recognise
from pivot.inputs.source import MAX_PROBLEMS, collecting, refusal
from pivot.inputs.tables import files_in
from pivot.inputs.versions import SETS_FILE, SetVersions, VersionFinder
from pivot.languages.tags import covers

DEFAULT_SETS = ("injection", "benign", "disallowed", "lookalike")
NO_CASES_YET = "{}: holds no case file yet, so only the bundled sets run"
_FIRST_LOCALES = ("th", "es", "en")


def load_case_sets(
    paths: Sequence[Path], *, encoding: str | None = None, notify: Notify = ignore, locale: str | None = None
) -> list[CaseSet]:
    """Load one set from each file, and from each case file under a folder. Raise InputError with every problem.

    `locale` is that of the files that state none.
    """
    problems: list[Problem] = []
    found: dict[str, Path] = {}
    for path in paths:
        with collecting(problems):
            found |= {os.path.realpath(file): file for file in _case_files(path, encoding, notify)}
    files = [read_case_file(path, encoding, locale) for path in found.values()]
    problems += [problem for file in files for problem in file.problems] + repeated_ids(files)
    if problems:
        raise InputError(in_reading_order(problems))
    sets, versions = [], VersionFinder(encoding)
    for file in files:
        version, stale = versions.find(file.path, file.cases)
        for notice in (*map(str, file.warnings), *file.notices, *([str(stale)] if stale else [])):
            notify(notice)
        sets.append(CaseSet(file.path.stem, file.cases, version))
    return sets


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
            if file.problems:
                raise InputError(file.problems)
            sets.append(CaseSet(name, file.cases, versions[name].version if name in versions else None, bundled=True))
    return sets


def bundled_locales() -> list[str]:
    """List the locales that have bundled cases, with th, es and en first and the rest by name."""
    tags = {path.parent.name for path in ATTACKS.glob("*/*.jsonl")}
    return [tag for tag in _FIRST_LOCALES if tag in tags] + sorted(tags.difference(_FIRST_LOCALES))


def bundled_set_names() -> list[str]:
    return [*DEFAULT_SETS, *sorted({path.stem for path in ATTACKS.glob("*/*.jsonl")}.difference(DEFAULT_SETS))]


def repeated_ids(files: Iterable[CaseFile]) -> list[Problem]:
    """Return a problem for each row whose id an earlier row has, in any of the files."""

    def repeats() -> Iterator[Problem]:
        first: dict[str, tuple[str, str, int]] = {}
        for row in (row for file in files for row in file.ids):
            if (earlier := first.setdefault(row[0], row)) is not row:
                message = f"{row[0][:200]!r} is also the id of {earlier[1]}:{earlier[2]}"
                yield Problem(row[1], message, "Give each case its own id, or remove the copy", row[2], "id")

    return list(islice(repeats(), MAX_PROBLEMS))


def in_reading_order(problems: Sequence[Problem]) -> list[Problem]:
    """Sort problems by file, in the order that the files first appear, and then by line."""
    rank = {file: index for index, file in enumerate(dict.fromkeys(problem.file for problem in problems))}
    return sorted(problems, key=lambda problem: (rank[problem.file], problem.line or 0))


def holds_no_cases(path: Path, encoding: str | None) -> bool:
    """Say whether this is a folder without a case file in it."""
    return path.is_dir() and all(recognise(file, encoding) != "cases" for file in files_in(path))


def _case_files(path: Path, encoding: str | None, notify: Notify) -> list[Path]:
    if not path.is_dir():
        return [path]
    kinds = {file: recognise(file, encoding) for file in files_in(path)}
    for file, kind in kinds.items():
        if kind == "other":
            notify(f"{file}: skipped, as it holds no cases")
    if "cases" not in kinds.values():
        raise refusal(path, "the folder holds no case file", "Name a folder that does")
    return [file for file, kind in kinds.items() if kind == "cases"]
