"""A comparison of runs as a document, as a page, as JUnit and as JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace

from pivot.analysis.baseline import recipe_differences
from pivot.analysis.compare import CompareResult, Reversal, RunPair
from pivot.analysis.model import FORMAT, RATE_NAMES, Comparison
from pivot.core.case import KINDS
from pivot.report.changes import differences_section, moves_section, named, pairing_json
from pivot.report.document import Block, Bullets, Document, Paragraph, Section, Table, TableCell
from pivot.report.junit import Entry, Mark, run_properties, to_junit
from pivot.report.notes import NOT_VALID
from pivot.report.provenance import caveats_section, signatures_section, threat_section
from pivot.report.ranking import ranking_json, ranking_section
from pivot.report.wording import listed, p_value, points, rate_count

_LONGEST_IN_CHART = 12


def compare_document(result: CompareResult, *, text_chart: bool = True) -> Document:
    sections = [ranking_section(result.rankings, text_chart=text_chart), _finding(result)]
    sections += [differences_section(result.reports, result.names), *_rates(result), _controls(result)]
    sections.append(Section("order", "Where the order changes", _order(result)))
    if result.pairing:
        sections += [_categories(result), moves_section(result.pairing, result.arrangements)]
    elif result.left_out:
        sections.append(Section("moves", "Cases that are not paired", [Paragraph(named("Left out", result.left_out))]))
    reports = dict(zip(result.names, result.reports, strict=True))
    sections += [threat_section(result.reports), caveats_section(reports), signatures_section(reports)]
    return Document(f"pivot compare: {listed(result.names)}", sections)


def compare_html(result: CompareResult) -> str:
    """The document with a chart of each kind's rates."""
    from pivot.report.html.charts import Chart, counts_chart
    from pivot.report.html.page import to_html
    from pivot.report.html.scatter import risk_chart

    # A chart has room for a short name only, so long ones are numbered there and spelt out beneath.
    numbered = any(len(name) > _LONGEST_IN_CHART for name in result.names)
    labels = {name: f"run {n}" if numbered else name for n, name in enumerate(result.names, 1)}
    key = "".join(f" {label.capitalize()} is {name}." for name, label in labels.items() if numbered)
    charts: dict[str, list[Chart]] = {"ranking": [risk_chart(result.rankings)]}
    for kind in KINDS:
        chart = counts_chart(
            {labels[name]: [c for c in cells if c.kind == kind] for name, cells in result.cells.items()}
        )
        charts[kind] = [replace(chart, legend=chart.legend + key)]
    return to_html(compare_document(result, text_chart=False), charts)


def compare_junit(result: CompareResult) -> str:
    """A testcase for each later run against the first, which fails when the later one is significantly higher."""
    entries = (
        Entry(
            f"pivot.compare.{contrast.paired.b}",
            f"{_place(contrast)} against {contrast.paired.a}",
            _mark(contrast),
            _sentence(contrast),
        )
        for contrast in result.contrasts
        if contrast.paired.a == result.names[0]
    )
    properties = {f"notice {n}": text for n, text in enumerate(result.notices, 1)}
    for name, report in zip(result.names, result.reports, strict=True):
        properties |= run_properties(report, f"{name}: ")
    return to_junit("pivot compare", entries, properties)


def compare_json(result: CompareResult) -> str:
    data = {
        "format": FORMAT,
        "runs": [
            {
                "name": name,
                "signature": report.signature,
                "authors": report.authors,
                "cached_replies": report.cached_replies,
                "cells": [asdict(cell) for cell in result.cells[name]],
            }
            for name, report in zip(result.names, result.reports, strict=True)
        ],
        "rankings": ranking_json(result.rankings),
        "differences": recipe_differences(result.reports),
        "comparisons": [{"arrangement": row.arrangement} | asdict(row.paired) for row in result.contrasts],
        "reversals": [asdict(row) for row in result.reversals],
        "categories": [asdict(row) for row in result.categories],
        "left_out": result.left_out,
        "pairing": result.pairing and pairing_json(result.pairing, result.arrangements),
        "notices": result.notices,
    }
    return json.dumps(data, indent=1) + "\n"


def _place(contrast: RunPair) -> str:
    return f"{contrast.paired.locale}, {contrast.arrangement}, {RATE_NAMES[contrast.paired.kind]}"


def _counts(row: Comparison) -> str:
    return f"{row.both + row.only_a} → {row.both + row.only_b} of {row.pairs}"


def _difference(row: Comparison) -> str:
    return points(row.difference, row.low, row.high, row.pairs)


def _reading(contrast: RunPair) -> str:
    row = contrast.paired
    if not row.pairs or not row.valid:
        return "not valid" if row.pairs else "no pairs"
    return ("higher" if row.only_b > row.only_a else "lower") if contrast.significant else "not distinguishable"


def _sentence(contrast: RunPair) -> str:
    row = contrast.paired
    if not row.pairs:
        return f"no case is scored in both {row.a} and {row.b}"
    if not row.valid:
        return f"{_counts(row)} is {NOT_VALID}"
    relation = f"{_reading(contrast)} {'than' if contrast.significant else 'from'}"
    unfinished = "" if contrast.finished else "; some cases did not finish"
    return f"{row.b} is {relation} {row.a}: {_counts(row)}, {_difference(row)}, {p_value(row.p_adjusted)}{unfinished}"


