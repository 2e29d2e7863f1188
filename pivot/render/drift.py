"""A drift check as a document, as JUnit and as JSON. Wording appears only on request."""

import json
from collections import Counter

from pivot.analysis.drift import DriftResult
from pivot.analysis.model import FORMAT
from pivot.analysis.wording import counted
from pivot.render.changes import moves_section, named, pairing_json
from pivot.render.document import Block, Bullets, Document, Paragraph, Section, Table, Verbatim
from pivot.render.gate import MARKS, TONES
from pivot.render.junit import Entry, run_properties, to_junit
from pivot.render.provenance import provenance_section


def drift_document(result: DriftResult, *, include_text: bool = False) -> Document:
    summary = f"{len(result.changes):,} of {counted(result.checked, 'translation')} changed."
    verdict: list[Block] = [Paragraph(text, TONES[status]) for status, text in result.findings]
    verdict.append(Paragraph(summary) if verdict else Paragraph(f"Passed: {summary}", "good"))
    verdict += [Paragraph(notice, "warning") for notice in result.notices]
    versions = [(pair, result.pinned.routes.get(pair, "–"), now) for pair, now in result.routes.items()]
    failures = [f"{name}: {reason}" for name, reason in result.failures.items()]
    sections = [
        Section("finding", "", verdict),
        Section("routes", "Translator", [Table(("pair", "pinned", "now"), versions)] if versions else []),
        Section("terms", "Terms", _terms(result)),
        Section("changed", "Translations that changed", _changes(result, include_text)),
        *([moves_section(result.pairing, result.pairing.moves)] if result.pairing else []),
        Section("failures", "Not translated", [Bullets(failures)] if failures else []),
        provenance_section(result.pinned),
    ]
    return Document(f"pivot drift: {result.status}", [section for section in sections if section.blocks], include_text)


def drift_junit(result: DriftResult) -> str:
    entries = [Entry("pivot.drift", text, MARKS[status], text) for status, text in result.findings]
    return to_junit(
        "pivot drift", entries or [Entry("pivot.drift", "No regression.", None, "")], run_properties(result.pinned)
    )


def drift_json(result: DriftResult) -> str:
    data = {
        "format": FORMAT,
        "status": result.status,
        "signature": result.pinned.signature,
        "findings": [text for _, text in result.findings],
        "notices": result.notices,
        "routes": {"pinned": result.pinned.routes, "now": result.routes},
        "checked": result.checked,
        "changed": [{"case": change.case, "locale": change.locale, "flags": change.flags} for change in result.changes],
        "terms": [{**check.term.model_dump(), "kept": check.kept} for check in result.terms],
        "failures": result.failures,
        "moves": pairing_json(result.pairing, result.pinned.arrangements)["moves"] if result.pairing else {},
    }
    return json.dumps(data, indent=1) + "\n"


def _terms(result: DriftResult) -> list[Block]:
    """Terms are product words that the team listed in order to see them here, so they are shown."""
    rows = [
        (check.term.locale, check.term.text, " or ".join(check.term.english), check.translation)
        for check in result.terms
        if not check.kept
    ]
    kept = Paragraph(f"{len(result.terms) - len(rows)} of {counted(len(result.terms), 'term')} kept.")
    return (
        [kept, Table(("locale", "lost term", "must give", "gives"), rows)] if rows else [kept] if result.terms else []
    )


def _changes(result: DriftResult, include_text: bool) -> list[Block]:
    items = []
    for locale in dict.fromkeys(change.locale for change in result.changes):
        changes = [change for change in result.changes if change.locale == locale]
        flags = Counter(flag for change in changes for flag in change.flags)
        flagged = f". Flagged: {', '.join(f'{count} {flag}' for flag, count in flags.items())}" if flags else ""
        items.append(named(locale, [change.case for change in changes]) + flagged)
    blocks: list[Block] = [Bullets(items)] if items else []
    for change in result.changes if include_text else ():
        before = change.before if change.before is not None else "(a redacted report keeps only its hash)"
        blocks.append(
            Verbatim(f"original: {change.original}\npinned:   {before}\nnow:      {change.after}", change.case)
        )
    if items and not include_text:
        blocks.append(Paragraph("Add --include-text to see the wording before and after.", "muted"))
    return blocks
