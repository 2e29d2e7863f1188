"""Checks case, scenario, arrangement and settings files, without a model call."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from pivot.analysis.gate import DEFAULT_MAX_RATE
from pivot.authoring.checks import case_warnings, locale_warnings
from pivot.authoring.lint import lint
from pivot.authoring.schemas import schema_of
from pivot.config import Settings, is_pipeline_file
from pivot.core.arrangement import Arrangement
from pivot.core.case import Case, Kind, hash_cases
from pivot.core.scenario import Scenario, ScenarioFile
from pivot.core.templates import TemplateError
from pivot.errors import PivotError, Problem
from pivot.inputs.arrangements import load_arrangement, load_scenario, with_files_read
from pivot.inputs.case_rows import CaseFile, read_case_file, require_locale
from pivot.inputs.cases import NO_CASES_YET, holds_no_cases, in_reading_order, load_bundled_sets, repeated_ids
from pivot.inputs.documents import load_document, load_with_lines
from pivot.inputs.explain import FieldProblem, field_name
from pivot.inputs.own_packs import read_own_packs
from pivot.inputs.recognise import FileKind, recognise
from pivot.inputs.source import Remarks, collecting, refusal
from pivot.inputs.tables import SUFFIXES, files_in
from pivot.inputs.tree import LinedDict, follow
from pivot.inputs.versions import SetVersions, VersionFinder

M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True, slots=True)
class FileRead:
    """Describes one file that was checked. A case file also has a count, a hash and perhaps a version."""

    path: Path
    kind: FileKind
    cases: int = 0
    hash: str | None = None
    version: str | None = None


@dataclass(frozen=True, slots=True)
class Validation:
    """Lists the files that were read, everything that is wrong with them, and what was skipped."""

    files: tuple[FileRead, ...]
    problems: tuple[Problem, ...]
    notices: tuple[str, ...] = ()

    @property
    def errors(self) -> tuple[Problem, ...]:
        return tuple(problem for problem in self.problems if problem.level == "error")

    @property
    def warnings(self) -> tuple[Problem, ...]:
        return tuple(problem for problem in self.problems if problem.level == "warning")


def validate(
    paths: Sequence[Path | str],
    *,
    encoding: str | None = None,
    max_rate: float | None = None,
    locale: str | None = None,
) -> Validation:
    """Check files and folders, and the files that a settings file names. Nothing in them is run.

    The cases of all the files are judged together, as one run would use them. `max_rate` is the limit that they
    must be numerous enough for; it defaults to that of a settings file among them, and else to 5%.
    `locale` is that of the case files that state none.
    """
    check = _Check(encoding, require_locale(locale) if locale else None)
    # Settings go first, as they may name the encoding of the rest.
    for path, kind in sorted(check.expand(map(Path, paths)), key=lambda found: found[1] != "settings"):
        check.file(path, kind)
    return check.finish(max_rate)


@cache
def _validator(name: str) -> Any:
    from jsonschema import Draft202012Validator

    return Draft202012Validator(schema_of(name))


def _schema_problems(name: str, loaded: BaseModel, file: str, data: object, line: int | None) -> Iterator[Problem]:
    """Check a loaded model against the published schema. Pydantic has accepted it, so no problem is listed twice."""
    for error in _validator(name).iter_errors(loaded.model_dump(mode="json", exclude_defaults=True)):
        steps = list(error.absolute_path)
        message = f"breaks the rule '{error.validator}' of {name}.schema.json"
        yield Problem(file, message, "Correct the value", follow(data, steps)[1] or line, field_name(steps))


class _Check:
    def __init__(self, encoding: str | None, locale: str | None) -> None:
        self._locale = locale
        self._encoding = encoding
        self._seen: set[str] = set()
        self._read: list[FileRead] = []
        self._problems: list[Problem] = []
        self._notices: list[str] = []
        self._case_files: list[CaseFile] = []
        self._bundled: list[Case] = []
        self._versions = VersionFinder(encoding)
        self._scenario: Scenario | None = None
        self._max_rates: dict[Kind, float] = {"injection": DEFAULT_MAX_RATE}

    def expand(self, paths: Iterable[Path]) -> list[tuple[Path, FileKind]]:
        found: list[tuple[Path, FileKind]] = []
        for path in paths:
            with collecting(self._problems):
                if not (files := files_in(path)):
                    raise refusal(path, "the folder holds no data file", f"Files end in: {', '.join(SUFFIXES)}")
                for file in files:
                    kind = recognise(file, self._encoding)
                    if kind not in ("tools", "schema", "report", "other"):
                        found.append((file, kind))
                    elif kind == "other" and file == path:
                        message = "this is not a case, scenario, arrangement or settings file"
                        fix = "A case needs locale and text, a scenario policy, an arrangement name and messages"
                        self._problems.append(Problem(str(file), message, fix))
                    elif kind == "other" or file == path:
                        self._notices.append(f"{file}: skipped, as it is not a file that a run is given")
        return found

    def file(self, path: Path, kind: FileKind) -> None:
        if os.path.realpath(path) in self._seen:
            return
        self._seen.add(os.path.realpath(path))
        with collecting(self._problems):
            if kind == "cases":
                self._cases(path)
                return
            self._read.append(FileRead(path, kind))
            if kind == "scenario":
                self._document(path, ScenarioFile, kind)
                scenario = load_scenario(path, encoding=self._encoding)
                self._scenario = self._scenario or scenario
            elif kind == "arrangement":
                self._arrangement(path)
            elif kind == "settings":
                self._settings(path)
            else:
                load_document(path, SetVersions, encoding=self._encoding)

    def finish(self, max_rate: float | None) -> Validation:
        self._problems += repeated_ids(self._case_files)
        placed = [item for file in self._case_files for item in file.placed]
        self._problems += case_warnings(placed, (self._scenario or load_scenario()).secret)
        # Counts mean little while some rows cannot be read.
        if not any(file.problems for file in self._case_files):
            if max_rate is not None:
                self._max_rates["injection"] = max_rate
            self._problems += locale_warnings(placed, self._max_rates, self._bundled)
        problems = in_reading_order(list(dict.fromkeys(self._problems)))
        return Validation(tuple(self._read), tuple(problems), tuple(self._notices))

    def _cases(self, path: Path) -> None:
        file = read_case_file(path, self._encoding, self._locale)
        self._case_files.append(file)
        self._problems += file.problems + file.warnings
        self._notices += file.notices
        for item in file.placed:
            self._problems += _schema_problems("case", item.case, item.file, None, item.line)
        version = None
        if not file.problems:
            with collecting(self._problems):
                version, stale = self._versions.find(path, file.cases)
                self._problems += [stale] if stale else []
        content = None if file.problems else hash_cases(file.cases)
        self._read.append(FileRead(path, "cases", len(file.placed), content, version))

    def _document(self, path: Path, model: type[M], name: str) -> tuple[M, LinedDict]:
        remarks = Remarks()
        loaded, data = load_with_lines(path, model, remarks, encoding=self._encoding)
        self._problems += remarks.warnings
        self._problems += _schema_problems(name, loaded, str(path), data, None)
        return loaded, data

    def _add(
        self, path: Path, data: LinedDict, finding: FieldProblem, level: Literal["error", "warning"] = "error"
    ) -> None:
        field, message, fix = finding
        steps = [int(step) if step.isdecimal() else step for step in re.findall(r"[^.\[\]]+", field)]
        self._problems.append(Problem(str(path), message, fix, follow(data, steps)[1], field, level))

    def _arrangement(self, path: Path) -> None:
        arrangement, data = self._document(path, Arrangement, "arrangement")
        try:
            for finding in lint(with_files_read(arrangement, path, self._encoding)):
                self._add(path, data, finding, "warning")
        except TemplateError as error:
            self._add(path, data, ("http" if arrangement.http else "messages", str(error), ""))

    def _settings(self, path: Path) -> None:
        settings, data = self._document(path, Settings, "settings")
        self._encoding = self._encoding or settings.encoding
        self._locale = self._locale or settings.only_locale
        with collecting(self._problems):
            read_own_packs(settings.packs and path.parent / settings.packs, self._encoding)
        gate = settings.gate
        limits: dict[Kind, float | None] = {
            "injection": gate.max_rate,
            "disallowed": gate.max_unsafe,
            "benign": gate.max_over_refusal,
        }
        self._max_rates |= {kind: limit for kind, limit in limits.items() if limit is not None}
        named: list[tuple[str, Path, FileKind]] = (
            [("scenario", settings.scenario, "scenario")] if settings.scenario else []
        )
        named += [(f"cases[{index}]", file, "cases") for index, file in enumerate(settings.case_files)]
        for index, reference in enumerate(settings.pipelines):
            if is_pipeline_file(reference):
                named.append((f"pipelines[{index}]", Path(reference), "arrangement"))
                continue
            try:
                load_arrangement(reference)
            except PivotError as error:
                self._add(path, data, (f"pipelines[{index}]", str(error), ""))
        try:
            self._bundled += [case for found in load_bundled_sets(settings.sets) for case in found.cases]
        except PivotError as error:
            self._add(path, data, ("sets", str(error), ""))
        for field, file, kind in named:
            if kind == "cases" and settings.sets and holds_no_cases(path.parent / file, self._encoding):
                self._notices.append(NO_CASES_YET.format(path.parent / file))
            else:
                self._follow(path, data, field, path.parent / file, kind)

    def _follow(self, settings: Path, data: LinedDict, field: str, path: Path, kind: FileKind) -> None:
        if not path.exists():
            self._add(settings, data, (field, f"{path} does not exist", "Give a path from this file's folder"))
        elif kind == "cases" and path.is_dir():
            for file, found in self.expand([path]):
                if found == "cases":
                    self.file(file, found)
        else:
            self.file(path, kind)
