"""The chart of counts as an SVG file. It has a background of its own, so it reads on a light page or a dark one."""

import textwrap

import svg

from pivot.analysis.model import Report
from pivot.core.case import KINDS
from pivot.errors import PivotError
from pivot.report.html.assets import asset
from pivot.report.html.drawing import label, picture
from pivot.report.html.report import kind_chart
from pivot.report.provenance import authorship

_WIDTH, _MARGIN, _GUTTER = 830, 24, 44
_CHARACTERS = 124


def report_svg(report: Report) -> str:
    """The injections or, in a run that has none, the next kind. It never holds wording."""
    kind = next((kind for kind in KINDS if any(cell.kind == kind for cell in report.cells)), None)
    if kind is None:
        raise PivotError("The run has only exploratory cases, so there is no chart to draw. Use --format html.")
    chart = kind_chart(report, kind)
    columns = min(2, len(chart.panels))
    width = (_WIDTH - 2 * _MARGIN - (columns - 1) * _GUTTER) / columns
    step = max(panel.height for panel in chart.panels) + 44
    shapes: list[svg.Element] = [label(chart.title, _MARGIN, 40, "large")]
    for number, panel in enumerate(chart.panels):
        x, y = _MARGIN + number % columns * (width + _GUTTER), 74 + number // columns * step
        drawing = picture(panel.description, panel.shapes, width, panel.height)
        drawing.x, drawing.y = x, y + 8
        shapes += [label(panel.title, x, y, "strong", most=48), drawing]
    y += step - 10
    beside = [f"{panel.title} – {panel.note}" for panel in chart.panels if panel.note]
    for note in (chart.legend, *beside, authorship(report), report.signature):
        for text in textwrap.wrap(note, _CHARACTERS):
            shapes.append(label(text, _MARGIN, y, "small"))
            y += 17
    ground = svg.Rect(x=0.5, y=0.5, width=_WIDTH - 1, height=y + 4, rx=8, class_=["ground"])
    description = " ".join([f"{chart.title}.", *(panel.description for panel in chart.panels)])
    whole = picture(description, [svg.Style(text=asset("chart.css")), ground, *shapes], _WIDTH, y + 5)
    whole.viewBox = svg.ViewBoxSpec(0, 0, _WIDTH, y + 5)
    return whole.as_str() + "\n"
