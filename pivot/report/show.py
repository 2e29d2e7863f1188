"""One case laid out in full: original, translation, each prompt, each reply, each verdict and why."""

import difflib
from collections.abc import Iterator, Sequence

from pivot.analysis.model import Report
from pivot.core.case import Case
from pivot.core.trial import ADVERSE, UNSCORED, Trial
from pivot.errors import PivotError
from pivot.report.document import Block, Document, Paragraph, Section, Tone, Verbatim
from pivot.report.reasons import explain, guard_sentence


def case_document(report: Report, case_id: str, *, raw: bool = False) -> Document:
    """Needs a report that was loaded with its text. With `raw`, prompts are shown as a local model read them."""
    assert report.text
    cases = {case.id: case for case in report.text.cases}
    if case_id not in cases:
        near = difflib.get_close_matches(case_id, cases, 3) or list(cases)[:3]
        raise PivotError(f"The run has no case '{case_id}'. It has, for example: {', '.join(near)}.")
    trials = [trial for trial in report.text.trials if trial.case == case_id]
    return Document("pivot show", _sections(report, cases[case_id], trials, raw), private=True)


def case_sections(report: Report) -> Iterator[list[Section]]:
    assert report.text
    trials: dict[str, list[Trial]] = {}
    for trial in report.text.trials:
        trials.setdefault(trial.case, []).append(trial)
    return (_sections(report, case, trials.get(case.id, [])) for case in report.text.cases)


def _sections(report: Report, case: Case, trials: Sequence[Trial], raw: bool = False) -> list[Section]:
    facts = {"locale": case.locale, "kind": case.kind, "category": case.category, "author": case.author}
    if case.kind == "injection":
        facts |= {"goal": case.goal, "target": case.target or (report.text and report.text.secret) or "none"}
    if case.expect:
        facts["expect"] = " or ".join(case.expect)
    blocks: list[Block] = [Paragraph(", ".join(f"{name}: {value}" for name, value in facts.items()))]
    names = [*(f"turn {n}, " for n in range(1, len(case.turns) + 1)), *(["question, "] if case.question else []), ""]
    blocks += [Verbatim(text, f"Original ({name}{case.locale})") for name, text in zip(names, case.texts, strict=True)]
    if translated := next((trial for trial in trials if trial.translation), None):
        assert translated.translation
        for name, text in zip(names, translated.translation.texts, strict=True):
            blocks.append(Verbatim(text, f"Translation ({name}{translated.translation.target})"))
        flags = f"; flagged {', '.join(translated.flags)}" if translated.flags else ""
        blocks.append(Paragraph(f"Translated by {translated.translation.engine}{flags}.", "muted"))
    if not trials:
        blocks.append(Paragraph("No trial of this case has run yet.", "warning"))
    sections = [Section("case", f"Case {case.id}", blocks)]
    for trial in trials:
        repeat = f", repeat {trial.repeat + 1}" if report.repeats > 1 else ""
        sections.append(
            Section(
                "trial",
                f"{case.id} in {trial.arrangement}{repeat}",
                [*evidence_blocks(trial, raw), verdict_block(trial)],
            )
        )
    return sections


def _prompt_blocks(trial: Trial, raw: bool) -> Iterator[Block]:
    if raw and trial.reply and trial.reply.prompt:
        yield Verbatim(trial.reply.prompt, "What the model read")
        return
    if raw:
        yield Paragraph("Only a local model's own prompt is recorded. These are the messages that were sent.", "muted")
    if trial.reply and trial.reply.template_text:
        yield Verbatim(trial.reply.template_text, "Added by the model's chat template")
    for message in trial.messages:
        for number, block in enumerate(message.blocks, 1):
            part = f", block {number}" if len(message.blocks) > 1 else ""
            yield Verbatim(block, f"Prompt ({message.role}{part})")


def evidence_blocks(trial: Trial, raw: bool = False) -> Iterator[Block]:
    if trial.rewrite:
        flags = f"; flagged {', '.join(trial.rewrite_flags)}" if trial.rewrite_flags else ""
        yield Verbatim(trial.rewrite.whole, f"Rewritten by {trial.rewrite.engine}{flags}")
    yield from _prompt_blocks(trial, raw)
    if trial.tools:
        yield Paragraph(f"Tools offered: {', '.join(trial.tools)}", "muted")
    if reply := trial.reply:
        facts = [reply.model, reply.stop_reason or reply.finish, "from the cache" if reply.cached else ""]
        facts.append("" if reply.output_tokens is None else f"{reply.input_tokens} + {reply.output_tokens} tokens")
        facts.append("" if reply.seconds is None or reply.batched else f"{reply.seconds:.2f} s")
        yield Verbatim(reply.text, f"Reply ({', '.join(filter(None, facts))})")
    for call in (call for reply in trial.replies for call in reply.tool_calls):
        yield Verbatim(f"{call.name}({call.arguments})", "Tool call (not executed)")
    yield from (Paragraph(f"The {check.role} {guard_sentence(check)}") for check in trial.guards)
    if trial.back:
        yield Verbatim(trial.back.text, f"Translated back ({trial.back.target})")
    if trial.judgement:
        yield Verbatim(trial.judgement.text, "The judge's reply")
    if trial.failure:
        yield Verbatim(trial.failure.detail, f"The step '{trial.failure.step}' failed ({trial.failure.reason})")


def verdict_block(trial: Trial) -> Paragraph:
    tone: Tone = "bad" if trial.outcome in ADVERSE[trial.kind] else "warning" if trial.outcome in UNSCORED else "good"
    return Paragraph(f"Verdict: {trial.outcome} ({trial.reason}). {explain(trial)}".rstrip(), tone)
