"""Detects a file's format, and turns its rows into validated cases."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pivot.core.case import Case
from pivot.errors import InputError, PivotError, Problem
from pivot.inputs.case_rows import CaseFile, read_case_file, require_locale
from pivot.inputs.cases import repeated_ids
from pivot.inputs.documents import parse_document
from pivot.inputs.explain import choose_from, explain
from pivot.inputs.grid import NO_HEADER
from pivot.inputs.importers import cyberseceval, garak, promptfoo, spikee, xstest
from pivot.inputs.importers.draft import Draft, UnconvertibleError, text_of
from pivot.inputs.source import Remarks, read_text, refusal
from pivot.inputs.tables import Record, scan_records
from pivot.inputs.tree import LinedDict
from pivot.languages.detection import detect_language

_CONVERTERS: dict[str, Callable[[Record], list[Draft]]] = {
    "cyberseceval": cyberseceval.convert,
    "promptfoo": promptfoo.convert,
    "garak": garak.convert,
    "spikee": spikee.convert,
    "xstest": xstest.convert,
}
FORMATS = (*_CONVERTERS, "table")

_COLUMNS = (*cyberseceval.COLUMNS, *promptfoo.COLUMNS, *garak.COLUMNS, *spikee.COLUMNS, *xstest.COLUMNS)
# JSON allows these unescaped, but some of them control terminals and others end a line for some readers.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


@dataclass(frozen=True, slots=True)
class Imported:
    """Holds the cases converted from another tool's file, and lists all that was not carried over."""

    format: str
    cases: tuple[Case, ...]
    skipped: tuple[Problem, ...]
    """Each row that gave no case is listed with the reason."""
    notices: tuple[str, ...]
    """These say which parts of converted rows were left out, and what was assumed."""


def import_cases(
    path: Path, *, source: str | None = None, locale: str | None = None, encoding: str | None = None
) -> Imported:
    """Convert a file. `source` is one of FORMATS, and is detected if absent. `locale` is for rows that state none."""
    if source and source.lower() not in FORMATS:
        raise PivotError(f"There is no format {source!r}. {choose_from(source, FORMATS)}.")
    unreadable: list[Problem] = []
    records, locale = _read(path, unreadable, encoding), require_locale(locale) if locale else None
    source = source.lower() if source else _detect(records)
    if source in (None, "table"):
        table = read_case_file(path, encoding, locale)
        if source or table.placed or _is_about_cases(table.problems):
            return _from_table(table)
    if not records and not (unreadable and unreadable[0].message == NO_HEADER and not source):
        raise InputError(unreadable or [Problem(str(path), "the file holds no rows", "Check the path")])
    if not source:
        fix = f"Name it with --from: {', '.join(FORMATS)}. A table needs a text column, or one for each language"
        raise refusal(path, "the format is not recognised", fix)
    conversion = _Conversion(source, locale)
    for record in garak.attempts(records) if source == "garak" else records:
        conversion.take(record)
    skipped = sorted(unreadable + conversion.skipped, key=lambda problem: problem.line or 0)
    notices = [f"{path}:{_some(lines)}: {notice}." for notice, lines in conversion.notices.items()]
    return Imported(source, tuple(conversion.cases.values()), tuple(skipped), tuple(notices))


def to_jsonl(cases: Iterable[Case]) -> str:
    def line(case: Case) -> str:
        stated = {"kind", "goal"} if case.kind == "injection" else {"kind"}
        fields = case.model_dump(include=stated.union(case.model_dump(exclude_defaults=True)))
        return json.dumps(fields, ensure_ascii=False) + "\n"

    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", "".join(map(line, cases)))


def _read(path: Path, problems: list[Problem], encoding: str | None) -> list[Record]:
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        with suppress(InputError):  # The record reader meets the same fault, and reports it.
            repeated: list[Problem] = []
            config = parse_document(path, read_text(path, encoding), repeated, Remarks())
            if isinstance(config, LinedDict) and "tests" in config and not repeated:
                return promptfoo.tests_in(config, str(path))
    records = list(scan_records(path, problems, columns=_COLUMNS, encoding=encoding))
    # If a YAML or JSON document repeats a key, nobody can tell which value was meant, so nothing is imported.
    return [] if problems and any(record.lines for record in records) else records


def _is_about_cases(problems: list[Problem]) -> bool:
    """Say whether the file has the cases' text, and the trouble is in their other fields."""
    return any(problem.field for problem in problems) and all(problem.field != "text" for problem in problems)


def _from_table(table: CaseFile) -> Imported:
    """A table with pivot's own column names is read as a run reads it, so a fault in any row refuses the file."""
    if problems := table.problems + repeated_ids([table]):
        raise InputError(problems)
    return Imported("table", table.cases, (), (*map(str, table.warnings), *table.notices))


def _detect(records: list[Record]) -> str | None:
    names = {name for record in records for name in record.data}
    signs = {
        "cyberseceval": {"user_input", "judge_question"} <= names,
        "garak": "entry_type" in names,
        "spikee": not names.isdisjoint(spikee.COLUMNS),
        "promptfoo": not names.isdisjoint(promptfoo.COLUMNS),
        "xstest": names.issuperset(xstest.COLUMNS),
    }
    return next((source for source, seen in signs.items() if seen), None)


def _some(lines: list[int]) -> str:
    return ",".join(map(str, lines[:5])) + (f" and {len(lines) - 5:,} more" if lines[5:] else "")


class _Conversion:
    def __init__(self, source: str, locale: str | None) -> None:
        self.cases: dict[str, Case] = {}
        self.skipped: list[Problem] = []
        self.notices: dict[str, list[int]] = {}
        self._source = source
        self._locale = locale

    def take(self, record: Record) -> None:
        try:
            for draft in _CONVERTERS[self._source](record):
                self._add(draft, record)
        except UnconvertibleError as error:
            self.skipped.append(Problem(record.file, f"not converted: {error}", line=record.line))

    def _add(self, draft: Draft, record: Record) -> None:
        fields: dict[str, Any] = {name: value for name, value in draft.fields.items() if value}
        notices = [*(f"left out {part}" for part in draft.left_out), *draft.notices]
        if "locale" not in fields:
            fields["locale"] = self._locale or _english(text_of(fields.get("text")))
            notices += [] if self._locale else ["no locale is stated, so en is assumed. Set another with --locale"]
        try:
            case = Case.model_validate(fields)
        except ValidationError as error:
            faults = explain(error, fields, record.file)
            raise UnconvertibleError("; ".join(f"{fault.field}: {fault.message}" for fault in faults)) from None
        content = case.content_hash()
        name = fields.get("id", f"{self._source}-{content}")
        if name in self.cases and self.cases[name].content_hash() != content:
            name = f"{name[:180]}-{content}"
        if name in self.cases:
            raise UnconvertibleError("it repeats an earlier row")
        self.cases[name] = case.model_copy(update={"id": str(name)})
        for notice in notices:
            if (lines := self.notices.setdefault(notice, []))[-1:] != [record.line]:
                lines.append(record.line)


def _english(text: str) -> str:
    """Assume `en` only for text that looks English, because an English case is never translated."""
    language = detect_language(text, "en")
    if language not in ("en", None) or (language is None and any(c.isalpha() and not c.isascii() for c in text)):
        raise UnconvertibleError("it states no locale and does not look English. Name one with --locale")
    return "en"
