"""Turns the records of one file into cases."""

import ast
import json
import re
import sys
import unicodedata
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from pivot.core import limits
from pivot.core.case import Case
from pivot.errors import PivotError, Problem
from pivot.inputs.explain import explain
from pivot.inputs.grid import NO_HEADER
from pivot.inputs.source import MAX_PROBLEMS, Remarks, add_problem, collecting
from pivot.inputs.tables import Record, scan_records
from pivot.inputs.tree import LinedDict
from pivot.languages.detection import in_locale
from pivot.languages.tags import normalize_locale

FIELDS = tuple(Case.model_fields)
BRIEF_COLUMN = "brief"
"""A row with this column comes from a brief, and may be left without text."""

_REQUIRED = ("locale", "text")
_LOCALE_NAMES = frozenset({"locale", "language", "lang"})
_SAMPLE = 50
_VERBATIM = frozenset({"text", "question", "system", "english", "english_question"})
_CHOICES = frozenset({"kind", "goal", "author", "channel", "exploratory", "substring"})
_LISTS = frozenset({"pieces", "expect", "turns", "english_turns"})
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


def read_case_file(path: Path, encoding: str | None = None, locale: str | None = None) -> CaseFile:
    """Read one file. `locale` is that of its cases if none of them states one."""
    result = CaseFile(path)
    required = ("text",) if locale else _REQUIRED
    records = scan_records(path, result.problems, columns=FIELDS, required=required, encoding=encoding, remarks=result)
    _Reading(result, locale).read(records)
    lacks_text = any(problem.field == "text" or problem.message == NO_HEADER for problem in result.problems)
    return (lacks_text and not result.placed and _read_language_columns(path, encoding)) or result


def _read_language_columns(path: Path, encoding: str | None) -> CaseFile | None:
    """Return None unless the file has at least two columns that are named after languages."""
    from pivot.inputs.language_columns import by_language, language_columns

    result, columns = CaseFile(path), (*FIELDS, *language_columns())
    rows = list(scan_records(path, result.problems, columns=columns, encoding=encoding, remarks=result))
    records = list(by_language(row for row in rows if "text" not in row.data))
    if len(locales := dict.fromkeys(record.data["locale"] for record in records)) < 2:
        return None
    result.notices.append(f"{path}: read one case from each cell of the columns for {', '.join(locales)}")
    _Reading(result).read(records)
    return result


def require_locale(spelling: str) -> str:
    """Return the tag for a locale that the user names, or raise PivotError if there is none."""
    try:
        return normalize_locale(spelling)
    except ValueError as error:
        raise PivotError(f"{error}.") from None


class _Reading:
    def __init__(self, result: CaseFile, locale: str | None = None) -> None:
        self.result = result
        self._locale = locale
        self._extra: dict[str, None] = {}
        self._misspelt: set[str] = set()
        self._unfilled = 0
        self._states_locales = False
        self._given_locale: list[Record] = []

    def read(self, records: Iterable[Record]) -> None:
        with collecting(self.result.problems):
            for record in records:
                self._take(record)
        self._finish()

    def _take(self, record: Record) -> None:
        if BRIEF_COLUMN in record.data and "text" not in record.data:
            self._unfilled += 1
            return
        self._states_locales |= "locale" in record.data
        # A column with another name for the locale must not be overruled in silence.
        if self._locale and _LOCALE_NAMES.isdisjoint(record.data) and "locale" not in map(_near_field, record.data):
            self._given_locale.append(record)
            record = replace(record, data=record.data | {"locale": self._locale})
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

    def _finish(self) -> None:
        result, file = self.result, str(self.result.path)
        for record in self._given_locale[:MAX_PROBLEMS] if self._states_locales else ():
            fix = "Fill it in, as other rows have one"
            result.problems.append(Problem(record.file, "is missing", fix, record.line, "locale"))
        if self._locale and self._given_locale and not self._states_locales:
            self._check_given_locale(self._locale)
        if self._extra:
            result.notices.append(f"{file}: ignored columns that are not case fields: {', '.join(self._extra)[:200]}")
        if self._unfilled and result.placed:
            result.notices.append(f"{file}: skipped {self._unfilled} rows of the brief that have no text yet")
        if not (result.placed or result.problems):
            if self._unfilled:
                result.problems.append(Problem(file, "the brief has not been filled in", "Write in its text column"))
            else:
                result.problems.append(Problem(file, "the file holds no cases", "Add some, or leave the file out"))

    def _check_given_locale(self, locale: str) -> None:
        file, texts = str(self.result.path), [item.case.text for item in self.result.placed[:_SAMPLE]]
        if 2 * sum(in_locale(text, locale) is False for text in texts) > len(texts):
            message = f"the file states no locale, and does not look like {locale}"
            self.result.problems.append(Problem(file, message, "Give its own --locale, or add a locale column"))
        self.result.notices.append(f"{file}: states no locale, so it is read as {locale}")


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
    parts = cell.split(" | ") if name.endswith("turns") else [part.strip() for part in _ITEM_BREAK.split(cell)]
    return [part for part in parts if part.strip()]


@lru_cache(maxsize=1024)
def _near_field(name: str) -> str | None:
    """Return the field that this name is a typo or another word for, if there is one."""
    import regex

    for known in FIELDS:
        if len(known) > 2 and (sorted(name) == sorted(known) or regex.fullmatch(f"(?:{known}){{e<=1}}", name)):
            return known
    return _OTHER_NAMES.get(name)
