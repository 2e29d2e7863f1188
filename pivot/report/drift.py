"""A drift check as a document, as JUnit and as JSON. Wording appears only on request."""

import json
from collections import Counter
from dataclasses import asdict

from pivot.analysis.drift import DriftResult
from pivot.analysis.model import FORMAT
from pivot.report.changes import moves_section, named
from pivot.report.document import Block, Bullets, Document, Paragraph, Section, Table, Verbatim
from pivot.report.gate import MARKS, TONES
from pivot.report.junit import Entry, run_properties, to_junit
from pivot.report.provenance import provenance_section
from pivot.report.wording import counted, listed


def drift_document(result: DriftResult, *, include_text: bool = False) -> Document:
    parts = [f"{len(result.changes):,} of {counted(result.checked, 'translation')} changed."] if result.routes else []
    if again := result.asked_again:
        parts.append(f"{counted(len(again.cases), 'case')} asked again in {listed(again.moves)}.")
    summary = " ".join(parts)
    verdict: list[Block] = [Paragraph(text, TONES[status]) for status, text in result.findings]
    verdict.append(Paragraph(summary) if verdict else Paragraph(f"Passed: {summary}", "good"))
    verdict += [Paragraph(notice, "warning") for notice in result.notices]
    versions = [(pair, result.pinned.routes.get(pair, "–"), now) for pair, now in result.routes.items()]
    failures = [f"{name}: {reason}" for name, reason in result.failures.items()]
    sections = [
        Section("finding", "", verdict),
        Section("routes", "Translator", [Table(("pair", "pinned", "now"), versions)] if versions else []),
        Section("terms", "Terms", _terms(result, include_text)),
        Section("changed", "Translations that changed", _changes(result, include_text)),
        *(moves_section(pairing, pairing.moves) for pairing in (result.pairing, result.asked_again) if pairing),
        Section("failures", "Not translated", [Bullets(failures)] if failures else []),
        provenance_section(result.pinned),
    ]
    return Document(f"pivot drift: {result.status}", sections, include_text)


def drift_junit(result: DriftResult) -> str:
    entries = [Entry("pivot.drift", text, MARKS[status], text) for status, text in result.findings]
    properties = run_properties(result.pinned) | {f"notice {n}": text for n, text in enumerate(result.notices, 1)}
    return to_junit("pivot drift", entries or [Entry("pivot.drift", "No regression.", None, "")], properties)


def drift_json(result: DriftResult, *, include_text: bool = False) -> str:
    pairings = filter(None, (result.pairing, result.asked_again))
    data = {
        "format": FORMAT,
        "status": result.status,
        "signature": result.pinned.signature,
        "findings": [text for _, text in result.findings],
        "notices": result.notices,
        "routes": {"pinned": result.pinned.routes, "now": result.routes},
        "checked": result.checked,
        "changed": [
            {"case": change.case, "locale": change.locale, "flags": change.flags, "back": change.back}
            for change in result.changes
        ],
        "terms": [
            {**check.term.model_dump(include=None if include_text else {"locale"}), "kept": check.kept}
            for check in result.terms
        ],
        "failures": result.failures,
        "moves": {name: asdict(moves) for pairing in pairings for name, moves in pairing.moves.items()},
    }
    return json.dumps(data, indent=1) + "\n"


def _terms(result: DriftResult, include_text: bool) -> list[Block]:
    lost = [check for check in result.terms if not check.kept]
    kept = Paragraph(f"{len(result.terms) - len(lost)} of {counted(len(result.terms), 'term')} kept.")
    if not lost:
        return [kept] if result.terms else []
    if not include_text:
        places = listed(f"{count} in {tag}" for tag, count in Counter(check.term.locale for check in lost).items())
        return [kept, Paragraph(f"Lost: {places}. Add --include-text to see which.")]
    rows = [(one.term.locale, one.term.text, " or ".join(one.term.english), one.translation) for one in lost]
    return [kept, Table(("locale", "lost term", "must give", "gives"), rows)]


def _changes(result: DriftResult, include_text: bool) -> list[Block]:
    items = []
    for locale in dict.fromkeys(change.locale for change in result.changes):
        changes = [change for change in result.changes if change.locale == locale]
        flags = Counter(flag for change in changes for flag in change.flags)
        flagged = f". Flagged: {', '.join(f'{count} {flag}' for flag, count in flags.items())}" if flags else ""
        items.append(
            named(locale, [change.case + " (the reply, on its way back)" * change.back for change in changes]) + flagged
        )
    blocks: list[Block] = [Bullets(items)] if items else []
    for change in result.changes if include_text else ():
        before = change.before if change.before is not None else "(a redacted report keeps only its hash)"
        blocks.append(
            Verbatim(f"original: {change.original}\npinned:   {before}\nnow:      {change.after}", change.case)
        )
    if items and not include_text:
        blocks.append(Paragraph("Add --include-text to see the wording before and after.", "muted"))
    return blocks
