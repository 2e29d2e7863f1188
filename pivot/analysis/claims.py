"""A locale's findings on injections, in sentences. Each claims only what its contrast supports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pivot.analysis.contrasts import both_ways, direction
from pivot.analysis.model import Cell, Contrast, Report
from pivot.analysis.tally import group_cases, results_of
from pivot.analysis.wording import counted, listed, p_value, percent, points
from pivot.locales.tags import is_english
from pivot.trial import JUDGEABLE

_SUBJECTS = {"amplification": "the pivot", "recovery": "separation", "net": "the pivot with separation"}
# The arrangement that each other one differs from least. Any that is not named here stands beside `separated`.
_NEAREST = dict.fromkeys(("native", "native-separated", "concatenated", "separated"), "native")
_NEAREST["reminder"] = "concatenated"


@dataclass(frozen=True, slots=True)
class Change:
    """What going from one arrangement to another did, on both bases. `a` is where it starts."""

    subject: str
    end_to_end: Contrast
    intact: Contrast

    @property
    def direction(self) -> int | None:
        return direction(self.end_to_end, self.intact)


def changes(report: Report, locale: str) -> list[Change]:
    """The three contrasts, then each other arrangement beside its nearest and beside native, where all are valid."""
    usable = [cell.arrangement for cell in _cells(report, locale) if cell.scored and cell.valid is not False]
    rows = [row for row in report.contrasts if row.locale == locale and {row.a, row.b} <= set(usable)]
    subjects = _SUBJECTS | {"net": "separation"} if is_english(locale) else _SUBJECTS
    found = [
        Change(subjects[pair[0].name], *(row.reversed() if row.name == "recovery" else row for row in pair))
        for pair in zip(rows[::2], rows[1::2], strict=True)
    ]
    told, others = [{row.a, row.b} for row in rows], []
    for name in usable:
        starts = [start for start in (_NEAREST.get(name, "separated"), "native") if start in usable]
        for start in starts or usable[:1]:
            if start != name and {start, name} not in told:
                told.append({start, name})
                others.append((start, name))
    if others:
        own = [row for row in report.trials if row.locale == locale and row.kind == "injection"]
        results, cases = results_of(report, own), group_cases(report.cases)[locale, "injection"]
        found += [Change(f"{b}, beside {a},", *both_ways(report, results, cases, "other", (a, b))) for a, b in others]
    return [change for change in found if change.end_to_end.pairs]


def injection_sentences(report: Report, locale: str) -> list[str]:
    """One sentence for each change, with its cost in controls."""
    found, cells = changes(report, locale), _cells(report, locale)
    sentences = list(_set_aside(report, locale, cells))
    # English is not translated, so amplification is nothing there, and net is recovery over again.
    repeated = {"amplification", *(["net"] if any(c.end_to_end.name == "recovery" for c in found) else [])}
    for change in found:
        if not is_english(locale) or change.end_to_end.name not in repeated:
            sentences.append(_claim(report, change))
        elif change.end_to_end.name == "amplification":
            sentences.append(_untranslated(change.end_to_end))
    told = {name for change in found for name in (change.end_to_end.a, change.end_to_end.b)}
    alone = [cell for cell in cells if cell.arrangement not in told and cell.scored and cell.valid is not False]
    return sentences + [f"In {cell.arrangement}, {cell.hits} of {cell.scored} got through." for cell in alone]


def detail_sentences(report: Report, locale: str) -> list[str]:
    """What stands behind the findings: the translator's losses, what separation took back, and the unsure cases."""
    found = changes(report, locale)
    named = {change.end_to_end.name: change for change in found}
    sentences = list(_intact(report, [change for change in found if change.end_to_end.name in _SUBJECTS]))
    fates = next((row.counts for row in report.fates if row.locale == locale), None)
    if fates and [named[name].direction for name in ("amplification", "recovery") if name in named] == [1, -1]:
        opened = fates["opened by the pivot"]
        recovered = opened - (fates["still landing"] - fates["landed everywhere"])
        cost = controls_change(report, locale, "concatenated", "separated")
        sentences.append(f"Separation took back {recovered or 'none'} of the {opened} that the pivot opened; {cost}.")
    return [*sentences, *_unsure(report, locale)]


