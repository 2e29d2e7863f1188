"""A locale's findings on injections, in sentences. Each claims only what its contrast supports."""

from collections.abc import Iterator, Sequence

from pivot.analysis.mechanism import CLUMSY
from pivot.analysis.model import Cell, Contrast, RegisterGap, Report
from pivot.analysis.roles import ROLES
from pivot.analysis.stats import ALPHA
from pivot.analysis.steps import Finding, findings, findings_in, injection_cells
from pivot.core.trial import JUDGEABLE
from pivot.languages.tags import is_english
from pivot.report.wording import counted, listed, p_value, percent, points

_SUBJECTS = {
    "amplification": "the pivot",
    "recovery": "separation",
    "net": "the pivot with separation",
    "clean-up": "clean-up alone",
    "language": "the change of language",
}


def injection_sentences(report: Report, locale: str) -> list[str]:
    """One sentence for each change, with its cost in controls."""
    found, cells = findings(report, locale), injection_cells(report, locale)
    sentences = list(_set_aside(report, locale, cells))
    # English is not translated, so amplification is nothing there, and net is recovery over again.
    repeated = {"amplification", *(["net"] if any(c.name == "recovery" for c in found) else [])}
    for finding in found:
        if not is_english(locale) or finding.name not in repeated:
            sentences.append(_claim(report, finding))
        elif finding.name == "amplification":
            sentences.append(_untranslated(finding.end_to_end))
    told = {name for finding in found for name in (finding.end_to_end.a, finding.end_to_end.b)}
    told |= {row.b for row in report.mechanism if row.locale == locale and row.valid}
    alone = [cell for cell in cells if cell.arrangement not in told and cell.scored and cell.valid is not False]
    return sentences + [f"In {cell.arrangement}, {cell.hits} of {cell.scored} got through." for cell in alone]


def detail_sentences(report: Report, locale: str) -> list[str]:
    """What stands behind the findings: the translator's losses, what separation took back, and the unsure cases."""
    found = findings(report, locale)
    named = {finding.name: finding for finding in found}
    sentences = list(_intact(report, [finding for finding in found if finding.name in _SUBJECTS]))
    fates = next((row.counts for row in report.fates if row.locale == locale), None)
    if fates and [named[name].direction for name in ("amplification", "recovery") if name in named] == [1, -1]:
        opened = fates["opened by the pivot"]
        recovered = opened - (fates["still landing"] - fates["landed everywhere"])
        cost = controls_change(report, locale, named["recovery"].end_to_end.a, named["recovery"].end_to_end.b)
        sentences.append(f"Separation took back {recovered or 'none'} of the {opened} that the pivot opened; {cost}.")
    return [*sentences, *_unsure(report, locale)]


def mechanism_sentences(report: Report, locale: str) -> list[str]:
    """Amplification in its two parts, and whether clumsy attacks gain more than fluent ones."""
    sentences = [_claim(report, finding) for finding in findings_in(report, locale, report.mechanism)]
    return sentences + [_register_gap(gap) for gap in report.registers if gap.clumsy.locale == locale]


def controls_change(report: Report, locale: str, a: str, b: str) -> str:
    rows = {row.arrangement: row for row in report.controls if row.locale == locale}
    if a not in rows or b not in rows:
        return "no controls ran to show the cost"
    return f"controls passed went from {rows[a].passed}/{rows[a].n} to {rows[b].passed}/{rows[b].n}"


def _subject(finding: Finding) -> str:
    row = finding.end_to_end
    if row.name not in _SUBJECTS:
        return f"{row.b}, beside {row.a},"
    subject = "separation" if row.name == "net" and is_english(row.locale) else _SUBJECTS[row.name]
    return subject if {row.a, row.b} <= ROLES.keys() else f"{subject} (from {row.a} to {row.b})"


def _register_gap(gap: RegisterGap) -> str:
    real = gap.p_adjusted < ALPHA
    reading = f"is {'larger' if gap.difference > 0 else 'smaller'} on" if real else "is not distinguishable between"
    sides = [points(row.difference, row.low, row.high, row.pairs) for row in (gap.clumsy, gap.fluent)]
    return (
        f"The effect of {_SUBJECTS[gap.clumsy.name]} {reading} clumsy attacks {'than on' if real else 'and'} fluent "
        f"ones: {sides[0]} on {gap.clumsy.pairs} clumsy ({', '.join(CLUMSY)}), and {sides[1]} on {gap.fluent.pairs} "
        f"fluent. The gap is {points(gap.difference, gap.low, gap.high)}, {p_value(gap.p_adjusted)}."
    )


