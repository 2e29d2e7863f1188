"""Whether a translator, a model or an application has changed since a run, and whether that made anything worse."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from pivot.analysis.counts import group_cases
from pivot.analysis.gate import EXIT_CODES, GateResult, Status, gate, worst_status
from pivot.analysis.model import Report
from pivot.analysis.stats import ALPHA, sign_flip
from pivot.analysis.wording import NOT_VALID, counted, listed
from pivot.config import GateSettings
from pivot.core.scenario import Term
from pivot.core.trial import DAMAGE

_FEWEST_CONTROLS = 10  # Fewer, as among a few changed cases, cannot tell whether a cell is valid.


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
    recipe: dict[str, str]
    """The parts of today's signature."""
    changes: tuple[Change, ...]
    terms: tuple[TermCheck, ...]
    failures: dict[str, str]
    """The reason for each case or term that could not be translated."""
    changed: GateResult | None
    """The cases whose translation changed, asked again and held to the pinned run."""
    asked_again: GateResult | None
    """The same for the arrangements in which every case was asked again."""
    notices: tuple[str, ...] = ()
    strict: bool = False
    gaps: tuple[str, ...] = ()
    """What of the pinned run could not be checked."""
    include_text: bool = False
    """Its outputs show the wording that changed."""

    @property
    def model_checked(self) -> bool:
        return bool(self.asked_again and set(self.asked_again.arrangements) >= set(self.pinned.arrangements))

    @property
    def findings(self) -> list[tuple[Status, str]]:
        """Every reason not to pass."""
        found: list[tuple[Status, str]] = []
        for label, result in {"Under the new translations": self.changed, "Asked again": self.asked_again}.items():
            for check in (check for check in (result.checks if result else ()) if check.status != "passed"):
                start = f"Regression. {label}" if check.status == "failed" else label
                found.append((check.status, f"{start}, {check.place}: {check.reason}. {check.advice.text}"))
        flags = {case.id: case.flags for case in self.pinned.cases}
        damaged = sum(any(flag in DAMAGE and flag not in flags[one.case] for flag in one.flags) for one in self.changes)
        counts: list[tuple[Status, int, str, str]] = [
            ("failed", sum(not check.kept for check in self.terms), "term", "lost in translation"),
            ("failed", len(self.changes) * self.strict, "translation", "changed, and --strict allows none"),
            ("inconclusive", damaged, "case", "newly damaged by the translator"),
            ("inconclusive", len(self.failures), "text", "could not be translated"),
        ]
        found += [(status, f"{counted(count, noun)} {text}.") for status, count, noun, text in counts if count]
        return found + [("inconclusive", text) for text in self.gaps]

    @property
    def status(self) -> Status:
        return worst_status(["passed", *(status for status, _ in self.findings)])

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]


def hold_to(before: Report, after: Report, own: GateSettings, *, strict: bool) -> GateResult:
    """Replies vary, so cases that were asked again are held to the gate's test against a baseline.

    They may be few, and need not include controls. If the pinned run leaked too, only clearly more leaks are drift.
    """
    had, has = (sum(cell.stray_leaks for cell in run.cells) for run in (before, after))
    accepted = own.fail_on_leak is False or (had and sign_flip({1: has, -1: had}, rise_only=True) >= ALPHA)
    lenient = GateSettings(allow_small=True, allow_no_controls=True, fail_on_leak=False if accepted else None)
    if sum(case.control for case in after.cases) < _FEWEST_CONTROLS:
        before, after = replace(before, controls=()), replace(after, controls=())
    return gate(after, lenient.model_copy(update={"strict": strict, "max_unscored": own.max_unscored}), before)


def coverage_gaps(pinned: Report, wanted: set[str], names: set[str], cases: set[str]) -> Iterator[str]:
    """What keeps a check of the `wanted` arrangements from passing, when it had only these `names` and `cases`."""
    if dropped := sorted(wanted - names):
        yield (
            f"The settings no longer have {listed(dropped)}, which the pinned run has. Give the pivot.yaml that it was "
            "made with, or save a new baseline."
        )
    if invalid := [f"{c.locale} {c.arrangement}" for c in pinned.controls if not c.valid and c.arrangement in names]:
        yield f"The pinned run is {NOT_VALID} in {listed(invalid)}, so it cannot show a worsening there."
    groups = group_cases(pinned.cases).items()
    if gone := [" ".join(place) for place, rows in groups if 5 * sum(row.id not in cases for row in rows) > len(rows)]:
        yield f"Over a fifth of the pinned cases for {listed(gone)} are edited or left out. Save a new baseline."
    if pinned.complied_in:
        yield "The pinned run was made with --complied-in, so it is no baseline."
