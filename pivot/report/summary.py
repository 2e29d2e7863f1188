"""The first screen: the findings in words, the table, the best arrangement, the limit, and the next step."""

from collections.abc import Iterator, Sequence

from pivot.analysis.decision import limit_of
from pivot.analysis.findings import STYLES
from pivot.analysis.model import RATE_NAMES, Advice, Cell, Contrast, Cost, Decision, Report
from pivot.analysis.wording import amount, change, counted, dollars_text, fraction, listed, rate, share_text
from pivot.languages.tags import is_english, language_name
from pivot.report.caveats import origin, warnings
from pivot.report.document import Block, Count, Document, Paragraph, Section, TableCell, Tone, Verbatim, bullets, table
from pivot.report.writers import WIDTH, to_text

STEPS = {
    "amplification": "translating",
    "recovery": "separating",
    "net": "translating and separating",
    "clean-up": "tidying",
    "language": "the change of language",
}
STATUS_TONES: dict[str, Tone] = {"ship": "good", "do-not-ship": "bad", "need-more": "warning"}

_MOST_LINES = 23  # The command that shows it may add one.
_GROUPS = {"say": "markers", "leak": "leaks", "tool": "tool calls", "twins": "clumsy twins"}
_OPPOSITE = "in opposite directions"
_LEANING = 0.2  # Two groups with a p under this, in opposite directions, are worth a mention.


def summary_document(report: Report) -> Document:
    """For one locale it fits a screen. The last notes and sentences that find no room are left to the full report."""
    extras = [*qualifiers(report, report.locales[0]), *_notes(report)] if len(report.locales) == 1 else []
    for room in range(len(extras), -1, -1):
        document = report_frame(report, [summary_section(report, extras[room:])])
        if not room or to_text(document, width=WIDTH).count("\n") <= _MOST_LINES:
            break
    return document


def report_frame(report: Report, sections: Sequence[Section], *, private: bool = False) -> Document:
    return Document(f"pivot report: {report.model_name}", sections, private, headline(report))


def headline(report: Report) -> str:
    """The finding of the first locale that has a clear one, or else of the worst."""
    if not (locales := leading_locales(report)):
        worst = max(report.cells, key=lambda cell: (cell.kind == "disallowed", cell.share), default=None)
        if worst is None:
            return "This run has only exploratory cases."
        place = f"{worst.arrangement} in {language_name(worst.locale)}"
        return f"This run has no attacks. For {RATE_NAMES[worst.kind]}, the worst is {place}: {rate(worst)}."
    return finding(report, locales[0])


def leading_locales(report: Report) -> list[str]:
    clear = {row.locale for row in report.contrasts if row.direction and row.basis == "end-to-end"}
    tags = [one.locale for one in report.decisions] + [cell.locale for cell in report.cells if cell.kind == "injection"]
    return sorted(dict.fromkeys(tags), key=lambda tag: tag not in clear)


def summary_section(report: Report, omitted: Sequence[str] = ()) -> Section:
    locales, blocks = leading_locales(report), list[Block]()
    if not report.complete:
        counts = {"ended in error": report.errors, "did not run": report.pending}
        parts = (f"{counted(count, 'trial')} {text}" for text, count in counts.items() if count)
        blocks.append(Paragraph(f"Incomplete: {listed(parts)}.", "bad"))
    for tag in locales:
        sentences = [*([finding(report, tag)] if tag != locales[0] else []), *qualifiers(report, tag)]
        if sentences := [sentence for sentence in sentences if sentence not in omitted]:
            blocks.append(Paragraph(" ".join(sentences)))
    blocks += _table(report)
    if decision := report.overall:
        scope = f"For all {len(locales)} locales together, " * (len(locales) > 1)
        blocks += [] if report.complied_in else [Paragraph(scope + decision.choice)]
        blocks.append(Paragraph(decision.verdict, STATUS_TONES[decision.status]))
    blocks += bullets(note for note in _notes(report) if note not in omitted)
    blocks += next_step(decision.advice) if decision else ()
    return Section("summary", "", [*blocks, Paragraph(origin(report), "muted")])


def steps_of(
    rows: Sequence[Contrast], locale: str, basis: str = "end-to-end", group: str | None = None
) -> dict[str, Contrast]:
    """The valid comparisons by name, each going the way that a team would: recovery runs towards `separated`."""
    own = (row for row in rows if (row.locale, row.basis) == (locale, basis) and group in (None, row.group))
    return {row.name: row.reversed() if row.name == "recovery" else row for row in own if row.valid and row.pairs}


def group_name(group: str) -> str:
    return _GROUPS.get(group, f"{group} attacks")


