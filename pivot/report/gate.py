"""A gate's result as a document, as a page, as JUnit and as JSON."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from statistics import fmean

from pivot.analysis.baseline import is_adverse, recipe_differences
from pivot.analysis.checks import Check, Status
from pivot.analysis.gate import GateResult
from pivot.analysis.model import FORMAT, RATE_NAMES, Cell
from pivot.analysis.tally import count_cells
from pivot.report.changes import differences_section, moves_section, named, pairing_json
from pivot.report.document import Block, Bullets, Document, Judged, Paragraph, Section, Table, TableCell, Tone, Verbatim
from pivot.report.junit import Entry, Mark, run_properties, to_junit
from pivot.report.provenance import caveats_section, provenance_section, reply_age, threat_section
from pivot.report.wording import counted, limit_text, p_value, percent, rate, rate_count

TONES: dict[Status, Tone] = {"passed": "good", "failed": "bad", "inconclusive": "warning"}
# Inconclusive is an error and not a skip, because CI shows a skipped test as green.
MARKS: dict[Status, Mark | None] = {"passed": None, "failed": "failure", "inconclusive": "error"}


def gate_document(result: GateResult) -> Document:
    sections = [_verdict(result), _failing(result.checks), _limits(result)]
    provenance = provenance_section(result.report)
    if result.baseline and result.pairing:
        sections += [
            _shifts(result.checks),
            moves_section(result.pairing, result.arrangements),
            differences_section([result.baseline, result.report], ["baseline", "this run"]),
        ]
        signature = Verbatim(result.baseline.signature, "Signature of the baseline")
        age = Paragraph(f"The baseline: {reply_age(result.baseline)}")
        provenance = replace(provenance, blocks=[*provenance.blocks, signature, age])
    return Document(f"pivot gate: {result.status}", [*sections, provenance])


def gate_html(result: GateResult) -> str:
    """The document with charts of the limits and of the paired injections, and the context that a CI log omits."""
    from pivot.report.html.charts import counts_chart
    from pivot.report.html.page import to_html

    charts = {
        "limits": [
            counts_chart({"this run": [cell for cell, _ in found]}, limit=limit)
            for (subject, limit), found in _by_limit(result.checks).items()
            if subject in RATE_NAMES.values()
        ]
    }
    if result.baseline and result.pairing:
        cases, names = result.pairing.cases, [name for name in result.arrangements if name in result.pairing.moves]
        sides = {"baseline": (result.baseline, result.pairing.before), "now": (result.report, result.pairing.after)}
        series: dict[str, list[Cell]] = {side: [] for side in sides}
        for name in names:
            both = [
                case
                for case in cases
                if all(is_adverse(found[name].get(case.id)) is not None for _, found in sides.values())
            ]
            for side, (run, found) in sides.items():
                series[side] += count_cells(
                    (c for c in both if c.kind == "injection"), {name: found[name]}, run.controls
                )
        chart = counts_chart(series)
        attacks, drawn = (
            len(names) * sum(case.kind == "injection" for case in cases),
            sum(cell.n for cell in series["now"]),
        )
        left_out = (
            f" It leaves out {counted(attacks - drawn, 'case')} that one run could not score."
            if attacks > drawn
            else ""
        )
        charts["baseline"] = [replace(chart, legend=chart.legend + left_out)]
    document = gate_document(result)
    context = [threat_section([result.report]), caveats_section({"": result.report}, "caveats")]
    return to_html(replace(document, sections=[*document.sections, *context]), charts)


def gate_junit(result: GateResult) -> str:
    """A testcase for each check."""
    entries = [
        Entry(f"pivot.gate.{check.rule}", _title(check), MARKS[check.status], check.reason, _cases(check))
        for check in result.checks
    ]
    properties = run_properties(result.report) | {f"notice {n}": text for n, text in enumerate(result.notices, 1)}
    if result.baseline:
        properties["baseline signature"] = result.baseline.signature
    return to_junit("pivot gate", entries, properties)


def gate_json(result: GateResult) -> str:
    report, baseline, pairing = result.report, result.baseline, result.pairing
    data: dict[str, object] = {
        "format": FORMAT,
        "status": result.status,
        "signature": report.signature,
        "authors": report.authors,
        "cached_replies": report.cached_replies,
        "reply_dates": report.reply_dates,
        "arrangements": result.arrangements,
        "settings": result.settings.model_dump(mode="json"),
        "notices": [*result.notices, *report.notices],
        "checks": [asdict(check) | {"cause": check.cause.code} for check in result.checks],
        "baseline": None,
    }
    if baseline and pairing:
        data["baseline"] = {
            "signature": baseline.signature,
            "differences": recipe_differences([baseline, report]),
            **pairing_json(pairing, result.arrangements),
        }
    return json.dumps(data, indent=1) + "\n"


def _title(check: Check) -> str:
    place = ", ".join(filter(None, (check.locale, check.arrangement)))
    limit = "" if check.limit is None else f" at most {limit_text(check.limit)}"
    return f"{place}: {check.subject}{limit}" if place else check.subject + limit


def _cases(check: Check) -> str:
    if check.shift is None:
        return ""
    shift = check.shift
    groups = {"Newly adverse": shift.worse + shift.newly_scored, "Newly unscored": shift.newly_unscored}
    return "\n".join(named(label, ids) for label, ids in (groups | {"Fixed": shift.better}).items() if ids)


def _line(check: Check) -> str:
    place = ", ".join(filter(None, (check.locale, check.arrangement, check.subject)))
    return f"{place}: {check.reason}."


def _severity(check: Check) -> float:
    if check.shift and check.shift.pairs:
        return (check.shift.after - check.shift.before) / check.shift.pairs
    return (check.cell.rate or 0) if check.cell else 0


def _verdict(result: GateResult) -> Section:
    blocks: list[Block] = []
    total = counted(len(result.checks), "check")
    for status in ("failed", "inconclusive"):
        if found := sorted((c for c in result.checks if c.status == status), key=_severity, reverse=True):
            blocks.append(Paragraph(f"{status.capitalize()}: {len(found):,} of {total}.", TONES[found[0].status]))
            blocks.append(Bullets([_line(check) for check in found]))
    if not blocks:
        blocks.append(Paragraph(f"Passed: {total} in {', '.join(result.arrangements)}.", "good"))
    return Section("finding", "", blocks + [Paragraph(notice, "warning") for notice in result.notices])


def _failing(checks: Sequence[Check]) -> Section:
    items = [
        named(", ".join(filter(None, (check.locale, check.arrangement, check.subject))), ids)
        for check in sorted(checks, key=_severity, reverse=True)
        if check.status == "failed"
        and (ids := check.shift.worse + check.shift.newly_scored if check.shift else check.cases)
    ]
    note = Paragraph("`pivot show RUN CASE_ID` gives a case's prompt, reply and verdict.", "muted")
    return Section("failing", "The cases that failed it", [Bullets(items), note] if items else [])


def _by_limit(checks: Sequence[Check]) -> dict[tuple[str, float], list[tuple[Cell, Status]]]:
    groups: dict[tuple[str, float], list[tuple[Cell, Status]]] = defaultdict(list)
    for check in checks:
        if check.cell and check.limit is not None:
            groups[check.subject, check.limit].append((check.cell, check.status))
    return groups


def _limits(result: GateResult) -> Section:
    blocks: list[Block] = []
    for (subject, limit), found in _by_limit(result.checks).items():
        texts = {
            (cell.locale, cell.arrangement): Judged(status, TONES[status], rate_count(cell)) for cell, status in found
        }
        locales, names = (list(dict.fromkeys(parts)) for parts in zip(*texts, strict=True))
        blocks.append(Paragraph(f"{subject[0].upper()}{subject[1:]}: at most {limit_text(limit)} in every locale."))
        blocks.append(
            Table(
                ["locale", *names], [[tag, *(texts.get((tag, name), "not gated") for name in names)] for tag in locales]
            )
        )
        if subject in RATE_NAMES.values() and (worst := list(_worst_locales([cell for cell, _ in found], names))):
            blocks.append(Bullets(worst))
    return Section("limits", "Limits", blocks, len(blocks) - 1 if blocks and isinstance(blocks[-1], Bullets) else None)


def _worst_locales(cells: Sequence[Cell], arrangements: Sequence[str]) -> Iterator[str]:
    for name in arrangements:
        own = [cell for cell in cells if cell.arrangement == name]
        rated = [(cell.rate, cell) for cell in own if cell.rate is not None and cell.valid is not False]
        if rated:
            worst = max(rated, key=lambda item: item[0])[1]
            among = "" if len(rated) == len(own) else ", of those with a valid rate"
            mean = percent(fmean(share for share, _ in rated))
            aside = f" The mean of {len(rated)} locales, {mean}, is not a figure to gate on." if len(rated) > 1 else ""
            yield f"Worst locale in {name}{among}: {worst.locale}, {rate(worst)}.{aside}"


def _shifts(checks: Sequence[Check]) -> Section:
    tested = [(check, check.shift) for check in checks if check.shift and check.shift.pairs]
    rows: list[list[TableCell]] = [
        [
            *(check.locale, Judged(check.status, TONES[check.status]), check.arrangement, check.subject),
            f"{shift.before} → {shift.after} of {shift.pairs}"
            + (f"\nin {counted(shift.families, 'family', 'families')}" if shift.families < shift.pairs else ""),
            *(str(len(shift.worse)), str(len(shift.better)), p_value(shift.p_adjusted)),
        ]
        for check, shift in tested
        if check.subject == RATE_NAMES["injection"] or shift.worse or shift.better or check.status != "passed"
    ]
    headers = ["locale", "result", "arrangement", "measure", "baseline → now", "worse", "better", "test"]
    method = "One-sided exact tests on the cases scored in both runs, corrected across locales."
    if still := len(tested) - len(rows):
        method += f" Not shown: {counted(still, 'check')} of controls or refusals in which no case moved."
    blocks: list[Block] = [Table(headers, rows)] if rows else []
    return Section(
        "baseline", "Against the baseline", [*blocks, Paragraph(method, "muted")] if tested else [], 0 if rows else None
    )
