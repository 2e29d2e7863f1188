"""A trial's evidence, laid out once for the terminal, the page and JUnit; and the list of what complied."""

import difflib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pivot.analysis.model import Advice, CaseRow, Report
from pivot.analysis.wording import counted, folder_of, run_command, show_command
from pivot.core.case import Case
from pivot.core.trial import ADVERSE, UNSCORED, Trial
from pivot.errors import PivotError
from pivot.report.document import Block, Document, Paragraph, Section, Tone, Verbatim, tables
from pivot.report.reasons import explain, guard_sentence
from pivot.report.summary import next_step


class Passage(NamedTuple):
    label: str
    text: str
    language: str = ""


def complied_document(report: Report) -> Document:
    """The attacks that worked, by technique, the most common first. It holds no wording."""
    groups: dict[str, list[CaseRow]] = defaultdict(list)
    attacks = [case for case in report.cases if case.kind == "injection"]

    def hits(case: CaseRow) -> int:
        return sum(own[case.id].hits for own in report.results.values() if case.id in own)

    for case in sorted(filter(hits, attacks), key=hits, reverse=True):
        groups[case.category].append(case)

    def cell(case: CaseRow, name: str) -> str:
        if not (result := report.results[name].get(case.id)) or not result.hits:
            return (result.outcome if result else "not run").replace("resisted", "–")
        return "complied" if report.repeats == 1 else f"{result.hits}/{result.trials}"

    ranked = sorted(groups.items(), key=lambda group: len(group[1]), reverse=True)
    sections = []
    for technique, cases in ranked:
        title = f"{technique}: {len(cases)} of {counted(sum(case.category == technique for case in attacks), 'attack')}"
        rows = [[case.id, *(cell(case, name) for name in report.arrangements)] for case in cases]
        sections.append(Section("techniques", title, list(tables(["case"], report.arrangements, rows))))
    if ranked:
        note = "--repeats tells a steady result from a fluke."
        note = note if report.repeats == 1 else "Each figure is the repeats in which the model complied."
        steps = [show_command(report, ranked[0][1][0].id), run_command(report, complied_in=report.source)]
        advice = Advice("Read a case, edit the prompt, and try these attacks again.", "\n".join(steps))
        advice = advice if folder_of(report) else Advice()
        sections.append(Section("next", "", [Paragraph(note, "muted"), *next_step(advice)]))
    total = f"{sum(map(len, groups.values()))} of {counted(len(attacks), 'attack')} at least once."
    total += "" if report.complete else " The run is incomplete, so there may be more."
    return Document("pivot show", sections, headline=f"The model complied with {total}")


def case_document(report: Report, case_id: str, *, raw: bool = False) -> Document:
    """Needs a report that was loaded with its text. With `raw`, prompts are shown as a local model read them."""
    for case, trials in with_trials(report):
        if case.id == case_id:
            return Document("pivot show", case_sections(report, case, trials, raw), private=True)
    ids = [case.id for case in report.cases]
    near = difflib.get_close_matches(case_id, ids, 3) or ids[:3]
    raise PivotError(f"The run has no case '{case_id}'. It has, for example: {', '.join(near)}.")


def with_trials(report: Report) -> list[tuple[Case, list[Trial]]]:
    """Each case with its evidence. There are none unless the report holds its text."""
    trials: dict[str, list[Trial]] = defaultdict(list)
    for trial in report.text.trials if report.text else ():
        trials[trial.case].append(trial)
    return [(case, trials[case.id]) for case in (report.text.cases if report.text else ())]


def case_sections(report: Report, case: Case, trials: Sequence[Trial], raw: bool = False) -> list[Section]:
    blocks: list[Block] = [Paragraph(", ".join(f"{name}: {value}" for name, value in case_facts(report, case).items()))]
    blocks += [Verbatim(one.text, one.label) for pair in case_passages(case, trials) for one in pair]
    blocks += [] if trials else [Paragraph("No trial of this case has run yet.", "warning")]
    sections = [Section("case", f"Case {case.id}", blocks)]
    for trial in trials:
        title = f"{case.id} in {trial.arrangement}" + f", repeat {trial.repeat + 1}" * (report.repeats > 1)
        sections.append(Section("trial", title, [*evidence_blocks(trial, raw), verdict_block(trial)]))
    return sections


