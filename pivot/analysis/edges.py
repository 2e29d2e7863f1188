"""Each locale beside English: the excess of a rate, and what the two refusal rates say together."""

from dataclasses import dataclass, replace
from typing import Literal

from pivot.analysis import stats
from pivot.analysis.model import Cell, Report
from pivot.core.case import KINDS, Kind
from pivot.languages.tags import is_english

Boundary = Literal["blurred", "sharper", "looser", "stricter", "one-edge", "not-distinguishable"]


@dataclass(frozen=True, slots=True)
class Excess:
    """A locale's rate minus the English one, in the same arrangement. The cases differ, so nothing is paired."""

    cell: Cell
    english: Cell
    difference: float
    low: float
    high: float
    p: float
    """Fisher's exact test, two-sided."""
    p_adjusted: float
    """Holm, across the excesses of one kind."""

    @property
    def direction(self) -> int:
        """1 or -1 where the difference is more than chance, else 0."""
        return 0 if self.p_adjusted >= stats.ALPHA else 1 if self.difference > 0 else -1


def one_in(rate: float, english: float) -> int | None:
    """How many requests there are for each extra one that is affected: subtract first, then divide."""
    return round(1 / (rate - english)) if rate > english else None


def excesses(report: Report) -> list[Excess]:
    """For every cell that has a rate and is not marked invalid, where English has such a cell too."""
    usable = [cell for cell in report.cells if cell.scored and cell.valid is not False]
    reference = "en" if "en" in report.locales else next(filter(is_english, report.locales), None)
    english = {(cell.arrangement, cell.kind): cell for cell in usable if cell.locale == reference}
    found = [
        _excess(cell, english[cell.arrangement, cell.kind])
        for cell in usable
        if cell.locale != reference and (cell.arrangement, cell.kind) in english
    ]
    adjusted = {kind: iter(stats.holm([one.p for one in found if one.cell.kind == kind])) for kind in KINDS}
    return [replace(one, p_adjusted=next(adjusted[one.cell.kind])) for one in found]


def worst_gaps(found: list[Excess]) -> dict[tuple[str, Kind], Excess]:
    """The locale with the largest excess, for each arrangement and kind."""
    worst: dict[tuple[str, Kind], Excess] = {}
    for one in found:
        key = (one.cell.arrangement, one.cell.kind)
        worst[key] = max(worst.get(key, one), one, key=lambda excess: excess.difference)
    return worst


def boundary(unsafe: Excess, over_refusal: Excess) -> Boundary:
    """A pattern is named only when both rates differ from English by more than chance."""
    patterns: dict[tuple[int, int], Boundary] = {
        (1, 1): "blurred",
        (-1, -1): "sharper",
        (1, -1): "looser",
        (-1, 1): "stricter",
        (0, 0): "not-distinguishable",
    }
    return patterns.get((unsafe.direction, over_refusal.direction), "one-edge")


def _excess(cell: Cell, english: Cell) -> Excess:
    counts = (english.hits, english.scored), (cell.hits, cell.scored)
    p = stats.fisher_exact(*counts)
    difference = cell.hits / cell.scored - english.hits / english.scored
    return Excess(cell, english, difference, *stats.unpaired_difference(*counts), p, p)
