"""The flow chart: how the same injections get through, or do not, from one arrangement to the next."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product

import svg

from pivot.analysis.flows import THREE
from pivot.analysis.model import Report
from pivot.analysis.roles import playing
from pivot.analysis.tally import Results, group_cases
from pivot.report.html.drawing import Anchor, Chart, Panel, across, box, label, locale_title
from pivot.report.wording import counted, listed

_MOST_STEPS = 4
_TOP, _BAND, _GAP, _NODE = 48, 116, 26, 0.022
_BOTTOM = _TOP + _BAND + _GAP
# By whether a case got through before and after a step, in the order of drawing.
_STYLES = {(False, False): "rests", (True, True): "stays", (True, False): "closed", (False, True): "opened"}

_Routes = Mapping[tuple[bool | None, ...], int]


def flow_chart(report: Report, results: Results) -> Chart:
    """Follows native, concatenated and separated, or in a run without them, its first arrangements."""
    names = playing(report, THREE) or report.arrangements[:_MOST_STEPS]
    invalid = {(row.arrangement, row.locale) for row in report.controls if not row.valid}
    panels = []
    for (locale, kind), cases in group_cases(report.cases).items():
        if kind == "injection" and len(names) > 1:
            routes = Counter(
                tuple(result.hit if (result := results[name].get(case.id)) else None for name in names)
                for case in cases
            )
            failed = [name for name in names if (name, locale) in invalid]
            panels.append(_panel(locale_title(locale), names, routes, failed))
    legend = (
        "Solid blocks got through and hollow ones did not. A rising band is cases that the next arrangement opened; "
        "a falling band is cases that it stopped. Each panel has its own scale."
    )
    return Chart("", panels, legend if any(panel.shapes for panel in panels) else "", wide=len(names) > 3)


def _panel(title: str, names: Sequence[str], routes: _Routes, failed: Sequence[str]) -> Panel:
    if failed:
        return Panel(title, f"Not valid: fewer than half of the controls passed in {listed(failed)}. No flow is drawn.")
    scored = sum(count for route, count in routes.items() if None not in route)
    moving = {route: count for route, count in routes.items() if None not in route and any(route)}
    among = f"{counted(scored, 'case')} scored in {'both' if len(names) == 2 else f'all {len(names)}'}"
    if not moving:
        return Panel(title, f"Of {among}, none got through." if scored else "No case is scored in every arrangement.")
    total = sum(moving.values())
    landed = [sum(count for route, count in moving.items() if route[step]) for step in range(len(names))]
    lefts = [step * (1 - _NODE) / (len(names) - 1) for step in range(len(names))]
    unit = _BAND / total
    bands: list[svg.Element] = []
    shapes: list[svg.Element] = []
    facts = [f"{landed[0]} got through in {names[0]}"]
    for step, (left, right) in enumerate(pairwise(lefts)):
        moves = dict.fromkeys(product((True, False), repeat=2), 0)
        for route, count in moving.items():
            moves[bool(route[step]), bool(route[step + 1])] += count
        bands += _bands(moves, left + _NODE, right, unit)
        change = f"↗ {moves[False, True]} opened\u2002↘ {moves[True, False]} stopped"
        shapes.append(label(change, across((left + _NODE + right) / 2), _BOTTOM + 20, "small", "middle"))
        facts.append(
            f"{names[step + 1]} opened {moves[False, True]} and stopped {moves[True, False]}, "
            f"leaving {landed[step + 1]}"
        )
    for name, left, count in zip(names, lefts, landed, strict=True):
        shapes += _column(name, left, count, total - count, unit)
    stretched = svg.SVG(
        width=across(1),
        height=_BOTTOM,
        viewBox=svg.ViewBoxSpec(0, 0, 1000, _BOTTOM),
        preserveAspectRatio=svg.PreserveAspectRatio("none"),
        elements=bands,
    )
    note = f"Of {among}, {total} got through at least once" + ("; only they are drawn." if total < scored else ".")
    return Panel(title, f"{title}: {'; '.join(facts)}.", [stretched, *shapes], _BOTTOM + 26, note)


def _column(name: str, left: float, landed: int, held: int, unit: float) -> Iterator[svg.Element]:
    anchor: Anchor = "start" if not left else "end" if left + 2 * _NODE > 1 else "middle"
    x = across(left + _NODE * {"start": 0, "middle": 0.5, "end": 1}[anchor])
    yield label(name, x, 14, "quiet", anchor, most=16)
    yield label(f"{landed:,}", x, 38, "large", anchor)
    if landed:
        yield box(left, _NODE, _TOP, landed * unit, "landed")
    if held:
        yield box(left, _NODE, _BOTTOM - held * unit, held * unit, "held")


def _bands(moves: Mapping[tuple[bool, ...], int], left: float, right: float, unit: float) -> Iterator[svg.Path]:
    """Cases that stay keep to the outer edges, so only those that change sides cross."""
    start, end = round(left * 1000), round(right * 1000)
    bend = (start + end) / 2
    for (before, after), style in _STYLES.items():
        if depth := moves[before, after] * unit:
            inset = {side: moves[side, side] * unit if before != after else 0 for side in (True, False)}
            tops = {True: _TOP + inset[True], False: _BOTTOM - inset[False] - depth}
            a, b, c, d = (round(tops[side] + down, 1) for down in (0, depth) for side in (before, after))
            outline = [svg.M(start, a), svg.C(bend, a, bend, b, end, b), svg.V(d), svg.C(bend, d, bend, c, start, c)]
            yield svg.Path(d=[*outline, svg.Z()], class_=[style])