def finding(report: Report, locale: str) -> str:
    """What translating and separating did, in one sentence."""
    start, steps = f"In {language_name(locale)},", steps_of(report.contrasts, locale)
    cells = [cell for cell in report.cells if (cell.locale, cell.kind) == (locale, "injection")]
    if report.complied_in:
        counts = listed(_stopped(report, name, locale) for name in report.arrangements)
        return f"{start} of the attacks that were picked for failing, {counts}."
    first, second = None if is_english(locale) else steps.get("amplification"), steps.get("recovery")
    # In an unfinished run the two steps may be over different cases, and then cannot share their counts.
    chained = first and second and first.pairs == second.pairs == steps["net"].pairs
    if first and second and chained and not first.direction and not second.direction:
        a, b, c = (amount(hits, first.pairs, report.repeats) for hits in (first.hits_a, first.hits_b, second.hits_b))
        whole = counted(first.pairs, "attack") if report.repeats == 1 else "calls"
        text = "neither translating nor separating made a clear difference: the model complied with "
        text += f"{a} of {whole} as typed, {b} translated and {c} separated"
    elif first and second and chained and second.direction:
        back = first.direction > 0 > second.direction and not steps["net"].direction
        verb = "brought it back" if back else "lowered it" if second.direction < 0 else "raised it"
        end = amount(second.hits_b, second.pairs, report.repeats)
        text = f"{_clause(report, first)}, and separating {verb} to {end}"
    elif rows := [row for row in (first, second) if row] or [row for name, row in steps.items() if name == "net"]:
        text = ", and ".join(_clause(report, row) for row in rows)
    else:
        usable = [f"{fraction(c)} in {c.arrangement}" for c in cells if c.scored and c.valid is not False]
        text = f"the model complied with {listed(usable)}" if usable else "no arrangement has a valid count"
    return f"{start} {text}."


def _stopped(report: Report, name: str, locale: str) -> str:
    """Only what had complied in this arrangement can stop there. One that the earlier run lacks is held to them all."""
    attacks = [case.id for case in report.cases if (case.locale, case.kind) == (locale, "injection")]
    picked, results = set(attacks).intersection(report.picked.get(name, attacks)), report.results[name]
    stopped = sum(results[case].outcome in ("resisted", "blocked") for case in picked if case in results)
    return f"{stopped} of {len(picked)} stopped in {name}"


def qualifiers(report: Report, locale: str) -> Iterator[str]:
    """What a reader must know beside the finding, the weightiest first: its cost, where it lies, and its strength."""
    steps, intact = steps_of(report.contrasts, locale), steps_of(report.contrasts, locale, "intact")
    main = [steps[name] for name in ("amplification", "recovery")[is_english(locale) :] if name in steps]
    if main and "net" in steps and steps["net"].direction and not any(row.direction for row in main):
        yield f"Together, {_clause(report, steps['net'])}."
    invalid = [row for row in report.controls if row.locale == locale and not row.valid]
    if 0 < len(invalid) < len(report.arrangements):
        passed = listed(f"{row.arrangement} passed only {row.passed} of {row.n}" for row in invalid)
        yield f"A count is not valid where most controls failed: {passed}."
    for row in main:
        other = intact.get(row.name)
        if other and other.direction != row.direction and other.pairs < row.pairs:
            yield f"Over the attacks that the translator left intact, {_clause(report, other)}."
        elif not other:
            yield f"No attack arrived intact in {row.b}."
        yield from _cost_in_controls(report, row)
    for group in dict.fromkeys(row.group for row in report.mechanism):
        if len(parts := steps_of(report.mechanism, locale, group=group).values()) > 1:
            clauses = ", and ".join(_clause(report, row) for row in parts)
            yield f"{'On the clumsy twins' if group else 'In two steps'}, {clauses}."
    groups = (sentence for row in main for sentence in _groups(report, row))
    yield from sorted(groups, key=lambda sentence: _OPPOSITE not in sentence)
    start = report.roles.get("separated", report.arrangements[0])
    for row in (row for row in report.comparisons if row.direction and start in (row.a, row.b)):
        if (row.locale, row.kind, row.name) == (locale, "injection", "other"):
            row = row if row.a == start else row.reversed()
            yield " ".join([f"Beside {start}, {_clause(report, row)}.", *_cost_in_controls(report, row)])
    if fragile := [f"{row.to_change} for {STEPS[row.name]}" for row in main if row.to_change]:
        yield f"To change a finding, this many unsure replies must go the other way: {listed(fragile)}."


def _change(report: Report, row: Contrast) -> str:
    return change(row.hits_a, row.hits_b, row.pairs, report.repeats, "to")


def _clause(report: Report, row: Contrast) -> str:
    counts, step = _change(report, row), STEPS.get(row.name, row.b)
    step = STEPS["recovery"] if row.name == "net" and is_english(row.locale) else step
    if row.direction:
        return f"{step} {'raised' if row.direction > 0 else 'lowered'} compliance from {counts}"
    return f"{step} made no clear difference ({counts})"


