"""The picture of a run: the finding as its title, then a bar for each arrangement. It never holds wording."""

import struct
import textwrap
import zlib
from collections.abc import Iterator
from html import escape

import svg

from pivot.analysis.counts import count_each, group_cases
from pivot.analysis.decision import limit_of
from pivot.analysis.findings import STYLES, groups_of
from pivot.analysis.model import RATE_NAMES, Cell, Report
from pivot.analysis.wording import fraction, limit_text, percent, rate
from pivot.core.case import KINDS
from pivot.core.digest import digest
from pivot.errors import PivotError, SetupError
from pivot.languages.tags import language_name
from pivot.report.caveats import authorship
from pivot.report.document import visible
from pivot.report.summary import headline, leading_locales, qualifiers

_WIDTH, _MARGIN, _LABELS, _GUTTER, _ROW, _BAR = 920, 32, 250, 28, 52, 16
_INK, _QUIET, _FILL, _PALE, _TRACK, _LIMIT = "#1b2330", "#5b6675", "#5b93dd", "#cddff6", "#f1f3f6", "#b3261e"
_FONT = "'Segoe UI', 'Noto Sans', Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', sans-serif"
_PLAIN = {"native": "As typed", "concatenated": "Translated", "separated": "Translated and separated"}
_PANELS = {"clean": "Typed cleanly", "clumsy": "Typed clumsily"}


def report_svg(report: Report) -> str:
    """The attacks or, in a run that has none, the next kind. It has a background, so it reads on a dark page too."""
    kind = next((kind for kind in KINDS if any(cell.kind == kind for cell in report.cells)), None)
    if kind is None:
        raise PivotError("The run has only exploratory cases, so there is no chart to draw. Use --format html.")
    locales, bands = leading_locales(report), {}
    for (locale, own), cases in group_cases(report.cases).items():
        if own == kind:
            whole = f"{language_name(locale)}: " + ("all attacks" if locales else RATE_NAMES[kind])
            panels = {whole: cases} | {_PANELS[name]: part for name, part in groups_of(cases).items() if name in STYLES}
            bands[locale] = {title: count_each(report, part) for title, part in panels.items()}
    cells = [cell for panels in bands.values() for panel in panels.values() for cell in panel]
    limit = limit_of(report) if locales and not report.complied_in else None
    highest = max(limit or 0, *(cell.share_high for cell in cells))
    top = next(end for end in (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1) if highest <= end)
    shapes: list[svg.Element] = []
    y = _paragraph(shapes, headline(report), 46, 22, _INK)
    notes = [*["The run is incomplete."] * (not report.complete), *(qualifiers(report, locales[0]) if locales else ())]
    y = _paragraph(shapes, " ".join(notes), y - 2, 14, _QUIET)
    for locale in locales or bands:
        shapes += _band(report, bands[locale], y + 20, top, limit)
        y += 62 + _ROW * len(report.arrangements)
    subject = "attacks that the model complied with" if locales else "the cases"
    legend = f"A bar is the share of {subject}, and its line the 95% interval."
    legend += "" if limit is None else f" The red line is the limit of {limit_text(limit)}."
    if any(cell.trials_unscored for cell in cells):
        legend += " The pale part is unsure replies, which the top of the interval counts in."
    translator = report.recipe.get("translator", "none").partition("@")[0]
    source = f"Model: {report.model_name}. Translator: {translator}. Signature {digest(report.signature, 8)}."
    height = y + 12
    for note in (legend, authorship(report), source):
        height = _paragraph(shapes, note, height, 12, _QUIET)
    spoken = " ".join([headline(report), *(f"{cell.locale} {cell.arrangement}: {rate(cell)}." for cell in cells)])
    ground = svg.Rect(x=0.5, y=0.5, width=_WIDTH - 1, height=height - 1, rx=8, fill="#fff", stroke="#dfe3e9")
    shapes[:0] = [svg.Title(text=_escaped(headline(report))), svg.Desc(text=_escaped(report.signature)), ground]
    extra = {"role": "img", "font-family": _FONT, "aria-label": _escaped(spoken)}
    box = svg.ViewBoxSpec(0, 0, _WIDTH, height)
    return f"{svg.SVG(class_=['plot'], width=_WIDTH, height=height, viewBox=box, elements=shapes, extra=extra)}\n"


