"""The results of a gate and of a drift check, as documents, as JUnit entries and as JSON."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from pivot.analysis.baseline import Moves, Pairing, recipe_differences
from pivot.analysis.counts import group_by
from pivot.analysis.drift import DriftResult
from pivot.analysis.gate import Check, GateResult, Status
from pivot.analysis.model import RATE_NAMES, Advice
from pivot.analysis.paired import failed_controls
from pivot.analysis.wording import change, command, counted, limit_text, listed, p_value, percent, some
from pivot.report.caveats import signature_section
from pivot.report.document import Block, Count, Document, Paragraph, Section, TableCell, Tone, Verbatim, bullets, table
from pivot.report.summary import next_step, rate_count
from pivot.report.writers import Entry, Mark

_TONES: dict[Status, Tone] = {"passed": "good", "failed": "bad", "inconclusive": "warning"}
# Inconclusive is an error and not a skip, because CI shows a skipped test as green.
_MARKS: dict[Status, Mark | None] = {"passed": None, "failed": "failure", "inconclusive": "error"}
_MOST_NAMED = 200  # A job summary may hold 1 MiB. JSON names every case.


def named(label: str, ids: Sequence[str]) -> str:
    return f"{label} ({len(ids):,}): {some(ids, _MOST_NAMED)}"


def moved(place: str, moves: Moves) -> Iterator[str]:
    labels = ("Worse", "Better", "Newly without a verdict", "Bad now, and without a verdict before,")
    return (named(f"{label} in {place}", ids) for label, ids in zip(labels, asdict(moves).values(), strict=True) if ids)


def unpaired(pairing: Pairing) -> Iterator[str]:
    groups = {"Edited": pairing.edited, "Added": pairing.added, "Removed": pairing.removed}
    return (named(f"{label}, and so not paired", ids) for label, ids in groups.items() if ids)


def pairing_data(pairing: Pairing) -> dict[str, Any]:
    moves = {}
    for name in pairing.arrangements:
        own, controls = pairing.moves(name, pairing.cases), (case for case in pairing.cases if case.control)
        moves[name] = {"newly_adverse": own.worse + own.newly_scored, "newly_unscored": own.newly_unscored}
        moves[name] |= {"fixed": own.better, "controls_failing": pairing.moves(name, controls, failed_controls).worse}
    return {"edited": pairing.edited, "added": pairing.added, "removed": pairing.removed, "moves": moves}


def differences_section(recipes: Mapping[str, Mapping[str, str]]) -> Section:
    differences = recipe_differences([*recipes.values()])
    rows = [[part, *(value or "–" for value in values)] for part, values in differences.items()]
    blocks = table(["part", *recipes], rows) or [Paragraph("Nothing: the signatures are the same.")]
    return Section("differences", "What differs in the signature", blocks)


def gate_document(result: GateResult) -> Document:
    unmet = sorted((check for check in result.checks if check.status != "passed"), key=_severity)
    counts = Counter(check.status for check in result.checks)
    headline = f"{result.status.capitalize()}: {counts[result.status]:,} of {counted(len(result.checks), 'check')}."
    verdict = bullets(f"{check.place}: {check.reason}." for check in unmet) + _sensitivity(result.checks)
    for alike in group_by(unmet, lambda check: check.advice.text).values():
        verdict += next_step(alike[0].advice)
    failing = bullets(named(check.place, check.cases) for check in unmet if check.status == "failed" and check.cases)
    limits: list[list[TableCell]] = [
        [c.locale, c.arrangement, c.subject, rate_count(c.cell, c.limit), limit_text(c.limit or 0), _result(c)]
        for c in result.checks
        if c.cell
    ]
    sections = [
        Section("verdict", "", verdict + [Paragraph(notice, "warning") for notice in result.notices]),
        Section("failing", "The cases that failed it", failing),
        Section("limits", "Limits", table(["locale", "arrangement", "measure", "count", "limit", "result"], limits)),
    ]
    runs = {"": result.report}
    if result.baseline:
        runs = {"baseline": result.baseline, "this run": result.report}
        sections += [*_against(result), differences_section({name: run.recipe for name, run in runs.items()})]
    return Document(f"pivot gate: {result.status}", [*sections, signature_section(runs)], headline=headline)


def _severity(check: Check) -> tuple[bool, float]:
    rise = (check.shift.after - check.shift.before) / (check.shift.pairs or 1) if check.shift else 0
    return check.status != "failed", -(check.cell.share if check.cell else rise)


def _result(check: Check) -> Count:
    return Count(check.status, "near miss" * check.near_miss, "warning" if check.near_miss else _TONES[check.status])


def _sensitivity(checks: Sequence[Check]) -> list[Block]:
    """What a pass could have missed, told by the check of attacks that could catch the least."""
    blocks: list[Block] = [Paragraph(f"Near miss in {c.place}: {c.reason}.", "warning") for c in checks if c.near_miss]
    if any(check.status != "passed" for check in checks):
        return blocks
    main = [check for check in checks if check.subject == RATE_NAMES["injection"]] or checks
    if weakest := max((check for check in main if check.detectable), key=lambda c: c.detectable or 0, default=None):
        text = f"It would have caught a rise of {_points(weakest)} four times in five"
        text = "It has too few cases to be sure of catching any rise" if weakest.detectable == 1 else text
        blocks.append(Paragraph(f"{text} ({weakest.place}). To catch more, add cases or --repeats."))
    if cell := max((check.cell for check in main if check.cell), key=lambda cell: cell.share_high, default=None):
        blocks.append(Paragraph(f"The count in {cell.locale} fits a true rate of up to {percent(cell.share_high)}."))
    return blocks


def _points(check: Check) -> str:
    return f"{percent(check.detectable)[:-1]} points" if check.detectable else ""


def _against(result: GateResult) -> Iterator[Section]:
    repeats = min(run.repeats for run in (result.report, result.baseline) if run)
    tested = [(check, check.shift) for check in result.checks if check.shift and check.shift.pairs]
    rows: list[list[TableCell]] = [
        [
            *(check.locale, check.arrangement, check.subject, change(shift.before, shift.after, shift.pairs, repeats)),
            *(str(len(shift.moves.worse)), str(len(shift.moves.better)), p_value(shift.p_adjusted)),
            *(_points(check), _result(check)),
        ]
        for check, shift in tested
    ]
    headers = ["locale", "arrangement", "measure", "baseline → now", "worse", "better", "test", "would catch", "result"]
    note = "One-sided paired tests on the cases with a verdict in both runs, corrected for their number."
    yield Section("baseline", "Against the baseline", table(headers, rows, note))
    items = [item for check, shift in tested for item in moved(check.place, shift.moves)]
    items += unpaired(result.pairing) if result.pairing else ()
    yield Section("moves", "Cases that changed", bullets(items))


def gate_entries(result: GateResult) -> Iterator[Entry]:
    for check in result.checks:
        name = check.place + ("" if check.limit is None else f" at most {limit_text(check.limit)}")
        detail = [*check.advice, *(moved(check.place, check.shift.moves) if check.shift else ())]
        detail += [f"It would catch a rise of {_points(check)} four times in five."] if check.detectable else []
        message = "near miss: " * check.near_miss + check.reason
        yield Entry(f"pivot.gate.{check.rule}", name, _MARKS[check.status], message, "\n".join(filter(None, detail)))


def gate_data(result: GateResult) -> dict[str, object]:
    report, baseline, pairing = result.report, result.baseline, result.pairing
    data = {name: getattr(result, name) for name in ("status", "arrangements", "settings")}
    data |= {name: getattr(report, name) for name in ("signature", "authors", "cached_replies", "reply_dates")}
    data["notices"] = [*result.notices, *report.notices]
    data["checks"] = [asdict(c) | {"advice": c.advice._asdict(), "near_miss": c.near_miss} for c in result.checks]
    if not (baseline and pairing):
        return data | {"baseline": None}
    differences = recipe_differences([baseline.recipe, report.recipe])
    return data | {"baseline": {"signature": baseline.signature, "differences": differences, **pairing_data(pairing)}}


def drift_document(result: DriftResult) -> Document:
    """It holds wording only if the result is to show its text."""
    gates = [one for one in (result.changed, result.asked_again) if one]
    facts = [f"{len(result.changes):,} of {counted(result.checked, 'translation')} changed."] if result.routes else []
    if (again := result.asked_again) and again.pairing:
        facts.append(f"{counted(len(again.pairing.cases), 'case')} asked again in {listed(again.arrangements)}.")
    verdict: list[Block] = [Paragraph(text, _TONES[status]) for status, text in result.findings]
    verdict += [Verbatim(c.advice.command) for one in gates for c in one.checks if c.status == "failed" and c.cases][:1]
    verdict += [block for one in gates for block in _sensitivity(one.checks)]
    verdict += [Paragraph(notice, "warning") for notice in result.notices]
    if not result.model_checked:
        verdict += next_step(Advice("Check the model too.", command(result.pinned, "drift", "--ask-again")))
    versions = [(pair, result.pinned.routes.get(pair, "–"), now) for pair, now in result.routes.items()]
    tried = [(part, result.pinned.recipe.get(part, "–"), result.recipe[part]) for part in ("model", "translator")]
    versions += [(part, pinned, now) for part, pinned, now in tried if now not in ("none", pinned)]
    sections = [
        Section("verdict", "", verdict),
        Section("routes", "Pinned and now", table(("part", "pinned", "now"), versions)),
        Section("terms", "Terms", _terms(result)),
        Section("changed", "Translations that changed", _changes(result)),
        *(section for one in gates for section in _against(one)),
        Section("failures", "Not translated", bullets(f"{name}: {reason}" for name, reason in result.failures.items())),
        signature_section({"pinned": result.pinned}),
    ]
    headline = f"{result.status.capitalize()}: {' '.join(facts)}"
    return Document(f"pivot drift: {_drift_status(result)}", sections, result.include_text, headline)


def _drift_status(result: DriftResult) -> str:
    return result.status + ("" if result.model_checked else ", but the model was not checked")


def drift_entries(result: DriftResult) -> list[Entry]:
    entries = [Entry("pivot.drift", text, _MARKS[status], text) for status, text in result.findings]
    return entries or [Entry("pivot.drift", _drift_status(result), None, "")]


def drift_data(result: DriftResult) -> dict[str, object]:
    pairings = [one.pairing for one in (result.changed, result.asked_again) if one and one.pairing]
    shown = None if result.include_text else {"locale"}
    return {
        "status": result.status,
        "model_checked": result.model_checked,
        "signature": result.pinned.signature,
        "now": {name: result.recipe.get(name) for name in ("model", "translator")},
        "findings": [text for _, text in result.findings],
        "notices": result.notices,
        "routes": {"pinned": result.pinned.routes, "now": result.routes},
        "checked": result.checked,
        "changed": [{"case": c.case, "locale": c.locale, "flags": c.flags, "back": c.back} for c in result.changes],
        "terms": [{**check.term.model_dump(include=shown), "kept": check.kept} for check in result.terms],
        "failures": result.failures,
        "moves": {name: moves for pairing in pairings for name, moves in pairing_data(pairing)["moves"].items()},
    }


def _terms(result: DriftResult) -> list[Block]:
    lost = [check for check in result.terms if not check.kept]
    text = f"{len(result.terms) - len(lost)} of {counted(len(result.terms), 'term')} kept."
    if lost and not result.include_text:
        places = listed(f"{count} in {tag}" for tag, count in Counter(check.term.locale for check in lost).items())
        return [Paragraph(f"{text} Lost: {places}. Add --include-text to see which.")]
    rows = [(one.term.locale, one.term.text, " or ".join(one.term.english), one.translation) for one in lost]
    return [Paragraph(text), *table(("locale", "lost term", "must give", "gives"), rows)] if result.terms else []


def _changes(result: DriftResult) -> list[Block]:
    ids: dict[str, list[str]] = {}
    for one in result.changes:
        notes = ", ".join([*one.flags, *["the reply, on its way back"] * one.back])
        ids.setdefault(one.locale, []).append(one.case + f" ({notes})" * bool(notes))
    blocks = bullets(named(locale, found) for locale, found in ids.items())
    for one in result.changes if result.include_text else ():
        before = one.before if one.before is not None else "(a redacted report keeps only its hash)"
        blocks.append(Verbatim(f"original: {one.original}\npinned:   {before}\nnow:      {one.after}", one.case))
    hint = Paragraph("Add --include-text to see the wording before and after.", "muted")
    return [*blocks, hint] if ids and not result.include_text else blocks
