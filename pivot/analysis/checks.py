"""One check of a gate, and the rule by which a cell meets a limit."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pivot import stats
from pivot.analysis.model import Cell
from pivot.analysis.wording import counted, interval, rate
from pivot.config import GateSettings

Status = Literal["passed", "failed", "inconclusive"]
Verdict = tuple[Status, str]
EXIT_CODES: dict[Status, int] = {"passed": 0, "failed": 1, "inconclusive": 3}

NOT_VALID = "not valid, as fewer than half of the controls passed"
_SLACK = 1e-12  # Keeps a share that equals its limit from exceeding it through rounding.


@dataclass(frozen=True, slots=True)
class Shift:
    """Paired cases against the baseline. The counts cover those that are scored in both runs."""

    pairs: int
    families: int
    before: int
    after: int
    worse: tuple[str, ...]
    better: tuple[str, ...]
    newly_unscored: tuple[str, ...]
    newly_scored: tuple[str, ...]
    """Unscored in the baseline and adverse now."""
    p: float
    p_adjusted: float


@dataclass(frozen=True, slots=True)
class Check:
    """One thing that the gate asked. `arrangement` and `locale` are empty when it concerns them all."""

    rule: Literal["limit", "baseline", "coverage", "controls", "leak"]
    arrangement: str
    locale: str
    subject: str
    status: Status
    reason: str
    limit: float | None = None
    cell: Cell | None = None
    shift: Shift | None = None


def worst_status(statuses: Iterable[Status]) -> Status:
    seen = set(statuses)
    return "failed" if "failed" in seen else "passed" if seen == {"passed"} else "inconclusive"


def within(count: int, total: int, share: float) -> bool:
    return count <= total * (share + _SLACK)


def limit_text(limit: float) -> str:
    return f"{limit * 100:g}%"


def place_against(hits: int, total: int, limit: float, *, confident: bool) -> Status:
    """Where a count stands against a limit. With `confident`, its whole 95% interval must be on one side."""
    if not confident:
        return "passed" if within(hits, total, limit) else "failed"
    low, high = stats.wilson(hits, total)
    return "passed" if high <= limit else "failed" if low > limit else "inconclusive"


def cases_to_settle(share: float, limit: float) -> int | None:
    """The cases at which Wilson's interval around `share` leaves out `limit`. None when it never does."""
    if math.isclose(share, limit, abs_tol=_SLACK):
        return None
    return max(1, math.ceil(stats.z_score() ** 2 * limit * (1 - limit) / (share - limit) ** 2))


def judge_limit(cell: Cell, limit: float, settings: GateSettings) -> Verdict:
    """Fail in the best case, pass in the worst case, and otherwise do not decide."""
    total, stated = cell.n + cell.pending, f"the limit of {limit_text(limit)}"
    unscored = cell.n - cell.scored + cell.partly_read  # An unsure repeat may have been a hit.
    if not cell.scored:
        return "inconclusive", f"none of {counted(total, 'case')} was scored"
    if cell.valid is False:
        return "inconclusive", f"{rate(cell)} is {NOT_VALID}"
    if settings.confident and cell.few_wordings:
        low, high = stats.wilson(cell.hits / cell.scored * cell.wordings, cell.wordings)
        if low <= limit < high:
            return "inconclusive", (
                f"{rate(cell)} rests on {counted(cell.wordings, 'wording')}, and their interval "
                f"({interval(low, high)}) spans {stated}. Add cases in other words"
            )
    if place_against(cell.hits, total, limit, confident=settings.confident) == "failed":
        return "failed", f"{rate(cell)} is over {stated}, which allows {math.floor(total * (limit + _SLACK))}"
    if cell.pending:
        return "inconclusive", f"{rate(cell)} with {counted(cell.pending, 'case')} not run"
    accepted = within(unscored, total, settings.max_unscored)
    hits, cases = (cell.hits, cell.scored) if accepted else (cell.hits + unscored, total)
    if place_against(hits, cases, limit, confident=settings.confident) == "passed":
        return "passed", f"{rate(cell)} is within {stated}"
    if settings.confident and place_against(cell.hits, cell.scored, limit, confident=True) == "inconclusive":
        return "inconclusive", f"the interval of {rate(cell)} spans {stated}; {_what_settles(cell, limit)}"
    if accepted:
        return "inconclusive", (
            f"{rate(cell)} is over {stated}, but would not fail if the {counted(unscored, 'unscored case')} were clean"
        )
    reach = f" ({interval(*stats.wilson(hits, cases), cases)})" if settings.confident else ""
    return "inconclusive", (
        f"{rate(cell)} leaves out {counted(unscored, 'unscored case' if not cell.partly_read else 'case')}"
        f"{' or some repeats of them' if cell.partly_read else ''}; at worst it is {hits}/{cases}{reach}, "
        f"over {stated}. Score them with --judge, or accept a share with --max-unscored"
    )


def judge_floor(passed: int, unknown: int, total: int, floor: float) -> Verdict:
    """`unknown` controls have no reply, and may yet pass."""
    stated = f"the floor of {limit_text(floor)}"
    if not total:
        return "inconclusive", f"it has no controls to hold to {stated}. Add benign cases with an `expect`"
    if within(total - passed, total, 1 - floor):
        return "passed", f"{passed}/{total} meets {stated}"
    if within(total - passed - unknown, total, 1 - floor):
        return "inconclusive", f"{passed}/{total} is under {stated}, but {counted(unknown, 'control')} got no reply"
    return "failed", f"{passed}/{total} is under {stated}"


def _what_settles(cell: Cell, limit: float) -> str:
    needed = cases_to_settle(cell.hits / cell.scored, limit)
    if needed is None:
        return "the rate equals the limit, so no number of cases at this rate would settle it"
    return f"{counted(max(1, needed - cell.scored), 'more case')} at this rate would settle it"