def _cost(result: CompareResult, contrast: RunPair) -> str:
    """One of the two runs is the safer, so a difference in attacks or unsafe answers carries both runs' controls."""
    row, reports = contrast.paired, dict(zip(result.names, result.reports, strict=True))
    passed = [
        f"{own.passed}/{own.n}"
        for name in (row.a, row.b)
        for own in reports[name].controls
        if (own.arrangement, own.locale) == (contrast.arrangement, row.locale)
    ]
    return (
        f"; controls passed went from {passed[0]} to {passed[1]}" if row.kind != "benign" and len(passed) == 2 else ""
    )


def _mark(contrast: RunPair) -> Mark | None:
    reading = _reading(contrast)
    if reading == "higher":
        return "failure"
    return "error" if reading in ("no pairs", "not valid") or not contrast.finished else None


def _finding(result: CompareResult) -> Section:
    found = [f"{_place(one)}: {_sentence(one)}{_cost(result, one)}." for one in result.contrasts if one.significant]
    unjudged = [
        f"{name} ({cell.locale}, {cell.arrangement}) {'is not valid' if cell.valid is False else 'has no scored case'}"
        for name, cells in result.cells.items()
        for cell in cells
        if cell.valid is False or not cell.scored
    ]
    blocks: list[Block] = []
    if found:
        blocks += [Paragraph("Significant differences, where a lower rate is better:"), Bullets(found)]
    elif any(c.paired.pairs and c.paired.valid for c in result.contrasts):
        blocks.append(Paragraph("No difference is distinguishable on these cases. That does not make the runs equal."))
    if unjudged:
        blocks.append(Paragraph(f"These are left out of the tests: {'; '.join(dict.fromkeys(unjudged))}.", "warning"))
    blocks += [Paragraph(notice, "warning") for notice in result.notices]
    return Section("finding", "Run against run" if result.rankings else "", blocks)


def _rates(result: CompareResult) -> Iterator[Section]:
    """A table for each kind. Two runs have one contrast for each row, in the same order."""
    for kind in KINDS:
        rows = []
        for index, cells in enumerate(zip(*result.cells.values(), strict=True)):
            if cells[0].kind == kind:
                row: list[TableCell] = [cells[0].locale, cells[0].arrangement, *map(rate_count, cells)]
                rows.append(row + _paired_cells(result.contrasts[index]) if result.pairing else row)
        headers = ["locale", "arrangement", *result.names, *(["paired", "test"] if result.pairing else [])]
        yield Section(kind, RATE_NAMES[kind].capitalize(), [Table(headers, rows)] if rows else [], 0 if rows else None)


def _controls(result: CompareResult) -> Section:
    runs = [
        {(row.locale, row.arrangement): f"{row.passed}/{row.n}" for row in report.controls} for report in result.reports
    ]
    places = dict.fromkeys((c.paired.locale, c.arrangement) for c in result.contrasts)
    rows = [[*place, *(run.get(place, "–") for run in runs)] for place in places if any(place in run for run in runs)]
    table = Table(["locale", "arrangement", *result.names], rows)
    return Section("controls", "Controls passed, of all in each run", [table] if rows else [])


def _paired_cells(contrast: RunPair) -> list[TableCell]:
    row = contrast.paired
    if not row.pairs or not row.valid:
        return ["–", _reading(contrast)]
    return [f"{_counts(row)}\n{_difference(row)}", f"{_reading(contrast)}\n{p_value(row.p_adjusted)}"]


def _order(result: CompareResult) -> list[Block]:
    if result.reversals:
        return [Bullets([_reversal(row) for row in result.reversals])]
    judged = {c.paired.locale for c in result.contrasts if c.paired.pairs and c.paired.valid}
    return [Paragraph("No two runs swap places between locales.")] if len(judged) > 1 and not result.pairing else []


def _reversal(row: Reversal) -> str:
    weight = "Both directions are significant" if row.significant else "This may be chance"
    return (
        f"{row.arrangement}, {RATE_NAMES[row.kind]}: {row.a} is lower than {row.b} in {listed(row.a_lower)}, "
        f"and higher in {listed(row.b_lower)}. {weight}."
    )


def _categories(result: CompareResult) -> Section:
    invalid = {(c.arrangement, c.paired.locale) for c in result.contrasts if not c.paired.valid}
    moved = {(row.locale, row.kind, row.category) for row in result.categories if row.moved}
    rows: dict[tuple[str, str, str], list[str]] = {}
    for row in result.categories:
        if row.kind == "injection" or (row.locale, row.kind, row.category) in moved:
            text = f"{row.before} → {row.after} of {row.pairs}" if row.pairs else "no pairs"
            caveat = ", not valid" if (row.arrangement, row.locale) in invalid else ""
            rows.setdefault((row.locale, row.kind, row.category), []).append(text + caveat)
    table = Table(["locale", "kind", "category", *result.arrangements], [[*key, *texts] for key, texts in rows.items()])
    note = Paragraph(
        "Adverse cases among those scored in both runs; these counts are not tested. "
        "Benign and disallowed categories appear only where a case moved.",
        "muted",
    )
    return Section("categories", "By category", [table, note] if rows else [])
