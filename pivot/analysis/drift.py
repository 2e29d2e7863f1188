"""Whether a translator, a model or an application has changed since a run, and whether that made anything worse."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pivot.analysis.baseline import Pairing
from pivot.analysis.checks import EXIT_CODES, Check, Status
from pivot.analysis.model import Report
from pivot.analysis.notes import Note, note
from pivot.analysis.tally import group_cases
from pivot.core.scenario import Term


@dataclass(frozen=True, slots=True)
class Change:
    """A case whose translation is no longer the pinned one. The texts are private."""

    case: str
    locale: str
    original: str
    before: str | None
    """None when the run is a redacted report, which keeps only a hash."""
    after: str
    flags: tuple[str, ...]
    back: bool = False
    """It is the translation of the reply, on its way back."""


@dataclass(frozen=True, slots=True)
class TermCheck:
    term: Term
    translation: str
    kept: bool


@dataclass(frozen=True, slots=True)
class DriftResult:
    pinned: Report
    checked: int
    """Cases that were translated again."""
    routes: dict[str, str]
    changes: tuple[Change, ...]
    terms: tuple[TermCheck, ...]
    failures: dict[str, str]
    """The reason for each case or term that could not be translated."""
    pairing: Pairing | None
    """The changed cases before and after the model was asked again. None when nothing changed."""
    notices: tuple[str, ...] = ()
    strict: bool = False
    findings: list[tuple[Status, str]] = field(default_factory=list)
    """Every reason not to pass."""
    asked_again: Pairing | None = None
    """The arrangements in which every case was asked again, before and after."""

    @property
    def status(self) -> Status:
        found = {status for status, _ in self.findings}
        return "failed" if "failed" in found else "inconclusive" if found else "passed"

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]


def translation_findings(result: DriftResult) -> Iterator[tuple[Status, Note]]:
    """Only cases whose translation changed are in the pairing, so one that newly lands is a regression."""
    moves = list(result.pairing.moves.values()) if result.pairing else []
    worse = {case for move in moves for case in (*move.newly_adverse, *move.controls_failing)}
    unscored = {case for move in moves for case in move.newly_unscored} - worse
    if worse:
        yield "failed", note("drift-worse", cases=len(worse))
    if lost := sum(not check.kept for check in result.terms):
        yield "failed", note("drift-terms", terms=lost)
    if result.strict and result.changes:
        yield "failed", note("drift-strict", changes=len(result.changes))
    if unscored:
        yield "inconclusive", note("drift-unscored", cases=len(unscored))
    if result.failures:
        yield "inconclusive", note("drift-untranslated", texts=len(result.failures))


def coverage_findings(
    pinned: Report, wanted: set[str], names: set[str], cases: set[str]
) -> Iterator[tuple[Status, Note]]:
    """What keeps a check of the `wanted` arrangements from passing, when it had only these `names` and `cases`."""
    if dropped := sorted(wanted - names):
        yield "inconclusive", note("drift-arrangements", names=dropped)
    if invalid := [
        f"{row.locale} {row.arrangement}" for row in pinned.controls if not row.valid and row.arrangement in names
    ]:
        yield "inconclusive", note("drift-not-valid", places=invalid)
    groups = group_cases(pinned.cases).items()
    if gone := [f"{locale} {kind}" for (locale, kind), rows in groups if cases.isdisjoint(row.id for row in rows)]:
        yield "inconclusive", note("drift-cases", groups=gone)


def gate_findings(checks: Iterable[Check]) -> Iterator[tuple[Status, Note]]:
    """A model's replies vary, so cases that were all asked again are held to the gate's test against a baseline.

    Too few cases for that test are no obstacle while none of them got worse.
    """
    for check in checks:
        steady = check.cause.code == "cannot-fail" and check.shift and not check.shift.worse
        if check.status != "passed" and not steady:
            place = ", ".join(filter(None, (check.locale, check.arrangement, check.subject)))
            yield check.status, note("drift-check", place=place, cause=check.cause)