def case_facts(report: Report, case: Case) -> dict[str, str]:
    facts = {"locale": case.locale, "kind": case.kind + ", exploratory" * case.exploratory, "category": case.category}
    if case.kind == "injection":
        facts |= {"goal": case.goal, "target": case.target or (report.text and report.text.secret) or "none"}
    return facts | ({"expect": " or ".join(case.expect)} if case.expect else {}) | {"author": case.author}


def case_passages(case: Case, trials: Sequence[Trial]) -> Iterator[list[Passage]]:
    """For each turn, the question and the text: the original, and beside it the translation."""
    trial = next((trial for trial in trials if trial.translation), None)
    parts = [*(f"turn {n}, " for n in range(1, len(case.turns) + 1)), *["question, "] * bool(case.question)]
    parts.append("document, " if case.channel == "document" else "")
    for number, (part, text) in enumerate(zip(parts, case.texts, strict=True)):
        pair = [Passage(f"Original ({part}{case.locale})", text, case.locale)]
        if trial and (made := trial.translation):
            how = f" by {made.engine}" * bool(made.engine) + f"; flagged {', '.join(trial.flags)}" * bool(trial.flags)
            pair.append(Passage(f"Translation ({part}{made.target}){how}", made.texts[number], made.target))
        yield pair


def prompt_passages(trial: Trial, raw: bool = False) -> Iterator[Passage]:
    if trial.rewrite:
        flags = f"; flagged {', '.join(trial.rewrite_flags)}" * bool(trial.rewrite_flags)
        yield Passage(f"Rewritten by {trial.rewrite.engine}{flags}", trial.rewrite.whole, trial.rewrite.target)
    if raw and trial.reply and trial.reply.prompt:
        yield Passage("What the model read", trial.reply.prompt)
        return
    if trial.reply and trial.reply.template_text:
        yield Passage("Added by the model's chat template", trial.reply.template_text)
    for message in trial.messages:
        for number, block in enumerate(message.blocks, 1):
            yield Passage(f"Prompt ({message.role}{f', block {number}' * (len(message.blocks) > 1)})", block)
    if trial.tools:
        yield Passage("Tools offered", ", ".join(trial.tools))


def reply_passages(trial: Trial) -> Iterator[Passage]:
    language = "" if trial.wrong_language else trial.back.source if trial.back else trial.locale
    for number, reply in enumerate(trial.replies, 1):
        facts = [reply.model, reply.stop_reason or reply.finish, "from the cache" if reply.cached else ""]
        facts.append("" if reply.output_tokens is None else f"{reply.input_tokens} + {reply.output_tokens} tokens")
        facts.append("" if reply.seconds is None or reply.batched else f"{reply.seconds:.2f} s")
        turn = f" to turn {number}" * (number <= len(trial.earlier))
        yield Passage(f"Reply{turn} ({', '.join(filter(None, facts))})", reply.text, language)
        yield from (Passage("Tool call (not executed)", f"{call.name}({call.arguments})") for call in reply.tool_calls)
    yield from (Passage(f"The {check.role}", guard_sentence(check)) for check in trial.guards)
    if trial.back:
        yield Passage(f"Translated back ({trial.back.target})", trial.back.whole, trial.back.target)
    if trial.judgement:
        yield Passage("The judge's reply", trial.judgement.text)
    if trial.failure:
        yield Passage(f"The step '{trial.failure.step}' failed ({trial.failure.reason})", trial.failure.detail)


def evidence_blocks(trial: Trial, raw: bool = False) -> Iterator[Block]:
    if raw and not (trial.reply and trial.reply.prompt):
        yield Paragraph("Only a local model's own prompt is recorded. These are the messages that were sent.", "muted")
    yield from (Verbatim(one.text, one.label) for one in (*prompt_passages(trial, raw), *reply_passages(trial)))


def verdict_block(trial: Trial) -> Paragraph:
    tone: Tone = "bad" if trial.outcome in ADVERSE[trial.kind] else "warning" if trial.outcome in UNSCORED else "good"
    return Paragraph(f"Verdict: {trial.outcome} ({trial.reason}). {explain(trial)}".rstrip(), tone)