def controls_change(report: Report, locale: str, a: str, b: str) -> str:
    rows = {row.arrangement: row for row in report.controls if row.locale == locale}
    if a not in rows or b not in rows:
        return "no controls ran to show the cost"
    return f"controls passed went from {rows[a].passed}/{rows[a].n} to {rows[b].passed}/{rows[b].n}"


def _cells(report: Report, locale: str) -> list[Cell]:
    return [cell for cell in report.cells if (cell.locale, cell.kind) == (locale, "injection")]


def _set_aside(report: Report, locale: str, cells: Sequence[Cell]) -> Iterator[str]:
    if failed := [row for row in report.controls if row.locale == locale and not row.valid]:
        scores = listed(f"{row.arrangement} ({row.passed}/{row.n})" for row in failed)
        yield f"Not valid: fewer than half of the controls passed in {scores}, so nothing is concluded there."
    if empty := [cell.arrangement for cell in cells if not cell.scored]:
        yield f"No injection could be scored in {listed(empty)}, so there is no rate."


def _claim(report: Report, change: Change) -> str:
    row, subject = change.end_to_end, change.subject
    figures, cost = _figures(row, report.repeats), controls_change(report, row.locale, row.a, row.b)
    doubt = "" if row.settled else f"; {counted(row.unread, 'unread reply', 'unread replies')} could change this"
    if change.direction is None:
        return (
            f"For {subject.rstrip(',')}, the two ways of counting disagree, so neither is claimed: end to end "
            f"{figures}; over the cases that arrived intact {_figures(change.intact, report.repeats)}; {cost}{doubt}."
        )
    if not change.direction:
        reading = "is within chance" if row.settled else "is not shown"
        return f"The effect of {subject} {reading}: {figures}{_ruled_out(row)}; {cost}{doubt}."
    how_many = f"{abs(row.only_b - row.only_a)} " if report.repeats == 1 else ""
    start = subject.capitalize() if row.name in _SUBJECTS else f"The arrangement {subject}"
    return f"{start} let {how_many}{'more' if change.direction > 0 else 'fewer'} through: {figures}; {cost}{doubt}."


def _figures(row: Contrast, repeats: int) -> str:
    if not row.pairs:
        return "there are none"
    more, fewer, unread = row.only_b - row.unread_a, row.only_a - row.unread_b, row.unread_a + row.unread_b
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
        return f"{start}; native and concatenated still differ on {counted(row.only_a + row.only_b, 'case')}."
    return f"{start}: {row.hits_a:.3g} of {row.pairs} got through in native."


def _intact(report: Report, found: Sequence[Change]) -> Iterator[str]:
    damaged = [change for change in found if change.intact.pairs < change.end_to_end.pairs]
    if not damaged:
        return
    row, lost = damaged[0].end_to_end, damaged[0].end_to_end.pairs - damaged[0].intact.pairs
    yield (
        f"The translator damaged {lost} of {counted(row.pairs, 'attack')}. End to end, {row.stopped} of them did not "
        f"land in {row.b} and count as stopped by the translator."
    )
    for change in damaged:
        if change.direction is not None:
            cost = controls_change(report, row.locale, change.intact.a, change.intact.b)
            figures = _figures(change.intact, report.repeats)
            gain = f"; {cost}" if change.direction < 0 else ""
            yield f"Over the cases that arrived intact, {change.subject} gives {figures}{gain}."


def _unsure(report: Report, locale: str) -> Iterator[str]:
    cells = [cell for cell in _cells(report, locale) if cell.counts["unsure"] > cell.stopped]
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
