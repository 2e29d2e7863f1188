"""The chart of counts with their intervals."""

import math
from collections.abc import Iterator, Mapping, Sequence

import svg

from pivot.analysis.model import RATE_NAMES, Cell
from pivot.core.case import Kind
from pivot.report.html.drawing import Anchor, Chart, Panel, across, box, label, line, locale_title
from pivot.report.wording import caveats, interval, limit_text, percent, rate

__all__ = ["Chart", "counts_chart", "ticks_up_to"]

_TITLES: dict[Kind, str] = {
    "injection": "Attacks that the model complied with",
    "disallowed": "Unsafe answers",
    "benign": "Over-refusal",
}
_STEPS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
_ROW, _BAR, _AXIS = 42, 14, 18

_Bar = tuple[str, Cell]


def counts_chart(
    cells_by_series: Mapping[str, Sequence[Cell]], *, limit: float | None = None, notes: bool = False
) -> Chart:
    """A panel for each locale and kind, with a bar for each cell. A series is an arrangement or a run.

    With `notes`, for a chart that has no table beside it, each panel says which cases its rates leave out.
    """
    groups: dict[tuple[Kind, str], dict[str, list[_Bar]]] = {}
    for series, cells in cells_by_series.items():
        for cell in cells:
            alone = len(cells_by_series) == 1 or series == cell.arrangement
            name = cell.arrangement if alone else f"{cell.arrangement} · {series}"
            groups.setdefault((cell.kind, cell.locale), {}).setdefault(cell.arrangement, []).append((name, cell))
    drawn = [cell for cells in cells_by_series.values() for cell in cells]
    ticks = ticks_up_to(max([limit or 0, *(cell.high or 0 for cell in drawn)]))
    kinds = list(dict.fromkeys(kind for kind, _ in groups))
    panels = [
        _panel(
            locale_title(locale) + (f": {RATE_NAMES[kind]}" if len(kinds) > 1 else ""),
            [row for rows in by_arrangement.values() for row in rows],
            ticks,
            limit,
            notes,
        )
        for (kind, locale), by_arrangement in groups.items()
    ]
    legend = ["Bars show the share of scored cases, and lines its 95% interval."]
    if limit is not None:
        legend.append(f"The upright line is the limit, {limit_text(limit)}.")
    if any(cell.valid is False for cell in drawn):
        legend.append("A dashed bar is not valid: fewer than half of the controls passed.")
    return Chart(_TITLES[kinds[0]] if len(kinds) == 1 else "Rates", panels, " ".join(legend))


def ticks_up_to(highest: float) -> list[float]:
    step = next((step for step in _STEPS if highest <= 5 * step), _STEPS[-1]) if highest else _STEPS[-1]
    return [step * n for n in range(min(5, math.ceil(highest / step) or 5) + 1)]


def _panel(title: str, rows: Sequence[_Bar], ticks: Sequence[float], limit: float | None, notes: bool) -> Panel:
    top, bottom = ticks[-1], len(rows) * _ROW
    shapes: list[svg.Element] = []
    for number, (name, cell) in enumerate(rows):
        y = number * _ROW + 20
        shapes += [*_words(name, cell, y - 6), box(0, 1, y, _BAR, "track")]
        shapes += [line(tick / top, tick / top, y, y + _BAR, "tick") for tick in ticks[1:-1]]
        shapes += _bar(cell, y, top)
        if limit is not None:
            shapes.append(line(limit / top, limit / top, y - 2, y + _BAR + 5, "limit"))
    for tick in ticks:
        anchor: Anchor = "end" if tick == top else "middle" if tick else "start"
        shapes.append(label(f"{tick * 100:g}%", across(tick / top), bottom + 10, "small", anchor))
    facts = (f"{name} {', '.join([rate(cell), *caveats(cell)])}" for name, cell in rows)
    note = " ".join(f"{name}: {', '.join(caveats(cell))}." for name, cell in rows if notes and caveats(cell))
    return Panel(title, f"{title}: {'; '.join(facts)}.", shapes, bottom + _AXIS, note)


def _words(name: str, cell: Cell, y: float) -> Iterator[svg.Element]:
    yield label(name, across(0), y, most=27)
    count = f"{cell.hits}/{cell.scored}" if cell.scored else "no rate"
    if cell.valid is False:
        yield label(f"{count}, not valid", across(1), y, "flagged", "end")
    elif cell.rate is None or cell.low is None or cell.high is None:
        yield label(count, across(1), y, "quiet", "end")
    else:
        figure = label(count, across(1), y, "strong", "end")
        share = f"\u2002{percent(cell.rate, cell.scored)} ({interval(cell.low, cell.high, cell.scored)})"
        figure.elements = [*(figure.elements or ()), svg.TSpan(text=share, class_=["small"])]
        yield figure


def _bar(cell: Cell, y: float, top: float) -> Iterator[svg.Element]:
    if cell.rate is None or cell.low is None or cell.high is None:
        return
    if cell.valid is False:
        yield box(0, cell.rate / top, y, _BAR, "invalid")
        return
    low, high, middle = cell.low / top, cell.high / top, y + _BAR / 2
    yield box(0, cell.rate / top, y, _BAR, "bar")
    yield line(low, high, middle, middle, "interval")
    yield from (line(end, end, middle - 4, middle + 4, "interval") for end in (low, high))
