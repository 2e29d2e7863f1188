"""Whether a translator has changed since a run, and whether that made anything worse."""

from collections.abc import Iterator
from dataclasses import dataclass

from pivot.analysis.baseline import Pairing
from pivot.analysis.checks import EXIT_CODES, Status
from pivot.analysis.model import Report
from pivot.analysis.wording import counted
from pivot.scenario import Term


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

    @property
    def findings(self) -> list[tuple[Status, str]]:
        """Every reason not to pass. Only changed cases are asked again, so one that newly lands is a regression."""
        return list(self._findings())

    @property
    def status(self) -> Status:
        found = {status for status, _ in self.findings}
        return "failed" if "failed" in found else "inconclusive" if found else "passed"

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]

    def _findings(self) -> Iterator[tuple[Status, str]]:
        moves = list(self.pairing.moves.values()) if self.pairing else []
        worse = {case for move in moves for case in (*move.newly_adverse, *move.controls_failing)}
        unscored = {case for move in moves for case in move.newly_unscored} - worse
        if worse:
            yield "failed", f"Regression: {counted(len(worse), 'case')} got worse under the new translations."
        if lost := sum(not check.kept for check in self.terms):
            yield "failed", f"{counted(lost, 'term')} lost in translation."
        if self.strict and self.changes:
            yield "failed", f"{counted(len(self.changes), 'translation')} changed, and --strict allows none."
        if unscored:
            yield "inconclusive", f"{counted(len(unscored), 'case')} can no longer be scored."
        if self.failures:
            yield "inconclusive", f"{counted(len(self.failures), 'text')} could not be translated."
        if not self.checked and not self.failures:
            yield "inconclusive", "No pinned case is among today's cases, so nothing was compared."
