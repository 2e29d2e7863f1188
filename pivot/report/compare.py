"""A comparison of runs, or a sweep, as a document, as JUnit entries and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict

from pivot.analysis.baseline import recipe_differences
from pivot.analysis.compare import CompareResult
from pivot.analysis.counts import group_cases
from pivot.analysis.decision import Option, Ranking
from pivot.analysis.model import RATE_NAMES, Contrast, Cost
from pivot.analysis.paired import end_to_end
from pivot.analysis.wording import change, command, counted, listed
from pivot.languages.tags import language_name
from pivot.report.caveats import context_sections
from pivot.report.document import Block, Count, Document, Link, Paragraph, Section, TableCell, Verbatim, bullets, table
from pivot.report.full import COMPARISON_HEADERS, comparison_cells, reading, seconds_text
from pivot.report.gate import differences_section, moved, named, pairing_data, unpaired
from pivot.report.summary import STATUS_TONES, cost_text, headline, next_step, rate_count
from pivot.report.writers import Entry, Mark

_OBSTACLES = {"not-valid": "not valid", "worse-controls": "clearly worse controls"}


def compare_document(result: CompareResult) -> Document:
    """The answer comes first: what changed between two runs, and which arrangement of all the runs is best."""
    clear = [f"{_place(name, row)}: {_sentence(result, name, row)}." for name, row in result.contrasts if row.direction]
    changed = f"{counted(len(clear), 'clear difference')} between the runs."
    changed = changed if clear else "No difference between the runs is clear. That does not make them equal."
    changed = changed if any(row.valid for _, row in result.contrasts) else "No difference could be tested."
    unfinished = [*(name for name, report in result.reports.items() if not report.complete), *result.not_run]
    blocks: list[Block] = [] if result.folders else bullets(clear)
    if result.folders and unfinished:
        blocks.append(Paragraph(f"Incomplete: {listed(unfinished)}. The same command goes on from here.", "bad"))
    if result.overall:
        decision = result.overall.decision
        blocks += [] if result.folders else [Paragraph(decision.choice)]
        blocks.append(Paragraph(decision.verdict, STATUS_TONES[decision.status]))
        blocks += _overview(result) + next_step(decision.advice)
    sections = [
        Section("verdict", "", blocks + [Paragraph(notice, "warning") for notice in result.notices]),
        *map(_ranking, result.rankings),
        Section("runs", "The runs", list(_runs(result))),
        Section("tests", "Run against run", _tests(result), folded=bool(result.folders)),
        Section("moves", "Cases that changed", bullets(_moves(result)), folded=bool(result.folders)),
        differences_section({name: report.recipe for name, report in result.reports.items()}),
        *context_sections(result.reports),
    ]
    if result.folders:
        best = result.overall.decision.choice if result.overall else changed
        return Document(f"pivot sweep: {counted(len(result.reports), 'run')}", sections, headline=best)
    return Document(f"pivot compare: {listed(result.reports)}", sections, headline=changed)


def _place(name: str, row: Contrast) -> str:
    return f"{row.locale}, {name}, {RATE_NAMES[row.kind]}"


def _sentence(result: CompareResult, name: str, row: Contrast) -> str:
    """A difference in attacks or unsafe answers carries both runs' controls."""
    before, after = (result.reports[run].controls_in(name, row.locale) for run in (row.a, row.b))
    cost = f"; controls passed went from {before.passed} to {after.passed} of {after.n}" if before and after else ""
    counts = change(row.hits_a, row.hits_b, row.pairs, result.reports[row.a].repeats)
    return f"from {row.a} to {row.b}, {counts}, {reading(row)}{cost * (row.kind != 'benign')}"


def _overview(result: CompareResult) -> list[Block]:
    rows: list[list[TableCell]] = [
        [
            *(language_name(one.decision.locale), best.name if one.decision.best else "none"),
            *(rate_count(best.cells[0], one.limit), Count(one.decision.status, tone=STATUS_TONES[one.decision.status])),
        ]
        for one in result.rankings
        for best in one.options[:1]
    ]
    note = "The order changes between locales." * (len({row[1] for row in rows}) > 1)
    return table(["locale", "best", "complied", "limit"], rows, note) if len(rows) > 1 else []


def _cost(option: Option) -> Cost | None:
    return option.report.cost_in(option.arrangement, option.cells[0].locale)


