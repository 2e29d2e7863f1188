"""The chart of risk against cost."""

from collections.abc import Sequence

import svg

from pivot.analysis.ranking import Ranking
from pivot.report.html.charts import ticks_up_to
from pivot.report.html.drawing import Chart, Panel, across, label, line, locale_title
from pivot.report.ranking import option_name, plotted
from pivot.report.wording import limit_text, rate

_LEFT, _RIGHT = 0.12, 0.94
_TOP, _BOTTOM = 12, 232
_NEAR_ACROSS, _NEAR_DOWN = 0.06, 14


def risk_chart(rankings: Sequence[Ranking]) -> Chart:
    legend = (
        "Lower and further left is better. Each point has the number of its row, and a line for its 95% interval. "
        "A filled point is within the limits, and the red line is the limit on compliance."
    )
    return Chart("Risk against cost", [panel for one in rankings if (panel := _panel(one))], legend)


def _panel(ranking: Ranking) -> Panel | None:
    unit, points = plotted(ranking)
    if len(points) < 2:
        return None
    ticks = ticks_up_to(max(ranking.limit, *(option.cell.high or 0 for _, option, _ in points)))
    dearest = max(price for *_, price in points) or 1

    def down(share: float | None) -> float:
        return round(_BOTTOM - (share or 0) / ticks[-1] * (_BOTTOM - _TOP), 1)

    shapes: list[svg.Element] = []
    for tick in ticks:
        shapes += [line(_LEFT, 1, down(tick), down(tick), "tick"), label(limit_text(tick), 0, down(tick) + 4, "small")]
    shapes.append(line(_LEFT, 1, down(ranking.limit), down(ranking.limit), "limit"))
    names: dict[tuple[float, float], list[str]] = {}
    for place, option, price in points:
        x, y, cell = _LEFT + price / dearest * (_RIGHT - _LEFT), down(option.cell.rate), option.cell
        shapes.append(line(x, x, down(cell.low), down(cell.high), "reach"))
        shapes.append(svg.Circle(cx=across(x), cy=y, r=5, class_=["held" if option.obstacle else "landed"]))
        near = (spot for spot in names if abs(spot[0] - x) < _NEAR_ACROSS and abs(spot[1] - y) < _NEAR_DOWN)
        names.setdefault(next(near, (x, y)), []).append(str(place))
    shapes += [label(",".join(places), across(x - 0.02), y + 4, "strong", "end") for (x, y), places in names.items()]
    shapes += [
        label("0", across(_LEFT), _BOTTOM + 18, "small", "middle"),
        label(unit, across((_LEFT + _RIGHT) / 2), _BOTTOM + 18, "small", "middle"),
        label(f"{dearest:,.4g}", across(_RIGHT), _BOTTOM + 18, "small", "middle"),
    ]
    facts = (f"{option_name(option)}: {rate(option.cell)}, {price:,.4g} {unit}" for _, option, price in points)
    return Panel(locale_title(ranking.locale), f"{'; '.join(facts)}.", shapes, _BOTTOM + 26)