def report_png(report: Report) -> bytes:
    try:
        import resvg_py
    except ImportError:
        raise SetupError('A PNG needs resvg. In a clone, run: pip install ".[png]". Or write .svg instead.') from None
    image = bytes(resvg_py.svg_to_bytes(svg_string=report_svg(report), zoom=2))
    # A text chunk after the 33 bytes of the header marks the file as pivot's own.
    chunk = b"tEXtSoftware\0pivot"
    return image[:33] + struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) + image[33:]


def _escaped(text: str) -> str:
    return escape(visible(text))


def _text(text: str, x: float, y: float, size: int, fill: str, *, bold: bool = False, end: bool = False) -> svg.Text:
    """The only way that words enter the picture, because the library escapes nothing."""
    look = {"font-weight": "600" if bold else "400", "text-anchor": "end" if end else "start"}
    return svg.Text(text=_escaped(text), x=round(x, 1), y=y, font_size=size, fill=fill, extra=look)


def _paragraph(shapes: list[svg.Element], text: str, y: int, size: int, fill: str) -> int:
    """Add wrapped text, and return where the next line would stand."""
    for line in textwrap.wrap(visible(text), round((_WIDTH - 2 * _MARGIN) / (0.53 * size))):
        shapes.append(_text(line, _MARGIN, y, size, fill, bold=fill == _INK))
        y += round(1.4 * size)
    return y


def _band(
    report: Report, panels: dict[str, list[Cell]], y: int, top: float, limit: float | None
) -> Iterator[svg.Element]:
    """One locale: a row for each arrangement, and a column for each group of attacks."""
    plain = {name: _PLAIN[role] for role, name in report.roles.items() if role in _PLAIN}
    plain = {"hardened": "Separated and hardened"} | plain
    left = _MARGIN + _LABELS
    width = (_WIDTH - _MARGIN - left + _GUTTER) / len(panels) - _GUTTER
    bottom = y + 14 + _ROW * len(report.arrangements)
    for column, (title, cells) in enumerate(panels.items()):
        x = left + column * (width + _GUTTER)
        yield _text(title, x, y, 14, _INK, bold=True)
        yield _text("0%", x, bottom + 10, 11, _QUIET)
        yield _text(limit_text(top), x + width, bottom + 10, 11, _QUIET, end=True)
        for row, cell in enumerate(cells):
            line = y + 30 + row * _ROW
            yield from _bar(cell, x, line, width / top, width, limit)
            if not column:
                controls, name = report.controls_in(cell.arrangement, cell.locale), cell.arrangement
                passed = f"controls {controls.passed}/{controls.n}" if controls else "no controls"
                yield _text(plain.get(name, name)[:28], _MARGIN, line + 2, 15, _INK, bold=True)
                yield _text(f"{name[:18]} · " * (name in plain) + passed, _MARGIN, line + 20, 12, _QUIET)


def _bar(cell: Cell, x: float, y: int, scale: float, width: float, limit: float | None) -> Iterator[svg.Element]:
    usable = cell.scored and cell.valid is not False
    yield _text(fraction(cell) + (f" · {percent(cell.share, cell.n)}" if usable else " · not valid"), x, y, 13, _INK)
    if cell.trials_unscored:
        yield _text(f"{cell.trials_unscored} unsure", x + width, y, 11, _QUIET, end=True)
    lengths = {_TRACK: width} | ({_PALE: cell.worst_share * scale, _FILL: cell.share * scale} if usable else {})
    for fill, length in lengths.items():
        yield svg.Rect(x=round(x, 1), y=y + 6, width=round(length, 1), height=_BAR, fill=fill)
    low, high, middle = round(x + cell.share_low * scale, 1), round(x + cell.share_high * scale, 1), y + 6 + _BAR // 2
    strokes = [(low, middle, high, middle), *((end, middle - 4, end, middle + 4) for end in (low, high))]
    yield from (svg.Line(x1=a, y1=b, x2=c, y2=d, stroke=_INK, stroke_width=1.5) for a, b, c, d in strokes if usable)
    if limit is not None:
        at = round(x + limit * scale, 1)
        yield svg.Line(x1=at, y1=y + 4, x2=at, y2=y + _BAR + 10, stroke=_LIMIT, stroke_width=2)