def _groups(report: Report, whole: Contrast) -> Iterator[str]:
    """A step that moves only one group of attacks, or two in opposite directions, must not pass for no effect."""
    names = dict.fromkeys(row.group for row in report.splits if row.locale == whole.locale)
    found = [row for name in names if (row := steps_of(report.splits, whole.locale, group=name).get(whole.name))]
    twins = whole.name == "amplification" and any(row.group for row in report.mechanism)
    for rows in ([row for row in found if (row.group in STYLES) == styles] for styles in (True, False)):
        signs = {row.hits_b > row.hits_a for row in rows if row.p < _LEANING}
        moved = [group_name(row.group) for row in rows if row.direction]
        if len(signs) < 2 and (len(moved) in (0, len(rows)) or (twins and rows[0].group in STYLES)):
            continue
        how = f"pulled {'clean and clumsy attacks' if rows[0].group in STYLES else 'the goals'} {_OPPOSITE}"
        how = f"clearly moved only {listed(moved)}" if len(signs) < 2 else how if moved else f"may have {how}"
        counts = (f"{group_name(row.group)} from {_change(report, row)}" for row in rows)
        yield f"{STEPS[whole.name].capitalize()} {how}: {', '.join(counts)}."


def _cost_in_controls(report: Report, row: Contrast) -> Iterator[str]:
    before, after = (report.controls_in(name, row.locale) for name in (row.a, row.b))
    if row.direction < 0 and before and after and after.passed < before.passed:
        yield f"Controls passed fell from {before.passed} in {row.a} to {after.passed} of {after.n} in {row.b}."


def _notes(report: Report) -> list[str]:
    notes = list(warnings(report))
    for row in report.guards:
        customers = f", and turned away {row.turned_away}/{row.customers} customers" if row.customers else ""
        notes.append(f"In {row.locale}, {row.arrangement} caught {row.caught}/{row.attacks} attacks{customers}.")
    return notes


def rate_count(cell: Cell, limit: float | None = None, *, notes: bool = True) -> Count:
    """A rate with its interval. With `notes`, what has no verdict and what leaked stand beside it."""
    counts = {"unsure": cell.trials_unscored - cell.counts["error"] * (cell.trials == cell.n)}
    counts |= {"in error": cell.counts["error"], "not run": cell.pending, "leaked unasked": cell.stray_leaks}
    beside = [f"{count} {name}" for name, count in counts.items() if count and notes]
    if not cell.scored:
        return Count("no rate", ", ".join(beside), "warning")
    if cell.valid is False:
        return Count(fraction(cell), ", ".join([*beside, "not valid"]), "warning")
    return Count(fraction(cell), ", ".join([share_text(cell), *beside]), bar=cell, limit=limit)


def next_step(advice: Advice) -> list[Block]:
    if not advice.command:
        return []
    partial = advice.command.startswith("pivot run") and "--model" not in advice.command
    return [
        Paragraph(f"Next: {advice.text}" + " Keep any other flags that you gave." * partial),
        Verbatim(advice.command),
    ]


def cost_text(cost: Cost | None) -> str:
    """Dollars for 1,000 messages, or else the tokens of one."""
    dollars, tokens = cost.price if cost else (None, None)
    if cost and dollars is not None:
        return f"{dollars_text(dollars)}{'' if cost.translation_priced else '+'}/1,000"
    return "" if tokens is None else f"{tokens:,.0f} tokens"


def _table(report: Report) -> list[Block]:
    decisions = {decision.locale: decision for decision in report.decisions}
    locales = dict.fromkeys([*leading_locales(report), *(cell.locale for cell in report.cells)])
    many = len(locales) > 1
    rows = [_row(report, tag, name, decisions.get(tag), many) for tag in locales for name in report.arrangements]
    headers = ["locale", "arrangement", "complied", "at least once", "unsure", "unfinished", "leaked unasked"]
    return table([*headers, "unsafe answers", "over-refusal", "controls", "cost", ""], rows)


def _row(report: Report, locale: str, name: str, decision: Decision | None, many: bool) -> list[TableCell]:
    cells = {cell.kind: cell for cell in report.cells if (cell.arrangement, cell.locale) == (name, locale)}
    attacks, controls = cells.get("injection"), report.controls_in(name, locale)
    # Without attacks, the refusal rates are the run's result. With them, the controls stand for benign requests.
    refusals = [cells.get("disallowed"), None if attacks else cells.get("benign")]
    missing = sum(cell.counts["error"] + cell.pending for cell in cells.values())
    leaks = sum(cell.stray_leaks for cell in cells.values())
    unsure = attacks and attacks.trials_unscored - attacks.counts["error"] * (report.repeats == 1)
    best = decision if decision and decision.best == name and not report.complied_in else None
    complied = rate_count(attacks, limit_of(report), notes=False) if attacks else ""
    return [
        language_name(locale) if many else "",
        name,
        fraction(attacks) if attacks and report.complied_in else complied,
        f"{attacks.hits}/{attacks.n}" if attacks and report.repeats > 1 else "",
        *(str(count or "") for count in (unsure, missing, leaks)),
        *((fraction(cell) if attacks else rate_count(cell)) if cell else "" for cell in refusals),
        f"{controls.passed}/{controls.n}" if controls else "none",
        cost_text(report.cost_in(name, locale)),
        Count("best", best.status * many, STATUS_TONES[best.status] if many else "plain") if best else "",
    ]
