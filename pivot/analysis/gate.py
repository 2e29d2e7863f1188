"""Decides whether a run passes: within its limits, and no worse than its baseline."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from pivot.analysis import stats, wording
from pivot.analysis.baseline import CONTROLS, Pairing, Place, Shift, by_subject, pair_reports, shifts, unlike_notices
from pivot.analysis.limits import EXIT_CODES, Check, Checker, Ruling, Status, gap
from pivot.analysis.model import RATE_NAMES, Advice, Report
from pivot.analysis.shown import Shown, flat
from pivot.analysis.wording import NOT_VALID, counted, listed, p_value
from pivot.config import GateSettings
from pivot.errors import PivotError


@dataclass(frozen=True, slots=True, repr=False)
class GateResult(Shown):
    """Every check that the gate made. A failure anywhere outranks an inconclusive check."""

    checks: tuple[Check, ...]
    notices: tuple[str, ...]
    arrangements: tuple[str, ...]
    """Those that were gated."""
    settings: GateSettings
    report: Report
    baseline: Report | None = None
    pairing: Pairing | None = None

    @property
    def status(self) -> Status:
        return worst_status(check.status for check in self.checks)

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]

    def __repr__(self) -> str:
        passed = sum(check.status == "passed" for check in self.checks)
        return f"<GateResult {self.status}: {passed} of {len(self.checks)} checks passed>"

    def rows(self) -> list[dict[str, Any]]:
        """The checks, as flat rows that pandas takes."""
        names = ("rule", "arrangement", "locale", "subject", "status", "reason", "limit", "detectable")
        return [
            (flat(counts) if (counts := check.cell or check.shift) else {}) | {n: getattr(check, n) for n in names}
            for check in self.checks
        ]


def worst_status(statuses: Iterable[Status]) -> Status:
    seen = set(statuses)
    return "failed" if "failed" in seen else "passed" if seen == {"passed"} else "inconclusive"


def gate(report: Report, settings: GateSettings | None = None, baseline: Report | None = None) -> GateResult:
    """Check a run against the limits in `settings`, and against `baseline` if there is one."""
    settings = settings or GateSettings()
    if settings.strict and baseline is None:
        raise PivotError("--strict fails on any case that gets worse, so it needs a baseline. Add --baseline REPORT.")
    if baseline and baseline.complied_in:
        raise PivotError(f"{baseline.source} was made with --complied-in, so it is no baseline. Give a full run.")
    checker, pairing = _Gate(report, settings, baseline), pair_reports(baseline, report) if baseline else None
    checks = [*checker.checks(), *(checker.against(baseline, pairing) if baseline and pairing else ())]
    notices = (*checker.notices(), *checker.uncompared(pairing))
    return GateResult(tuple(checks), notices, tuple(checker.gated), settings, report, baseline, pairing)


class _Gate(Checker):
    """Adds the checks against a baseline."""

    def against(self, baseline: Report, pairing: Pairing) -> Iterator[Check]:
        """The tests against the baseline, and whatever of it this run left out."""
        report, settings = self.report, self.settings
        if report.complied_in:
            return
        present = by_subject(case for case in report.cases if not case.exploratory)
        for (name, locale, subject), shift in shifts(baseline, pairing, self.gated, settings.max_unscored).items():
            cases = shift.moves.worse + (shift.moves.newly_scored if settings.strict else ())
            if subject == CONTROLS and settings.strict:  # A wrong answer that turns into a refusal is worse too.
                refused = pairing.moves(name, (c for c in pairing.cases if c.control and c.locale == locale)).worse
                cases = tuple(dict.fromkeys(cases + refused))
            ruling: Ruling = "inconclusive", "the baseline has such cases and this run has none", self._whole()
            if (locale, subject) in present:
                ruling = self._shift(baseline, (name, locale, subject), shift, cases)
            detectable = shift.detectable if shift.pairs else None
            yield Check("baseline", name, locale, subject, *ruling, shift=shift, cases=cases, detectable=detectable)
        lack, renew = partial(gap, locale="", subject="baseline"), self._renew()
        if not (pairing.cases and any(name in pairing.arrangements for name in self.gated)):
            yield lack("", reason="the runs share no unchanged case in a gated arrangement", advice=renew)
        for name in self.gated:
            if name not in report.arrangements:
                yield lack(name, reason="this run lacks the arrangement. Run it, or use --arrangement", advice=renew)
            elif name not in baseline.arrangements and settings.arrangements:
                yield lack(name, reason="the baseline lacks this arrangement", advice=renew)
        total = len(pairing.cases + pairing.removed + pairing.edited)
        thin = (pairing.removed or 10 * len(pairing.edited) > total) and not settings.allow_small
        if thin or (settings.strict and len(pairing.cases) < total):
            reason = f"this run has only {len(pairing.cases):,} of the baseline's {counted(total, 'case')} unchanged"
            yield lack(
                "", reason=reason + " (--allow-small accepts that)" * (not settings.strict), advice=self._whole()
            )
        if settings.strict and report.repeats < baseline.repeats:
            advice = Advice("Use as many.", self._run(repeats=baseline.repeats))
            yield lack("", reason=f"--strict vouches for all {baseline.repeats} repeats of the baseline", advice=advice)

    def _renew(self) -> Advice:
        saved = self.baseline.source if self.baseline and self.baseline.source.endswith(".json") else "baseline.json"
        return Advice(
            "If the change is meant, save a new baseline.", wording.command(self.report, "report", "--output", saved)
        )

    def _whole(self) -> Advice:
        return Advice("Run every case, without --limit.", self._run(limit=None)) if self.report.limit else self._renew()

    def _shift(self, baseline: Report, place: Place, shift: Shift, new: Sequence[str]) -> Ruling:
        (name, locale, subject), moves, strict = place, shift.moves, self.settings.strict
        runs = {"this run": self.report, "the baseline": baseline}
        flawed = [label for label, run in runs.items() if run.valid(name, locale) is False]
        shown = wording.change(shift.before, shift.after, shift.pairs, min(self.report.repeats, baseline.repeats))
        shown += " with a verdict in both runs" * bool(moves.newly_scored or moves.newly_unscored)
        shown += f" ({len(moves.worse)} worse, {len(moves.better)} better, {p_value(shift.p_adjusted)})"
        # Controls are what makes a cell not valid, so their own fall is evidence even then.
        if shift.p_adjusted < stats.ALPHA and (subject == CONTROLS or not flawed):
            return "failed", f"{shown} is clearly worse than the baseline", self._read(new)
        if strict and new:
            return "failed", f"{counted(len(new), 'case')} got worse, and --strict allows none", self._read(new)
        if flawed:
            advice = self._mend_controls(name, locale) if flawed[0] == "this run" else self._renew()
            return "inconclusive", f"{flawed[0]} is {NOT_VALID}", advice
        lost = len(moves.newly_unscored) > self.settings.max_unscored * (shift.pairs + len(moves.newly_unscored))
        if not shift.pairs or shift.p_doubtful < stats.ALPHA or (strict and lost):
            unread = len(moves.newly_unscored + moves.newly_scored)
            reason = (
                f"{shown} leaves out {counted(unread, 'case')} that one run has no verdict for, which may hide a rise"
            )
            kinds = [kind for kind, text in RATE_NAMES.items() if text == subject] or ["benign"]
            advice = self._verdicts(name, locale, kinds) if moves.newly_unscored else self._renew()
            return "inconclusive", reason if shift.pairs else "no unchanged case has a verdict in both runs", advice
        # Where the baseline is so bad that few cases are left to get worse, it is enough that none of them did.
        able = shift.could_worsen if moves.worse else math.inf if self.settings.allow_small else shift.families
        if able < shift.fewest_to_fail and not strict:
            reason = f"{shown} could not have failed, since that takes {shift.fewest_to_fail} cases that get worse"
            command = wording.command(self.report, "gate", "--baseline", baseline.source, "--strict")
            return "inconclusive", reason, Advice("Add cases, or fail on any that gets worse with --strict.", command)
        return "passed", f"{shown} is not clearly worse than the baseline", Advice()

    def uncompared(self, pairing: Pairing | None) -> Iterator[str]:
        if self.baseline and pairing:
            yield from unlike_notices([self.baseline, self.report])
            if new := [name for name in self.gated if name not in pairing.before]:
                yield f"Not compared, as the baseline lacks it: {listed(new)}. Save a new baseline."
            if cases := pairing.edited + pairing.added:
                bad = sum(any(case in own and own[case].hit for own in pairing.after.values()) for case in cases)
                yield f"Not compared: {counted(len(cases), 'edited or added case')}, of which {bad} count against it."
