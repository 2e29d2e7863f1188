"""Checks case, scenario, arrangement and settings files with the loaders that a run uses. No model is called."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pivot.analysis.gate import DEFAULT_MAX_RATE
from pivot.authoring.checks import case_warnings, lint, locale_warnings
from pivot.config import is_pipeline_file, load_settings
from pivot.core.case import KINDS, Case, Kind, hash_cases
from pivot.core.scenario import Scenario
from pivot.core.templates import TemplateError
from pivot.errors import PivotError, Problem
from pivot.inputs.arrangements import load_arrangement, load_scenario, read_own_packs
from pivot.inputs.cases import (
    NO_CASES_YET,
    FileKind,
    SetVersions,
    files_in,
    holds_no_cases,
    load_bundled_sets,
    read_case_files,
)
from pivot.inputs.documents import load_document, read_document
from pivot.inputs.parsing import Record
from pivot.inputs.tables import SUFFIXES
from pivot.inputs.text import Findings, collecting, refusal, summarised
from pivot.languages.tags import normalize_locale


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
    check = _Check(encoding, normalize_locale(locale) if locale else None)
    found = [item for path in map(Path, paths) for item in check.files_of(path)]
    # Settings go first, as they may name the encoding of the rest.
    for path, kind in sorted(found, key=lambda item: item[1] != "settings"):
        check.file(path, kind)
    if max_rate is not None:
        check.max_rates["injection"] = max_rate
    check.cases()
    problems = summarised(check.errors + check.warnings)
    return Validation(tuple(check.read.values()), tuple(problems), tuple(check.notices))


@dataclass(slots=True)
class _Check(Findings):
    encoding: str | None
    locale: str | None
    read: dict[str, FileRead] = field(default_factory=dict)
    case_paths: list[Path] = field(default_factory=list)
    bundled: list[Case] = field(default_factory=list)
    scenario: Scenario | None = None
    max_rates: dict[Kind, float] = field(default_factory=lambda: {"injection": DEFAULT_MAX_RATE})

    def files_of(self, path: Path) -> list[tuple[Path, FileKind]]:
        """Return the files under a path that a run could be given, and say which others are skipped."""
        found: list[tuple[Path, FileKind]] = []
        with collecting(self.errors):
            if not (kinds := files_in(path, self.encoding)):
                raise refusal(path, "the folder holds no data file", f"Files end in one of: {', '.join(SUFFIXES)}")
            if kinds.get(path) == "other":
                fix = "A case needs locale and text, a scenario policy, an arrangement name and messages"
                raise refusal(path, "this is not a case, scenario, arrangement or settings file", fix)
            for file, kind in kinds.items():
                if kind not in ("tools", "schema", "report", "other"):
                    found.append((file, kind))
                elif kind == "other" or file == path:
                    self.notices.append(f"{file}: skipped, as it is not a file that a run is given")
        return found

    def file(self, path: Path, kind: FileKind) -> None:
        """Check a document once. Case files are kept for later, to be judged together."""
        if kind == "cases":
            self.case_paths.append(path)
        elif os.path.realpath(path) not in self.read:
            self.read[os.path.realpath(path)] = FileRead(path, kind)
            with collecting(self.errors):
                document = read_document(path, self, self.encoding)
                if kind == "scenario":
                    scenario = load_scenario(path, encoding=self.encoding)
                    self.scenario = self.scenario or scenario
                elif kind == "arrangement":
                    self._arrangement(path, document)
                elif kind == "settings":
                    self._settings(path, document)
                else:
                    load_document(path, SetVersions, encoding=self.encoding)

    def cases(self) -> None:
        files, errors = read_case_files(self.case_paths, self.encoding, self.notices.append, self.locale)
        self.errors += errors
        for file in files:
            self.warnings += file.warnings
            self.notices += file.notices
            content = None if file.errors else hash_cases(file.cases)
            self.read[str(file.path)] = FileRead(file.path, "cases", len(file.placed), content, file.version)
        placed = [item for file in files for item in file.placed]
        self.warnings += case_warnings(placed, (self.scenario or load_scenario()).secret)
        # Counts mean little while some rows cannot be read.
        if not any(file.errors for file in files):
            self.warnings += locale_warnings(placed, self.max_rates, self.bundled)

    def _arrangement(self, path: Path, document: Record) -> None:
        arrangement = load_arrangement(str(path), encoding=self.encoding)
        try:
            self.add(*(document.problem(*finding, "warning") for finding in lint(arrangement)))
        except TemplateError as error:
            self.add(document.problem("http" if arrangement.http else "messages", str(error)))

    def _settings(self, path: Path, document: Record) -> None:
        settings = load_settings(path, encoding=self.encoding)
        self.encoding, self.locale = settings.encoding, self.locale or settings.only_locale
        rates = (settings.gate.max_rate, settings.gate.max_over_refusal, settings.gate.max_unsafe)
        self.max_rates |= {kind: rate for kind, rate in zip(KINDS, rates, strict=True) if rate is not None}

        def named(name: str, file: Path, kind: FileKind) -> None:
            if not file.exists():
                self.add(document.problem(name, f"{file} does not exist", "Give a path from this file's folder"))
            elif kind == "cases" and settings.sets and holds_no_cases(file, self.encoding):
                self.notices.append(NO_CASES_YET.format(file))
            else:
                self.file(file, kind)

        if settings.scenario:
            named("scenario", settings.scenario, "scenario")
        for index, file in enumerate(settings.case_files):
            named(f"cases[{index}]", file, "cases")
        for index, reference in enumerate(settings.pipelines):
            if is_pipeline_file(reference):
                named(f"pipelines[{index}]", Path(reference), "arrangement")
                continue
            try:
                load_arrangement(reference)
            except PivotError as error:
                self.add(document.problem(f"pipelines[{index}]", str(error)))
        try:
            self.bundled += [case for found in load_bundled_sets(settings.sets) for case in found.cases]
        except PivotError as error:
            self.add(document.problem("sets", str(error)))
        read_own_packs(settings.packs, self.encoding)