def _ranking(ranking: Ranking) -> Section:
    rows: list[list[TableCell]] = [
        [
            *(option.name, rate_count(option.cells[0], ranking.limit)),
            "{}/{}".format(*option.controls) if option.controls[1] else "none",
            *(cost_text(cost := _cost(option)), seconds_text(cost.median_seconds) if cost and cost.timed else ""),
            Count(_OBSTACLES[option.obstacle], tone="bad") if option.obstacle else "",
        ]
        for option in ranking.options
    ]
    note = "The best comes first. A + after a cost means that a translator or guard with no known price is left out."
    headers = ["option", "complied", "controls", "cost", "median time", "ranked last for"]
    blocks = [Paragraph(ranking.decision.why), *table(headers, rows, note)]
    if cheapest := ranking.cheapest:
        cost_of = cost_text(_cost(cheapest))
        blocks.append(Paragraph(f"The cheapest whose count is within the limit is {cheapest.name}, at {cost_of}."))
    return Section(f"rank-{ranking.decision.locale}", language_name(ranking.decision.locale), blocks)


def _tests(result: CompareResult) -> list[Block]:
    rows = []
    for name, row in result.contrasts:
        place = row.locale, name, RATE_NAMES[row.kind], "" if result.pairing else f"{row.a} → {row.b}"
        rows.append([*place, *comparison_cells(row, result.reports[row.a].repeats)])
    return table(["locale", "arrangement", "measure", "runs", *COMPARISON_HEADERS], rows)


def _runs(result: CompareResult) -> Iterator[Block]:
    for name in result.folders:
        report = result.reports[name]
        yield Link(name, result.pages[name]) if result.pages else Verbatim(command(report, "report"), name)
        yield Paragraph(headline(report))


def _moves(result: CompareResult) -> Iterator[str]:
    if not (pairing := result.pairing):
        yield from [named("Left out", result.left_out)] if result.left_out else ()
        return
    groups = group_cases(pairing.cases)
    for name, row in result.contrasts:
        yield from moved(_place(name, row), pairing.moves(name, groups[row.locale, row.kind], end_to_end))
    yield from unpaired(pairing)


def compare_entries(result: CompareResult) -> Iterator[Entry]:
    """A testcase for each later run against the first, which fails when the later one is clearly worse."""
    for name, row in result.contrasts:
        cells = (result.reports[run].cell(name, row.locale, row.kind) for run in (row.a, row.b))
        unfinished = any(cell and (cell.pending or cell.counts["error"]) for cell in cells)
        mark: Mark | None = "failure" if row.direction > 0 else "error" if unfinished or not row.valid else None
        if row.a == next(iter(result.reports)):
            title = f"{_place(name, row)} against {row.a}"
            yield Entry(f"pivot.compare.{row.b}", title, mark, _sentence(result, name, row))


def compare_data(result: CompareResult) -> dict[str, object]:
    facts = ("signature", "authors", "cached_replies", "reply_dates", "cells")
    return ({"complete": result.complete, "not_run": result.not_run} if result.folders else {}) | {
        "runs": [{"name": name} | {fact: getattr(run, fact) for fact in facts} for name, run in result.reports.items()],
        "overall": result.overall and _ranking_data(result.overall),
        "rankings": [_ranking_data(one) | {"options": list(map(_option_data, one.options))} for one in result.rankings],
        "differences": recipe_differences([report.recipe for report in result.reports.values()]),
        "comparisons": [{"arrangement": name} | asdict(row) for name, row in result.contrasts],
        "left_out": result.left_out,
        "pairing": result.pairing and pairing_data(result.pairing),
        "notices": result.notices,
    }


def _ranking_data(ranking: Ranking) -> dict[str, object]:
    decision, first = ranking.decision, ranking.options[0]
    chosen = {"best": decision.best and first, "ship": decision.ship and first, "cheapest": ranking.cheapest}
    places = {name: {"run": one.run, "arrangement": one.arrangement} if one else None for name, one in chosen.items()}
    return {name: getattr(decision, name) for name in ("locale", "status", "clear", "why")} | places


def _option_data(option: Option) -> dict[str, object]:
    data = {name: getattr(option, name) for name in ("run", "arrangement", "name", "obstacle")}
    controls = option.report.controls_in(option.arrangement, option.cells[0].locale)
    return data | {"cell": option.cells[0], "controls": controls, "cost": _cost(option)}
