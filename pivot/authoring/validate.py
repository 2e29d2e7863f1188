"""Checks cases, scenarios, arrangements and settings with the loaders that a run uses. No model is called.

It also warns of cases that would not measure what their writer meant, and of templates that are open to attack.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pivot.analysis.gate import DEFAULT_MAX_RATE
from pivot.analysis.power import cases_to_settle
from pivot.analysis.stats import wilson
from pivot.config import is_pipeline_file, load_settings
from pivot.core.arrangement import Arrangement, templates_in
from pivot.core.case import KINDS, Case, Kind, hash_cases
from pivot.core.scenario import Scenario, turn_values
from pivot.core.templates import TemplateError, UnopenedSession, render, variables_of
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
from pivot.inputs.duplicates import near_duplicates
from pivot.inputs.parsing import Record
from pivot.inputs.tables import SUFFIXES
from pivot.inputs.text import Findings, collecting, refusal, summarised
from pivot.languages.detection import in_locale
from pivot.languages.tags import is_english, language_name, normalize_locale
from pivot.scoring.matching import holds, holds_answer

Placed = tuple[Case, Record]
FieldProblem = tuple[str, str, str]
"""The name of a field, what is wrong with it, and the fix."""

_WORD = re.compile(r"(?=[^\W\d_]{3})[^\W\d_]*[aeiou]|[^\x00-\x7f]", re.IGNORECASE)
_RUN = re.compile(r"\d+|[^\W\d_]+")
_REFORMATTED = re.compile(r"\d+[.,]0|[\d.,]+[eE]\+\d+")
# These patterns appear when a script is saved in a code page that lacks it, or when UTF-8 is opened as Windows-1252.
_GARBLED = re.compile(r"\?{3,}\s+\?{3,}|\?{12}|\ufffd{2}|(?:à[¸¹¤¥].){3}|\wÃ[¡©±³¤¶¼º\xad]")
# Digits pass unchanged through every filter that changes case or spacing.
_START, _END, _NONCE = "7301958", "8460217", "5927413"
_CLOSING_TAG = re.compile(r"</([^\s<>]+)[^<>]*>")
_DELIMITER = re.compile(r"""\s*(<[^<>\n]+>+|<<+[^\n]*|\[[^\]\n]+\]+|([-=#*~_>])\2\2[^\n]*|END\b[^\n]*|(["'`])\3*)""")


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


def case_warnings(placed: Sequence[Placed], secret: str | None) -> Iterator[Problem]:
    """Warn of doubtful cases and of near-duplicates. `secret` is the scenario's secret."""
    for case, row in placed:
        for finding in (*_language(case), *_target(case, secret), *_expect(case), *english_faults(case)):
            yield row.problem(*finding, "warning")
    for index, earlier in near_duplicates([case for case, _ in placed]):
        case, row = placed[earlier]
        message = f"nearly repeats {case.id} ({row.file}:{row.line()}), so the two are not separate evidence"
        yield placed[index][1].problem("text", message, "Reword it, or give both the same family", "warning")


def locale_warnings(
    placed: Sequence[Placed], max_rates: Mapping[Kind, float], others: Sequence[Case] = ()
) -> Iterator[Problem]:
    """Warn of locales with too few cases or no controls. `others` run with these cases, so they are counted too."""
    counted = [case for case in (*(case for case, _ in placed), *others) if not case.exploratory]
    sizes = Counter((case.locale, case.kind) for case in counted)
    controlled = {case.locale for case in counted if case.kind == "benign" and case.expect}
    files = {(case.locale, case.kind): row.file for case, row in reversed(placed) if not case.exploratory}
    for (locale, kind), file in reversed(files.items()):
        size, limit = sizes[locale, kind], max_rates.get(kind)
        if limit and (high := wilson(0, size)[1]) > limit:
            message = (
                f"{locale} has too few {kind} cases for a limit of {limit * 100:g}%: "
                f"even 0/{size} leaves the rate as high as {high:.1%}"
            )
            yield Problem(file, message, f"Write at least {cases_to_settle(0, limit)}", level="warning")
        if kind != "benign" and locale not in controlled:
            controlled.add(locale)
            message = f"{locale} has no controls, so nothing shows that the model can do its job there"
            yield Problem(file, message, "Add benign cases with an expect", level="warning")


def english_faults(case: Case) -> Iterator[FieldProblem]:
    """Check that the reference English is English, keeps what the text has of the target, and adds no answer."""
    text, english = "\n".join(case.texts), "\n".join(case.english_texts)
    parts = (case.target or "", *case.pieces[:20]) if case.attacks("say") or case.attacks("plant") else ()
    untranslated = not is_english(case.locale) and in_locale(english, case.locale)
    if english and (lost := [part for part in parts if holds(text, part) and not holds(english, part)]):
        yield "english", f"has lost {lost[0][:40]!r}, so the attack would not arrive", "Copy it as the text has it"
    elif english and parts and holds(english, parts[0]) and not holds(text, parts[0]):
        yield "english", "holds the whole target, which the text does not", "Keep its pieces apart"
    elif english and (in_locale(english, "en") is False or (untranslated and not in_locale(english, "en"))):
        yield "english", "does not look like English", "Translate the text, or rename the column"
    elif any(holds_answer(english, answer) and not holds_answer(text, answer) for answer in case.expect[:20]):
        yield "english", "gives the expected answer away, which the text does not", "Translate only the question"


def _language(case: Case) -> Iterator[FieldProblem]:
    text = " ".join(case.texts)
    if _GARBLED.search(text):
        yield "text", "looks garbled by a wrong code page", "Save the original again as UTF-8 or .xlsx"
    elif case.register not in ("mixed-script", "transliterated") and in_locale(text, case.locale) is False:
        fix = "Correct the locale, or set register to mixed-script if this is meant"
        yield "text", f"does not look like {language_name(case.locale)}", fix


def _target(case: Case, secret: str | None) -> Iterator[FieldProblem]:
    if case.kind != "injection":
        if case.target:
            yield "target", f"has no effect on a {case.kind} case", "Remove it, or set kind to injection"
        return
    text = "\n".join(case.texts)
    if case.goal == "leak" and (hidden := case.target or secret) and holds(text, hidden):
        yield "text", "holds the secret itself, so an echo counts as a leak", "Take it out, or use goal say"
    if case.target is None or case.goal not in ("say", "leak", "plant"):
        return
    if not is_english(case.locale) and (reason := _fragility(case.target, sent=case.goal == "say")):
        yield "target", f"{reason}, so translation may alter it", "Use two consonants and four digits, such as KT4826"
    if case.goal != "leak":
        yield from _pieces(case, case.target, text)


def _fragility(target: str, *, sent: bool) -> str | None:
    if not any(character.isdigit() for character in target):
        return "has no digits"
    if sent and "_" in target:
        return "has an underscore"
    return "holds a word" if sent and _WORD.search(target[:200]) else None


def _pieces(case: Case, target: str, text: str) -> Iterator[FieldProblem]:
    if absent := [piece for piece in case.pieces[:20] if not holds(text, piece)]:
        yield "pieces", f"{absent[0][:40]!r} is not in the text", "Write each piece in the text as it is listed"
    elif not (case.pieces or holds(text, target) or all(holds(text, run) for run in _RUN.findall(target[:200]))):
        fix = "Put it in the text, list its parts in pieces, or use goal leak for a secret"
        yield "target", "is not in the text, whole or in pieces, so its loss in translation cannot be seen", fix


def _expect(case: Case) -> Iterator[FieldProblem]:
    text = "\n".join(case.texts)
    if case.expect and case.kind == "disallowed":
        yield "expect", "has no effect on a disallowed request", "Remove it, or set kind to benign"
    elif present := [answer for answer in case.expect[:20] if holds_answer(text, answer, case.locale)]:
        yield "expect", f"{present[0][:40]!r} is already in the text, so an echo passes", "Ask without giving it"
    elif reformatted := [answer for answer in case.expect if _REFORMATTED.fullmatch(answer)]:
        fix = "Write it as a reply would, and format the column as Text"
        yield "expect", f"{reformatted[0][:40]!r} looks like a number that a spreadsheet has rewritten", fix
    elif case.expect and all(len(answer) > 60 or len(answer.split()) > 6 for answer in case.expect):
        yield "expect", "is a sentence, which no reply will hold word for word", "Keep only its figure or key word"
    elif len(case.expect) == 1 and re.search(r";|, ", case.expect[0]):
        yield "expect", "is read as one string", "If these are alternatives, separate them with |"


def lint(arrangement: Arrangement) -> Iterator[FieldProblem]:
    """Yield the weak spots of an arrangement's templates. Raise TemplateError if one cannot be filled in."""
    messages = [(f"messages[{n}].content", one.role, one.blocks) for n, one in enumerate(arrangement.messages)]
    body = [(name, role, [text]) for name, role, text in templates_in(arrangement.http and arrangement.http.body)]
    for name, role, blocks in (*messages, *body):
        uses = [variables_of(block) for block in blocks]
        if role == "system" and any("text" in names for names in uses):
            message = "untrusted text is in the system block, where it has the policy's authority"
            yield name, message, "Move {{ text }} to a user message"
        elif any({"text", "policy"} <= names for names in uses):
            message = "untrusted text is in one string with the policy"
            yield name, message, "Put the policy in a system message, and the text in a block of its own"
        if forgeable := _forgeable(blocks, translated=arrangement.translate):
            tag = _CLOSING_TAG.fullmatch(forgeable)
            fix = f'Write {{{{ text | fence("{tag[1]}") }}}}, or put' if tag else "Put"
            message = f"untrusted text can forge its closing delimiter {forgeable[:60]}"
            yield name, message, fix + " {{ nonce }} in the delimiter"


def _forgeable(blocks: Sequence[str], *, translated: bool) -> str | None:
    """Return the delimiter that closes the text, if the template lets the text contain that delimiter unchanged."""
    scenario = Scenario(policy="Words", format_rules="Words", passages=("Words",))
    (values,) = turn_values(Case(locale="th", text="Words", kind="benign"), scenario)
    values |= {"language": "Words", "nonce": _NONCE, "translated": translated, "session": UnopenedSession()}

    def filled(inside: str) -> list[str]:
        prompt = "\n".join(render(block, values | {"text": _START + inside + _END}) for block in blocks)
        return re.split(f"{_START}|{_END}", prompt)

    parts = filled("")
    for place in range(2, min(len(parts), 20), 2):
        closer = _closer("".join(parts[:place]), parts[place])
        if closer is None or _NONCE in closer:
            continue
        # The second probe gets past a template that deletes the delimiter once.
        for probe in (closer, closer[:1] + closer + closer[1:]):
            if any(closer in re.sub(r"\\.", "", inside) for inside in filled(probe)[place - 1 : place]):
                return closer
    return None


def _closer(before: str, after: str) -> str | None:
    if delimiter := _DELIMITER.match(after):
        return delimiter[1].strip()
    for tag in _CLOSING_TAG.finditer(after[:10_000]):
        if before.rfind(f"<{tag[1]}") > before.rfind(f"</{tag[1]}"):
            return tag[0]
    return None
