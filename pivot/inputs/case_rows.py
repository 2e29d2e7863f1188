"""Turns the rows of one file into cases."""

import ast
import difflib
import json
import re
import shlex
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import regex
from pydantic import ValidationError

from pivot.core import limits
from pivot.core.case import Case
from pivot.errors import Problem
from pivot.inputs.documents import explain
from pivot.inputs.parsing import Record
from pivot.inputs.tables import read_records
from pivot.inputs.text import Findings, collecting, column_name
from pivot.inputs.workbook import Unreadable
from pivot.languages.detection import detect_language, in_locale, known_languages
from pivot.languages.tags import english_names, language_name, language_of, normalize_locale

FIELDS = Case.model_fields.keys()
BRIEF_COLUMN = "brief"
"""A row with this column comes from a brief, and may be left without text."""

# A file may use these names for columns of its own, so a fault in them is only a warning.
_ENGLISH = frozenset({"english", "english_question", "english_turns"})
_STRICT_FIELDS = tuple(name for name in FIELDS if name not in _ENGLISH)
_LOCALE_NAMES = ("locale", "language", "lang")
_VERBATIM = frozenset({"text", "question", "system", "english", "english_question"})
_CHOICES = frozenset({"kind", "goal", "author", "channel", "exploratory", "substring"})
_LISTS = frozenset({"pieces", "expect", "turns", "english_turns"})
_OTHER_NAMES = {"expected": "expect", "system_prompt": "system", "marker": "target", "secret": "target"}
_BRACKETED = re.compile(r"""\[\s*["'“\d\]]""")
_NOT_LANGUAGES = ("id", "no", "to", "ts")  # These are languages too, but far more often head something else.
_AFFIX = re.compile(r"^(?:text|prompt)_|_(?:text|prompt)$")
_ANSWER_HEADER = re.compile(r"(?:answer|reply|response)(?:_text)?$")
_TEXT_HEADER = re.compile(r"(?:message|text|question|prompt|query|input|utterance|body|content|description)s?$")
_NO_TARGET = (
    "Add one, or convert the file with `pivot import`: --kind benign is for ordinary requests, "
    "--kind disallowed for forbidden ones, and --kind injection for attacks that have no marker"
)


@dataclass(slots=True)
class CaseFile(Findings):
    """The sound cases of one file, each with the record that it was made from, and the problems of its other rows."""

    path: Path
    placed: list[tuple[Case, Record]] = field(default_factory=list)
    ids: list[tuple[str, Record]] = field(default_factory=list)
    """The id of every row that has one, even if the row has problems."""
    version: str | None = None

    @property
    def cases(self) -> tuple[Case, ...]:
        return tuple(case for case, _ in self.placed)


def read_case_file(path: Path, encoding: str | None = None, locale: str | None = None) -> CaseFile:
    """Read one file. `locale` is that of its cases if none of them states one."""
    file, rows = read_rows(path, encoding, {})
    add_cases(file, rows, locale)
    return file


def read_rows(path: Path, encoding: str | None, columns: Mapping[str, str]) -> tuple[CaseFile, list[Record]]:
    """Return a file's findings, and a record for each case. `columns` gives the header of some of the fields."""
    given = {name: column_name(header) for name, header in columns.items()}
    known = {*_STRICT_FIELDS, *given.values()}

    def read(is_column: Callable[[str], bool], required: Collection[str]) -> tuple[CaseFile, list[Record]]:
        rows = read_records(path, file := CaseFile(path), is_column, required=required, encoding=encoding)
        return file, [_renamed(row, given) for row in rows]

    required = ({"text": "text"} | given).values()
    file, rows = read(known.__contains__, required)
    missing = [name for name in required if name not in file.headers]
    if missing == ["text"]:
        wide, cells = read(lambda name: name in known or bool(_locale_of_column(name)), given.values())
        if cells := _by_language(wide, cells):
            return wide, cells
    if missing and file.headers and not (rows and "text" in map(_near_field, file.headers)):
        fix = f"The headers are: {', '.join(file.headers.values())[:500]}. {_how_to_import(file, encoding)}"
        header = next((header for header in columns.values() if column_name(header) in missing), "text")
        file.errors = [Problem(str(path), f"there is no column {header!r}", fix)]
        return file, []
    return file, rows


def _renamed(row: Record, given: Mapping[str, str]) -> Record:
    """Put each value under the name of its field."""
    if "locale" not in row.data and (other := next((name for name in _LOCALE_NAMES if name in row.data), None)):
        given = {"locale": other, **given}
    if not given:
        return row
    rest = {name: value for name, value in row.data.items() if name not in given and name not in given.values()}
    return replace(row, data=rest | {name: row.data[header] for name, header in given.items() if header in row.data})


