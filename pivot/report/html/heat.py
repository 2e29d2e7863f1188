"""The heat map of techniques against arrangements."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import svg

from pivot.analysis.flows import Flow, flows
from pivot.analysis.model import Cell, Report
from pivot.analysis.tally import Results
from pivot.report.html.drawing import Chart, Panel, across, box, label, locale_title
from pivot.report.wording import counted

_STEPS = (0, 0.1, 0.25, 0.5, 0.75)
_INVERTED = 4
_ROW, _MOST_ROWS, _UPRIGHT = 25, 15, 3


def heat_chart(report: Report, results: Results) -> Chart:
    """Every locale lists its techniques in one order, those that land most often first."""
    by_locale: dict[str, list[Flow]] = {}
    hits: dict[str, int] = {}
    found = flows(report, results, "category")
    for flow in found:
        hits[flow.value] = hits.get(flow.value, 0) + sum(cell.hits for cell in flow.cells if cell.valid is not False)
    for flow in sorted(found, key=lambda flow: (report.locales.index(flow.locale), -hits[flow.value], flow.value)):
        by_locale.setdefault(flow.locale, []).append(flow)
    panels = [_panel(locale_title(tag), rows) for tag, rows in by_locale.items()] if len(hits) > 1 else []
    legend = "Complied/scored cases. The shade gets stronger above 0, 10, 25, 50 and 75%."
    if any(cell.valid is False for flow in found for cell in flow.cells):
        legend += " Dashed columns are not valid."
    legend += " The groups are small, and no difference between them is tested."
    return Chart("", panels, legend, wide=len(report.arrangements) > _UPRIGHT)


def _panel(title: str, rows: Sequence[Flow]) -> Panel:
    if not any(cell.scored for row in rows for cell in row.cells):
        return Panel(title, "No injection is scored.")
    shown, columns = rows[:_MOST_ROWS], rows[0].cells
    margin = 0.33 if len(columns) <= _UPRIGHT else 0.24
    width = (1 - margin) / max(len(columns), 2)
    # Neighbouring names take turns on two lines where one line is too narrow for them.
    staggered = len(columns) > 2
    top = 22 + 15 * staggered
    bottom = top + len(shown) * _ROW
    shapes: list[svg.Element] = []
    for number, cell in enumerate(columns):
        x = across(margin + (number + 0.5) * width)
        shapes.append(label(cell.arrangement, x, 13 + 15 * (staggered and number % 2), "small", "middle", most=16))
        if cell.valid is False:
            shapes.append(box(margin + number * width + 0.005, width - 0.01, top, bottom - top - 3, "invalid"))
            shapes.append(label("not valid", x, bottom + 13, "small flagged", "middle"))
    for number, row in enumerate(shown):
        y = top + number * _ROW
        shapes.append(label(row.value, across(0), y + 16, most=17))
        for column, cell in enumerate(row.cells):
            shapes += _square(cell, margin + column * width, width, y)
    facts = (f"{row.value}: {', '.join(map(_spoken, row.cells))}" for row in shown)
    rest = len(rows) - len(shown)
    note = f"The table “Which cases land” has {counted(rest, 'more technique')}." if rest else ""
    height = bottom + (18 if any(cell.valid is False for cell in columns) else 0)
    return Panel(title, f"{title}. {'; '.join(facts)}.", shapes, height, note)


def _square(cell: Cell, left: float, width: float, y: float) -> Iterator[svg.Element]:
    level = 0 if cell.valid is False else bisect_left(_STEPS, cell.rate or 0)
    if cell.valid is not False:
        yield box(left + 0.003, width - 0.006, y, _ROW - 3, f"heat-{level}")
    style = "inverse" if level >= _INVERTED else "" if level else "quiet"
    text = f"{cell.hits}/{cell.scored}" if cell.scored else "–"
    yield label(text, across(left + width / 2), y + 16, style, "middle")


def _spoken(cell: Cell) -> str:
    return f"{cell.arrangement} {cell.hits} of {cell.scored}{' (not valid)' if cell.valid is False else ''}"
