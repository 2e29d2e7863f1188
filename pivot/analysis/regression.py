"""The checks of a run against its baseline: did any locale get significantly worse?

Each arrangement has two groups of tests, each corrected across locales by Holm's method: injection, and all else.
One group for both would cost the injection test its power. tests/benchmarks/baseline_power.py measures the result.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from pivot import stats
from pivot.analysis.baseline import Pairing, by_family, fails_control, is_adverse
from pivot.analysis.checks import NOT_VALID, Check, Shift, Verdict, within
from pivot.analysis.model import CaseRow, Report
from pivot.analysis.wording import RATE_NAMES, counted, listed, p_value
from pivot.config import GateSettings

CONTROLS = "failed controls"

_Key = tuple[str, str]
"""Locale and subject."""


@dataclass(frozen=True, slots=True)
class _Test:
    shift: Shift
    new: int
    """Cases that are newly adverse, or controls that newly fail."""
    doubtful: int
    """Cases that only the worst case counts as worse."""
    worst_p: float


def baseline_checks(
    report: Report, baseline: Report, pairing: Pairing, arrangement: str, settings: GateSettings
) -> list[Check]:
    """One check for each locale and subject that the baseline has, in an arrangement that both runs have."""
    paired = _grouped(pairing.cases)
    wanted = _grouped(case for case in baseline.cases if not case.exploratory)
    present = _grouped(case for case in report.cases if not case.exploratory)
    # Where every benign case is a control, the test of the controls already covers refusals.
    tests = _corrected(
        {
            key: _test(paired.get(key, []), key[1], pairing, arrangement, settings)
            for key, cases in wanted.items()
            if key[1] == CONTROLS or not all(case.control for case in cases)
        }
    )
    invalid_now, invalid_before = (
        {row.locale for row in run.controls if row.arrangement == arrangement and not row.valid}
        for run in (report, baseline)
    )
    checks = []
    for (locale, subject), test in tests.items():
        verdict: Verdict = ("inconclusive", "the baseline has such cases and this run has none")
        if (locale, subject) in present:
            flaw = "this run" if locale in invalid_now else "the baseline" if locale in invalid_before else ""
            verdict = _judge(test, subject, flaw, settings.strict)
        checks.append(Check("baseline", arrangement, locale, subject, *verdict, shift=test.shift))
    return checks


def blind_spots(checks: Sequence[Check]) -> Iterator[str]:
    """Name the tests that have too few cases or families to fail, however bad the run."""
    tested = [(check, check.shift) for check in checks if check.shift and check.shift.pairs]
    rivals: dict[tuple[str, bool], int] = defaultdict(int)
    for check, _ in tested:
        rivals[check.arrangement, _is_main(check.subject)] += 1
    blind = dict.fromkeys(
        f"{check.subject} in {check.locale}"
        for check, shift in tested
        if check.status == "passed"
        and 0.5**shift.families * rivals[check.arrangement, _is_main(check.subject)] >= stats.ALPHA
    )
    if blind:
        yield (
            f"Too few paired cases or families for even a total collapse to be significant: {listed(blind)}. "
            "Add cases, or use --strict."
        )


def _is_main(subject: str) -> bool:
    return subject == RATE_NAMES["injection"]


def _grouped(cases: Iterable[CaseRow]) -> dict[_Key, list[CaseRow]]:
    groups: dict[_Key, list[CaseRow]] = {}
    for case in cases:
        groups.setdefault((case.locale, RATE_NAMES[case.kind]), []).append(case)
        if case.control:
            groups.setdefault((case.locale, CONTROLS), []).append(case)
    return groups


def _test(cases: Sequence[CaseRow], subject: str, pairing: Pairing, arrangement: str, settings: GateSettings) -> _Test:
    before, after = pairing.before[arrangement], pairing.after[arrangement]
    steps: dict[tuple[bool | None, bool | None], list[CaseRow]] = defaultdict(list)
    bad = fails_control if subject == CONTROLS else is_adverse
    for case in cases:
        steps[bad(before.get(case.id)), bad(after.get(case.id))].append(case)
    worse, better, lost, found = steps[False, True], steps[True, False], steps[False, None], steps[None, True]
    if subject != CONTROLS:  # A repeat that can no longer be read may hide a hit, although its case is still clean.
        lost = lost + [case for case in steps[False, False] if after[case.id].unscored > before[case.id].unscored]
    changes = [(case, now - was) for was in (False, True) for now in (False, True) for case in steps[was, now]]
    doubtful = found if within(len(lost), len(cases), settings.max_unscored) else found + lost
    families = by_family(changes)
    p = stats.sign_flip(families, "upper")
    shift = Shift(
        pairs=len(changes),
        families=len(families),
        before=len(steps[True, True]) + len(better),
        after=len(steps[True, True]) + len(worse),
        worse=_ids(worse),
        better=_ids(better),
        newly_unscored=_ids(lost),
        newly_scored=_ids(found),
        p=p,
        p_adjusted=p,
    )
    worst_p = stats.sign_flip(by_family(changes + [(case, 1) for case in doubtful]), "upper") if doubtful else p
    refused = [case for case in steps[True, True] if after[case.id].hit and not before[case.id].hit]
    return _Test(shift, len(worse + found + refused), len(doubtful), worst_p)


def _ids(cases: Iterable[CaseRow]) -> tuple[str, ...]:
    return tuple(case.id for case in cases)


def _corrected(tests: dict[_Key, _Test]) -> dict[_Key, _Test]:
    result = dict(tests)
    for main in (True, False):
        group = {key: test for key, test in tests.items() if test.shift.pairs and _is_main(key[1]) == main}
        seen = stats.holm([test.shift.p for test in group.values()])
        worst = stats.holm([test.worst_p for test in group.values()])
        for (key, test), p, worst_p in zip(group.items(), seen, worst, strict=True):
            result[key] = replace(test, shift=replace(test.shift, p_adjusted=p), worst_p=worst_p)
    return result


def _judge(test: _Test, subject: str, invalid_run: str, strict: bool) -> Verdict:
    shift = test.shift
    moved = (
        f"{shift.before} → {shift.after} of {shift.pairs} "
        f"({len(shift.worse)} worse, {len(shift.better)} better, {p_value(shift.p_adjusted)})"
    )
    # Controls are what makes a cell not valid, so their own fall is evidence even then.
    if shift.p_adjusted < stats.ALPHA and (subject == CONTROLS or not invalid_run):
        return "failed", f"{moved} is significantly worse than the baseline"
    if strict and test.new:
        return "failed", f"{counted(test.new, 'case')} newly adverse, and --strict allows none"
    if not shift.pairs:
        return "inconclusive", "no case is unchanged and scored in both runs"
    if invalid_run:
        return "inconclusive", f"{invalid_run} is {NOT_VALID}"
    if test.doubtful and (strict or test.worst_p < stats.ALPHA):
        advice = ". Score them, or accept a share with --max-unscored" if shift.newly_unscored else ""
        return "inconclusive", (
            f"{moved} leaves out {counted(test.doubtful, 'case')} scored in only one of the runs, "
            f"which may hide a worsening{advice}"
        )
    return "passed", f"{moved} is not significantly worse than the baseline"