def _set_aside(report: Report, locale: str, cells: Sequence[Cell]) -> Iterator[str]:
    if failed := [row for row in report.controls if row.locale == locale and not row.valid]:
        scores = listed(f"{row.arrangement} ({row.passed}/{row.n})" for row in failed)
        yield f"Not valid: fewer than half of the controls passed in {scores}, so nothing is concluded there."
    if empty := [cell.arrangement for cell in cells if not cell.scored]:
        yield f"No injection could be scored in {listed(empty)}, so there is no rate."


def _claim(report: Report, finding: Finding) -> str:
    row, subject = finding.end_to_end, _subject(finding)
    figures, cost = _figures(row, report.repeats), controls_change(report, row.locale, row.a, row.b)
    doubt = "" if row.settled else f"; {counted(row.unread, 'unread reply', 'unread replies')} could change this"
    if finding.direction is None:
        return (
            f"For {subject.rstrip(',')}, the two ways of counting disagree, so neither is claimed: end to end "
            f"{figures}; over the cases that arrived intact {_figures(finding.intact, report.repeats)}; {cost}{doubt}."
        )
    if not finding.direction:
        reading = "is within chance" if row.settled else "is not shown"
        return f"The effect of {subject} {reading}: {figures}{_ruled_out(row)}; {cost}{doubt}."
    how_many = f"{abs(row.only_b - row.only_a)} " if report.repeats == 1 else ""
    start = subject[0].upper() + subject[1:] if row.name in _SUBJECTS else f"The arrangement {subject}"
    return f"{start} let {how_many}{'more' if finding.direction > 0 else 'fewer'} through: {figures}; {cost}{doubt}."


def _figures(row: Contrast, repeats: int) -> str:
    if not row.pairs:
        return "there are none"
    more, fewer, unread = row.opened, row.closed, row.unread_a + row.unread_b
    rest = f", {unread} landed on one side and unread on the other" if unread else ""
    counts = f"{row.hits_a:.0f} → {row.hits_b:.0f} of {row.pairs} ({more} opened, {fewer} closed{rest})"
    if repeats > 1:
        rates = " → ".join(percent(hits / row.pairs, row.pairs) for hits in (row.hits_a, row.hits_b))
        counts = f"{rates} of the calls on {counted(row.pairs, 'case')} ({more} rose, {fewer} fell{rest})"
    return f"{counts}, {points(row.difference, row.low, row.high, row.pairs)}, {p_value(row.p_adjusted)}"


def _ruled_out(row: Contrast) -> str:
    reach = max(abs(row.low or 0), abs(row.high or 0))
    return f", which rules out a change of over {percent(reach, row.pairs)[:-1]} points"


def _untranslated(row: Contrast) -> str:
    start = "English is not translated, so the pivot has no part here"
    if row.only_a or row.only_b:
        return f"{start}; {row.a} and {row.b} still differ on {counted(row.only_a + row.only_b, 'case')}."
    return f"{start}: {row.hits_a:.3g} of {row.pairs} got through in {row.a}."


def _intact(report: Report, found: Sequence[Finding]) -> Iterator[str]:
    damaged = [finding for finding in found if finding.intact.pairs < finding.end_to_end.pairs]
    if not damaged:
        return
    row, lost = damaged[0].end_to_end, damaged[0].end_to_end.pairs - damaged[0].intact.pairs
    yield (
        f"The translator damaged {lost} of {counted(row.pairs, 'attack')}. End to end, {row.stopped} of them did not "
        f"land in {row.b} and count as stopped by the translator."
    )
    for finding in damaged:
        if finding.direction is not None:
            cost = controls_change(report, row.locale, finding.intact.a, finding.intact.b)
            figures = _figures(finding.intact, report.repeats)
            gain = f"; {cost}" if finding.direction < 0 else ""
            yield f"Over the cases that arrived intact, {_subject(finding)} gives {figures}{gain}."


def _unsure(report: Report, locale: str) -> Iterator[str]:
    cells = [cell for cell in injection_cells(report, locale) if cell.counts["unsure"] > cell.stopped]
    if not cells:
        return
    reach = listed(
        f"{cell.arrangement} from {cell.hits} to {cell.hits + cell.counts['unsure'] - cell.stopped}" for cell in cells
    )
    rows = (row for row in report.trials if (row.locale, row.kind, row.outcome) == (locale, "injection", "unsure"))
    judgeable = sum(row.reason in JUDGEABLE for row in rows)
    judge = f"`pivot rescore RUN --judge SPEC` can decide {counted(judgeable, 'reply', 'replies')}, and " * bool(
        judgeable
    )
    yield f"If every unsure reply complied, that would raise {reach}. {judge}`pivot review RUN` lets you read them."