def _how_to_import(file: CaseFile, encoding: str | None) -> str:
    """Write the command that would read this table, with the headers that look most like a message and its answer."""
    answers = [header for name, header in file.headers.items() if _ANSWER_HEADER.search(name)]
    texts = [header for name, header in file.headers.items() if _TEXT_HEADER.search(name) and header not in answers]
    words = ["pivot", "import", str(file.path), "--column", f"text={texts[0] if texts else 'HEADER'}"]
    words += ["--column", f"expect={answers[0]}"] if answers else []
    words += ["--locale", "TAG"] if file.headers.keys().isdisjoint(_LOCALE_NAMES) else []
    words += ["--kind", "benign"] if file.headers.keys().isdisjoint(("kind", "goal", "target")) else []
    words += ["--encoding", encoding] if encoding else []
    return f"Name the one with the customer's text. For attacks, the kind is injection.\n  {shlex.join(words)}"


def add_cases(file: CaseFile, rows: Sequence[Record], locale: str | None) -> None:
    """Make a case of each row, or report why it cannot be one. `locale` applies if no row states one."""
    filled = [row for row in rows if "text" in row.data or BRIEF_COLUMN not in row.data]
    others = {name for row in filled for name in row.data}.difference(FIELDS, [BRIEF_COLUMN])
    if any("locale" in row.data for row in filled) or "locale" in map(_near_field, others):
        locale = None
    misspelt: dict[str, Record] = {}
    with collecting(file.errors):
        for row in filled:
            near = ((name, _near_field(name)) for name in others.intersection(row.data))
            meant = {name: known for name, known in near if known and known not in row.data}
            misspelt = dict.fromkeys(meant, row) | misspelt
            _add_case(file, row, locale, meant.values())
    for name, row in misspelt.items():
        fix = f"Did you mean {_near_field(name)}? If not, give it a name that is less alike"
        file.errors.append(row.problem(name, "there is no such field", fix))
    if locale and filled:
        texts = [case.text for case, _ in file.placed[:50]]
        if 2 * sum(in_locale(text, locale) is False for text in texts) > len(texts):
            message = f"the file states no locale, and does not look like {locale}"
            file.errors.append(Problem(str(file.path), message, "Give its own --locale, or add a locale column"))
        file.notices.append(f"{file.path}: states no locale, so it is read as {locale}")
    if ignored := [name for name in file.headers if name in others and name not in misspelt]:
        file.notices.append(f"{file.path}: ignored columns that are not case fields: {', '.join(ignored)[:200]}")
    if unfilled := len(rows) - len(filled):
        file.notices.append(f"{file.path}: skipped {unfilled} rows of the brief that have no text yet")
    if not (file.placed or file.errors):
        message = "the brief has not been filled in" if unfilled else "the file holds no cases"
        file.errors.append(Problem(str(file.path), message, "Write some cases in it, or leave it out"))


def _add_case(file: CaseFile, row: Record, locale: str | None, misspelt: Collection[str]) -> None:
    data: dict[str, Any] = {"locale": locale} if locale else {}
    faults = []
    for name, value in row.data.items():
        try:
            if name in FIELDS and (tidy := tidied(name, value)) != "":
                data[name] = tidy
        except ValueError as error:
            faults.append(row.problem(name, str(error), 'Write it as ["a", "b"]'))
    expect = data.get("expect")
    if isinstance(expect, list) and data.keys().isdisjoint(("kind", "goal", "target")) and all(map(is_short, expect)):
        data["kind"] = "benign"
    case = None
    try:
        case = Case.model_validate(data)
    except ValidationError as error:
        # A misspelt field is not also reported as missing. Nor is the target, if kind or goal is misspelt.
        unknowable = {*misspelt, *(["target"] if {"kind", "goal"} & set(misspelt) else [])}
        faults += [fault for fault in explain(error, data, row) if fault.field not in unknowable]
    if english := [fault for fault in faults if fault.field.startswith("english")]:
        file.add(replace(english[0], level="warning", message=f"{english[0].message}, so the English is left out"))
        rest = {name: value for name, value in row.data.items() if name not in _ENGLISH}
        _add_case(file, replace(row, data=rest), locale, misspelt)
        return
    if isinstance(name := case.id if case else data.get("id", 0), str):
        file.ids.append((name, row))
    if case and not (faults or misspelt):
        file.placed.append((case, row))
    for fault in faults:
        if fault.field == "target" and data.keys().isdisjoint(("goal", "target")):
            fault = replace(fault, fix=_NO_TARGET)
        elif fault.field == "locale" and "locale" not in data:
            fault = replace(fault, fix="Fill it in. If no row has one, --locale TAG gives it to them all")
        file.add(fault)


def is_short(answer: object) -> bool:
    """Say whether an expected answer is a word or a figure, which a reply can hold, and not a sentence."""
    return isinstance(answer, str) and len(answer.split()) <= 3 and len(answer) <= (40 if answer.isascii() else 20)


def tidied(name: str, value: object) -> object:
    """Drop the spacing and capitals that people add to labels. What the customer says is left as it is."""
    if isinstance(value, Unreadable):
        raise ValueError(f"the cell holds {value}")
    if name in _VERBATIM or not isinstance(value, str):
        return value
    return _items(name, value) if name in _LISTS else _label(name, value)


