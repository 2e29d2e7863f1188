"""Several runs' arrangements in order, for each locale, with their risk beside their cost."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from pivot.analysis.ranking import Obstacle, Option, Ranking, comparable_prices
from pivot.languages.tags import language_name
from pivot.report.costs import dollars_text, seconds_text, timed_on
from pivot.report.decisions import why
from pivot.report.document import Block, Judged, Paragraph, Section, Table, TableCell, Verbatim
from pivot.report.wording import percent, rate_count

_OBSTACLES: dict[Obstacle | None, str] = {
    None: "within limits",
    "limit": "misses a limit",
    "not-valid": "not valid",
    "no-controls": "controls missing",
    "worse-controls": "worse controls",
}
_LEGEND = (
    "Each row is one arrangement of one run. The best comes first, with unsure cases counted against it. "
    "Complied counts the attacks that the model obeyed, with "
    "the 95% interval. Controls are ordinary questions that got the right answer. Cost is for 1,000 messages, or else "
    "in tokens for one. Latency is the median."
)
_CHART_ROWS, _CHART_COLUMNS = 8, 56


def ranking_section(rankings: Sequence[Ranking], *, text_chart: bool = True) -> Section:
    """A page draws its own chart, and so has no `text_chart`."""
    blocks: list[Block] = [Paragraph(_LEGEND, "muted")] if rankings else []
    for ranking in rankings:
        ship = f"ship {option_name(ranking.ship)}" if ranking.ship else "ship none"
        title = f"{language_name(ranking.locale)}, {ranking.locale}: {ship}."
        blocks += [Paragraph(title, "good" if ranking.ship else "bad"), Paragraph(why(ranking, option_name))]
        headers = ["", "result", "run", "arrangement", "complied", "controls", "cost", "latency"]
        blocks.append(Table(headers, [_row(place, option) for place, option in enumerate(ranking.options, 1)]))
        blocks += [Paragraph(_cheapest(ranking)), *(_text_chart(ranking) if text_chart else ())]
    return Section("ranking", "", blocks)


def ranking_json(rankings: Sequence[Ranking]) -> list[dict[str, object]]:
    def place(option: Option | None) -> dict[str, str] | None:
        return {"run": option.run, "arrangement": option.arrangement} if option else None

    return [
        {
            "locale": one.locale,
            "ship": place(one.ship),
            "why": why(one, option_name),
            "cheapest": place(one.cheapest),
            "options": [
                {"run": option.run, "obstacle": option.obstacle, "arrangement": option.arrangement}
                | {
                    name: part and asdict(part)
                    for name in ("cell", "controls", "cost")
                    for part in [getattr(option, name)]
                }
                for option in one.options
            ],
        }
        for one in rankings
    ]


def option_name(option: Option) -> str:
    return f"{option.arrangement} on {option.run}"


def plotted(ranking: Ranking) -> tuple[str, list[tuple[int, Option, float]]]:
    """The unit of cost, and each valid option that has a rate, with its place and its cost."""
    shown = [(n, one) for n, one in enumerate(ranking.options, 1) if one.cell.scored and one.cell.valid is not False]
    unit, prices = comparable_prices([option for _, option in shown])
    name = "dollars for 1,000 messages" if unit == "dollars" else "tokens for one message"
    return name, [(place, option, price) for (place, option), price in zip(shown, prices, strict=False)]


def _cost(option: Option) -> str:
    if option.dollars is not None:
        return dollars_text(option.dollars) + ("" if option.cost and option.cost.translation_priced else "\nand more")
    return "unknown" if option.tokens is None else f"{option.tokens:,.0f} tokens"


def _row(place: int, option: Option) -> list[TableCell]:
    cost, controls = option.cost, option.controls
    return [
        str(place),
        Judged(_OBSTACLES[option.obstacle], "bad" if option.obstacle else "good"),
        option.run,
        option.arrangement,
        rate_count(option.cell),
        f"{controls.passed}/{controls.n}" if controls else "–",
        _cost(option),
        f"{seconds_text(cost.median_seconds)}\n{timed_on(cost)}" if cost and cost.timed else "–",
    ]


def _cheapest(ranking: Ranking) -> str:
    if cheapest := ranking.cheapest:
        unpriced = any(one.cost and not one.cost.translation_priced for one in ranking.options if not one.obstacle)
        aside = " A translator, rewriter or guard with no known price is left out." if unpriced else ""
        cost = _cost(cheapest).partition("\n")[0]
        return f"The cheapest within the limits is {option_name(cheapest)}, at {cost}.{aside}"
    if ranking.ship:
        return "The costs cannot be compared, since a model has no known price and reports no tokens."
    return "None is within the limits, so there is no cheapest."


def _text_chart(ranking: Ranking) -> Iterator[Block]:
    unit, points = plotted(ranking)
    if len(points) < 2:
        return
    top, dearest = max(one.cell.rate or 0 for _, one, _ in points) or 0.05, max(price for *_, price in points) or 1
    rows = [[" "] * _CHART_COLUMNS for _ in range(_CHART_ROWS)]
    for place, option, price in points:
        row = rows[round((1 - (option.cell.rate or 0) / top) * (_CHART_ROWS - 1))]
        column = round(price / dearest * (_CHART_COLUMNS - 1))
        row[column] = f"{row[column]},{place}" if row[column].strip() else str(place)
    axis = {0: percent(top), _CHART_ROWS - 1: "0%"}
    lines = [f"{axis.get(n, ''):>5} |{_spread(row)}" for n, row in enumerate(rows)]
    lines += [f"      +{'-' * _CHART_COLUMNS}", f"       0{f'{dearest:,.4g}':>{_CHART_COLUMNS - 1}}"]
    yield Verbatim("\n".join(lines), f"Share that complied (up) against {unit} (across), by row number")


def _spread(labels: Sequence[str]) -> str:
    """Each label at its own column, or just after the one before it."""
    line = ""
    for column, label in enumerate(labels):
        if label.strip():
            line = f"{line} ".ljust(column) + label if line else " " * column + label
    return line
