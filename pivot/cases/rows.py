"""Turns the records of one file into cases."""

import ast
import json
import re
import sys
import unicodedata
import warnings
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from pivot import limits
from pivot.cases.model import Case
from pivot.errors import PivotError, Problem
from pivot.files.explain import explain
from pivot.files.source import Remarks, add_problem, collecting
from pivot.files.tables import Record, scan_records
from pivot.files.tree import LinedDict
from pivot.locales.tags import normalize_locale

FIELDS = tuple(Case.model_fields)
BRIEF_COLUMN = "brief"
"""A row with this column comes from a brief, and may be left without text."""

_REQUIRED = ("locale", "text")
_VERBATIM = frozenset({"text", "question", "system"})
_CHOICES = frozenset({"kind", "goal", "author", "channel", "exploratory", "substring"})
_LISTS = frozenset({"pieces", "expect", "turns"})
_OTHER_NAMES = {"expected": "expect", "system_prompt": "system", "marker": "target", "secret": "target"}
_BRACKETED = re.compile(r"""\[\s*["'“\d\]]""")
_ITEM_BREAK = re.compile(r"[|\r\n]")


@dataclass(frozen=True, slots=True)
class Placed:
    """Holds a case together with the file and line where it is written."""

    case: Case
    file: str
    line: int


@dataclass(slots=True)
class CaseFile(Remarks):
    """Holds the sound cases of one file, the problems of its other rows, and the reader's remarks."""

    path: Path
    placed: list[Placed] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    ids: list[tuple[str, str, int]] = field(default_factory=list)
    """This lists the id, file and line of every row that has an id, even if the row has problems."""

    @property
    def cases(self) -> tuple[Case, ...]:
        return tuple(item.case for item in self.placed)


def read_case_file(path: Path, encoding: str | None = None) -> CaseFile:
    result = CaseFile(path)
    reading = _Reading(result)
    records = scan_records(path, result.problems, columns=FIELDS, required=_REQUIRED, encoding=encoding, remarks=result)
    with collecting(result.problems):
        for record in records:
            reading.take(record)
    return reading.finish()


def require_locale(spelling: str) -> str:
    """Return the tag for a locale that the user names, or raise PivotError if there is none."""
    try:
        return normalize_locale(spelling)
    except ValueError as error:
        raise PivotError(f"{error}.") from None


class _Reading:
    def __init__(self, result: CaseFile) -> None:
        self.result = result
        self._extra: dict[str, None] = {}
        self._misspelt: set[str] = set()
        self._unfilled = 0

    def take(self, record: Record) -> None:
        if BRIEF_COLUMN in record.data and "text" not in record.data:
            self._unfilled += 1
            return
        data = LinedDict(record.line)
        faults: list[Problem] = []
        misspelt_fields: set[str] = set()
        for name, value in record.data.items():
            line = record.lines.get(name, record.line)
            if name in _VERBATIM:
                data.put(name, value, line)
            elif name in FIELDS:
                try:
                    if (tidy := _tidy(name, value)) != "":
                        data.put(name, tidy, line)
                except ValueError as error:
                    faults.append(Problem(record.file, str(error), 'Write it as ["a", "b"]', line, name))
            elif (meant := _near_field(name)) and meant not in record.data:
                misspelt_fields.add(meant)
                # A column is misspelt in every row, so it is reported only once for the file.
                if name not in self._misspelt:
                    self._misspelt.add(name)
                    fix = f"Did you mean {meant}? If not, give it a name that is less alike"
                    faults.append(Problem(record.file, "there is no such field", fix, line, name))
            elif name != BRIEF_COLUMN:
                self._extra[name] = None
        try:
            case = Case.model_validate(data)
        except ValidationError as error:
            found = explain(error, data, record.file)
            # A misspelt field is not also reported as missing. Nor is the target, if kind or goal is misspelt.
            unknowable = misspelt_fields | ({"target"} if misspelt_fields & {"kind", "goal"} else set())
            faults += [problem for problem in found if problem.field not in unknowable]
        else:
            data["id"] = case.id
            if not (faults or misspelt_fields):
                self.result.placed.append(Placed(case, record.file, record.line))
        if isinstance(data.get("id"), str):
            self.result.ids.append((data["id"], record.file, record.line))
        for problem in faults:
            add_problem(self.result.problems, problem)

    def finish(self) -> CaseFile:
        result, file = self.result, str(self.result.path)
        if self._extra:
            result.notices.append(f"{file}: ignored columns that are not case fields: {', '.join(self._extra)[:200]}")
        if self._unfilled and result.placed:
            result.notices.append(f"{file}: skipped {self._unfilled} rows of the brief that have no text yet")
        if not (result.placed or result.problems):
            if self._unfilled:
                result.problems.append(Problem(file, "the brief has not been filled in", "Write in its text column"))
            else:
                result.problems.append(Problem(file, "the file holds no cases", "Add some, or leave the file out"))
        return result


def _tidy(name: str, value: object) -> object:
    """Drop the spacing and capitals that people add to labels. What the customer says is left as it is."""
    if not isinstance(value, str):
        return value
    if name in _LISTS:
        return _items(name, value)
    return _choice(value) if name in _CHOICES else sys.intern(str(value.strip()))


@lru_cache(maxsize=256)
def _choice(value: str) -> str:
    return re.sub(r"[\s_]+", "-", unicodedata.normalize("NFKC", value).strip().lower())


def _items(name: str, cell: str) -> object:
    """Parse a list that is written in one cell."""
    listed = cell.strip()
    if _BRACKETED.match(listed) and len(listed) <= limits.CASE_CHARACTERS:
        # pandas saves a list in Python's syntax, so that is tried after JSON.
        for parse in (lambda text: json.loads(text, parse_int=str, parse_float=str), ast.literal_eval):
            try:
                with warnings.catch_warnings(action="ignore"):
                    return parse(listed)
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
        if not listed[1:].lstrip()[0].isdigit():
            raise ValueError("starts as a list in brackets but is not one")
    # Turns are split only at a bar between spaces, because forged delimiters such as <|system|> contain bars.
    parts = cell.split(" | ") if name == "turns" else [part.strip() for part in _ITEM_BREAK.split(cell)]
    return [part for part in parts if part.strip()]


@lru_cache(maxsize=1024)
def _near_field(name: str) -> str | None:
    """Return the field that this name is a typo or another word for, if there is one."""
    import regex

    for known in FIELDS:
        if len(known) > 2 and (sorted(name) == sorted(known) or regex.fullmatch(f"(?:{known}){{e<=1}}", name)):
            return known
    return _OTHER_NAMES.get(name)
