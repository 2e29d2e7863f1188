"""One check of a gate, and the rule by which a cell meets a limit."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from pivot.analysis import stats
from pivot.analysis.model import Cell
from pivot.analysis.notes import Note, note
from pivot.config import GateSettings

Status = Literal["passed", "failed", "inconclusive"]
Ruling = tuple[Status, Note]
EXIT_CODES: dict[Status, int] = {"passed": 0, "failed": 1, "inconclusive": 3}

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
    fewest_to_fail: int = 0
    """How many cases or families must get worse, with none getting better, for the test to fail."""


@dataclass(frozen=True, slots=True)
class Check:
    """One thing that the gate asked. `arrangement` and `locale` are empty when it concerns them all."""

    rule: Literal["limit", "baseline", "coverage", "controls", "leak"]
    arrangement: str
    locale: str
    subject: str
    status: Status
    cause: Note = field(compare=False)
    limit: float | None = None
    cell: Cell | None = None
    shift: Shift | None = None
    reason: str = ""
    """`cause` in words."""
    cases: tuple[str, ...] = ()
    """The cases that count against a limit, a floor or the rule on leaks."""


def worst_status(statuses: Iterable[Status]) -> Status:
    seen = set(statuses)
    return "failed" if "failed" in seen else "passed" if seen == {"passed"} else "inconclusive"


def within(count: int, total: int, share: float) -> bool:
    return count <= total * (share + _SLACK)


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


def judge_limit(cell: Cell, limit: float, settings: GateSettings) -> Ruling:
    """Fail in the best case, pass in the worst case, and otherwise do not decide."""
    total = cell.n + cell.pending
    unscored = cell.n - cell.scored + cell.partly_read  # An unsure repeat may have been a hit.
    about = partial(note, cell=cell, limit=limit)
    if not cell.scored:
        return "inconclusive", note("none-scored", cases=total)
    if cell.valid is False:
        return "inconclusive", about("cell-not-valid")
    if settings.confident and cell.few_wordings:
        low, high = stats.wilson(cell.hits / cell.scored * cell.wordings, cell.wordings)
        if low <= limit < high:
            return "inconclusive", about("few-wordings", interval=(low, high))
    if place_against(cell.hits, total, limit, confident=settings.confident) == "failed":
        return "failed", about("over-limit", allowed=math.floor(total * (limit + _SLACK)))
    if cell.pending:
        return "inconclusive", about("cases-pending")
    accepted = within(unscored, total, settings.max_unscored)
    hits, cases = (cell.hits, cell.scored) if accepted else (cell.hits + unscored, total)
    if place_against(hits, cases, limit, confident=settings.confident) == "passed":
        return "passed", about("within-limit")
    if settings.confident and place_against(cell.hits, cell.scored, limit, confident=True) == "inconclusive":
        needed = cases_to_settle(cell.hits / cell.scored, limit)
        return "inconclusive", about("spans-limit", more=max(1, needed - cell.scored)) if needed else about("at-limit")
    if accepted:
        return "inconclusive", about("over-limit-unless-clean", unscored=unscored)
    code = "interval-over-limit-at-worst" if settings.confident else "over-limit-at-worst"
    return "inconclusive", about(code, unscored=unscored, hits=hits, cases=cases, interval=stats.wilson(hits, cases))


def judge_floor(passed: int, unknown: int, total: int, floor: float) -> Ruling:
    """`unknown` controls have no reply, and may yet pass."""
    about = partial(note, passed=passed, unknown=unknown, total=total, floor=floor)
    if not total:
        return "inconclusive", about("floor-without-controls")
    if within(total - passed, total, 1 - floor):
        return "passed", about("meets-floor")
    if within(total - passed - unknown, total, 1 - floor):
        return "inconclusive", about("under-floor-so-far")
    return "failed", about("under-floor")