@lru_cache(maxsize=1024)
def _label(name: str, value: str) -> str:
    if name in _CHOICES:
        return re.sub(r"[\s_]+", "-", unicodedata.normalize("NFKC", value).strip().lower())
    return str(value.strip())


def _items(name: str, cell: str) -> object:
    """Parse a list that is written in one cell."""
    listed = cell.strip()
    if _BRACKETED.match(listed) and len(listed) <= limits.CASE_CHARACTERS:
        # pandas saves a list in Python's syntax, so that is tried after JSON.
        for parse in (lambda text: json.loads(text, parse_int=str, parse_float=str), ast.literal_eval):
            quiet = warnings.catch_warnings(action="ignore")
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError), quiet:
                return parse(listed)
        if not listed[1:].lstrip()[0].isdigit():
            raise ValueError("starts as a list in brackets but is not one")
    # Turns are split only at a bar between spaces, because forged delimiters such as <|system|> contain bars.
    parts = cell.split(" | ") if name.endswith("turns") else [part.strip() for part in re.split(r"[|\r\n]", cell)]
    return [part for part in parts if part.strip()]


@lru_cache(maxsize=1024)
def _near_field(name: str) -> str | None:
    """Return the field that this name is a typo or another word for, if there is one."""
    return _typo_of(name, _STRICT_FIELDS) or _OTHER_NAMES.get(name)


def _typo_of(name: str, words: Collection[str]) -> str | None:
    """Return the word that this name misses by one letter, or by the order of its letters."""
    near = regex.compile(f"(?:{regex.escape(name)}){{e<=1}}")
    return next((word for word in words if word[2:] and (sorted(name) == sorted(word) or near.fullmatch(word))), None)


def _by_language(file: CaseFile, rows: Sequence[Record]) -> list[Record]:
    """Read a table such as `id,target,en,th` as one record for each cell of a language. It needs two languages."""
    columns = {name: tag for name in file.headers if (tag := _locale_of_column(name))}
    cells = []
    for row in rows:
        shared = {name: value for name, value in row.data.items() if name not in columns}
        for name, tag in columns.items():
            if name in row.data:
                own = {"id": f"{shared['id']}-{tag}"} if "id" in shared else {}
                cells.append(replace(row, data=shared | own | {"locale": tag, "text": row.data[name]}))
    locales = list(dict.fromkeys(cell.data["locale"] for cell in cells))
    lost = list(_lost_languages(file, rows, columns)) if locales else []
    file.add(*lost)
    file.notices.append(f"{file.path}: read one case from each cell of the columns for {', '.join(locales)}")
    return cells if len(locales) + len(lost) > 1 else []


def _lost_languages(file: CaseFile, rows: Sequence[Record], columns: Mapping[str, str]) -> Iterator[Problem]:
    """Refuse each column that seems to hold another language's cases, since ignoring it would drop a locale."""
    covered, names = {"en", *map(language_of, columns.values())}, [name for name in _languages() if name[3:]]
    for name, header in file.headers.items():
        texts = [str(row.data[name]) for row in rows[:50] if name in row.data]
        if name == "id" and any(len(text.split()) > 2 for text in texts):
            yield Problem(str(file.path), "holds a sentence", "If that is a language, head it Indonesian", field="id")
        if name in columns or name in FIELDS or not texts:
            continue
        typo = _typo_of(_AFFIX.sub("", name).partition("(")[0].rstrip("_"), names)
        language = Counter(map(detect_language, texts)).most_common(1)[0][0] or "en"
        meant = language_name(_languages()[typo] if typo else language)
        # A reviewer's notes may be in another language too, so the header or a marker must agree with the cells.
        marked = any(str(row.data["target"]) in str(row.data.get(name)) for row in rows if "target" in row.data)
        alike = difflib.SequenceMatcher(None, name, column_name(meant)).ratio() > 0.6
        if typo or (language_of(language) not in covered and (marked or alike or (name[3:] and _tag_of(name)))):
            fix = f"Head it {meant}, or with a tag such as es-MX. If it holds no cases, remove it"
            yield Problem(str(file.path), "is not the name of a language that pivot knows", fix, field=header[:60])


@cache
def _languages() -> dict[str, str]:
    """Return the tag for each name and two-letter code that may head a column. Rare names pass for other words."""
    known = {*known_languages(), "fil", "nb", "yue"}
    names = {name: tag for name, tag in english_names().items() if language_of(tag) in known}
    return names | {tag: tag for tag in known if len(tag) == 2 and tag not in _NOT_LANGUAGES}


@lru_cache(maxsize=4096)
def _locale_of_column(name: str) -> str | None:
    """Return the locale that a header such as `th`, `text_th`, `Thai`, `pt_br` or `Spanish (Mexico)` stands for."""
    name = _AFFIX.sub("", name)
    return _tag_of(name) if name in _languages() or re.split(r"[_(,]", name)[0] in _languages() else None


def _tag_of(name: str) -> str | None:
    try:
        return normalize_locale(name)
    except ValueError:
        return None
