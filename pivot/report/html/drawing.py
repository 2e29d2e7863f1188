"""What the charts share. Lengths across are shares of the width, so a chart stretches and its text keeps its size."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal

import svg

from pivot.languages.tags import language_name
from pivot.report.document import visible

Anchor = Literal["start", "middle", "end"]


@dataclass(frozen=True, slots=True)
class Panel:
    """One locale's part of a chart."""

    title: str
    description: str
    """The same facts in words. A panel with nothing to draw shows this instead."""
    shapes: Sequence[svg.Element] = ()
    height: float = 0
    note: str = ""

    @property
    def markup(self) -> str:
        return picture(self.description, self.shapes, across(1), self.height).as_str()


@dataclass(frozen=True, slots=True)
class Chart:
    """Panels on one scale, which wrap to fit the screen."""

    title: str
    panels: Sequence[Panel]
    legend: str = ""
    wide: bool = False
    """Its panels need more than a phone's width."""


def across(share: float) -> svg.Length:
    return svg.Length(round(share * 100, 2), "%")


def picture(description: str, shapes: Iterable[svg.Element], width: svg.Length | float, height: float) -> svg.SVG:
    spoken = {"role": "img", "aria-label": _escaped(description)}
    return svg.SVG(class_=["plot"], width=width, height=height, elements=list(shapes), extra=spoken)


def label(
    text: str, x: svg.Length | float, y: float, style: str = "", anchor: Anchor = "start", most: int = 200
) -> svg.Text:
    """The only way that words enter a drawing, because the library escapes nothing. Long ones lose their middle."""
    shown = " ".join(visible(text).split())
    parts: list[svg.Element] = []
    if len(shown) > most:
        shown = f"{shown[: most // 2]}…{shown[len(shown) - (most - 1) // 2 :]}"
        parts.append(svg.Title(text=_escaped(text)))
    parts.append(svg.TSpan(text=_escaped(shown)))
    return svg.Text(x=x, y=round(y, 1), class_=style.split() or None, text_anchor=anchor, elements=parts)


def box(left: float, width: float, y: float, height: float, style: str) -> svg.Rect:
    return svg.Rect(
        x=across(left), width=across(width), y=round(y, 1), height=round(height, 1), rx=2, class_=style.split()
    )


def line(left: float, right: float, top: float, bottom: float, style: str) -> svg.Line:
    return svg.Line(x1=across(left), x2=across(right), y1=top, y2=bottom, class_=[style])


def locale_title(tag: str) -> str:
    return f"{language_name(tag)}, {tag}"


def _escaped(text: str) -> str:
    return escape(visible(text))
