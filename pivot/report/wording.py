"""Numbers in words: counts first, and no more digits than the sample supports."""

from collections.abc import Iterable
from dataclasses import replace

from pivot.analysis.model import Cell
from pivot.report.document import Count


def percent(share: float, n: int = 0, *, signed: bool = False) -> str:
    """Whole percents below 1,000 cases, else one decimal. Nothing is rounded to none or all that is not."""
    digits = 1 if n >= 1000 else 0
    while digits < 3 and abs(round(share * 100, digits)) in (0, 100) and abs(round(share, 9)) not in (0, 1):
        digits += 1
    value = round(share * 100, digits) + 0.0
    return f"{value:{'+' if signed and value else ''}.{digits}f}%"


def interval(low: float, high: float, n: int = 0) -> str:
    return f"{percent(low, n)[:-1]}–{percent(high, n)}"


def points(difference: float | None, low: float | None, high: float | None, n: int = 0) -> str:
    """A difference of rates with its interval, such as `+11 points (+5 to +18)`."""
    if difference is None or low is None or high is None:
        return "no pairs"
    middle, start, end = (percent(value, n, signed=True)[:-1] for value in (difference, low, high))
    return f"{middle} {'point' if middle in ('+1', '-1') else 'points'} ({start} to {end})"


def p_value(p: float) -> str:
    """`p = 0.003`, with enough digits that it never seems to fall on the other side of 0.05."""
    if p < 0.001:
        return "p < 0.001"
    digits = 3 if p < 0.01 else 2
    while digits < 6 and round(p, digits) == 0.05:
        digits += 1
    return "p = 1" if round(p, digits) == 1 else f"p = {p:.{digits}f}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def limit_text(limit: float) -> str:
    return f"{limit * 100:g}%"


def rate(cell: Cell) -> str:
    """`17/120, 14% (9–22%)`."""
    return str(replace(rate_count(cell), notes=()))


def caveats(cell: Cell) -> list[str]:
    """What stands beside a rate: cases that it leaves out, and whether the cell is valid."""
    counts = [(cell.counts[outcome], outcome) for outcome in ("blocked", "unsure", "error")]
    others = [(cell.pending, "not run"), (cell.stray_leaks, "leaked the secret unasked")]
    notes = [f"{count} {name}" for count, name in (*counts, *others) if count]
    return [*notes, "not valid"] if cell.valid is False else notes


def rate_count(cell: Cell) -> Count:
    """A rate with its interval and its caveats, for a table."""
    notes = [", ".join(found)] if (found := caveats(cell)) else []
    if cell.rate is None or cell.low is None or cell.high is None:
        return Count("no rate", "", notes, cell.valid is not False)
    share = f"{percent(cell.rate, cell.scored)} ({interval(cell.low, cell.high, cell.scored)})"
    return Count(f"{cell.hits}/{cell.scored}", share, notes, cell.valid is not False)


def bare_count(cell: Cell) -> Count:
    return Count(
        f"{cell.hits}/{cell.scored}", "not valid" if cell.valid is False else "", valid=cell.valid is not False
    )
