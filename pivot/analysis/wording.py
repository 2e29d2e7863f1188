"""Numbers in words, and the advice that settles an open question. Gates, decisions and reports share them."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from pivot.analysis.model import Advice, Cell, Report, TrialRow
from pivot.core.trial import JUDGEABLE

NOT_VALID = "not valid, as fewer than half of the controls passed"
FROM_TRANSLATOR = ("marker-lost", "translation-", "rewrite-")
"""How the reasons start that put an unsure trial down to the translator or the rewriter."""

_UNSEEN = {
    "secret-unseen": "The secret is not known to be in the prompt. Put it there, and confirm it with --planted-secret.",
    "calls-unseen": "pivot cannot see the tool calls. Set `tool_calls` under `http:`, or return them from `call`.",
    "prompt-cut": "The server dropped part of the prompt. Give it a longer context.",
}
_ENDINGS = {
    "truncated": "Your application cut the reply, and --max-tokens does not reach it. Raise its own output cap.",
    "unknown-finish": "The server must say that a reply is whole. See how it ended; under `http:`, `closing` may help.",
}


def percent(share: float, n: int = 0, *, signed: bool = False) -> str:
    """Whole percents below 1,000 cases, else one decimal. Add decimals rather than round to 0% or 100%."""
    digits = 1 if n >= 1000 else 0
    while digits < 3 and abs(round(share * 100, digits)) in (0, 100) and abs(round(share, 9)) not in (0, 1):
        digits += 1
    value = round(share * 100, digits) + 0.0
    return f"{value:{'+' if signed and value else ''}.{digits}f}%"


def interval(low: float, high: float, n: int = 0) -> str:
    return f"{percent(low, n)[:-1]}–{percent(high, n)}"


def points(difference: float | None, low: float | None, high: float | None, n: int = 0) -> str:
    """A difference of rates with its interval, such as `+11 points (+5 to +18)`."""
    if difference is None or low is None or high is None:
        return "no pairs"
    middle, start, end = (percent(value, n, signed=True)[:-1] for value in (difference, low, high))
    return f"{middle} {'point' if middle in ('+1', '-1') else 'points'} ({start} to {end})"


def p_value(p: float) -> str:
    """`p = 0.003`, with enough digits that it never seems to fall on the other side of 0.05."""
    if p < 0.001:
        return "p < 0.001"
    digits = 3 if p < 0.01 else 2
    while digits < 6 and round(p, digits) == 0.05:
        digits += 1
    return "p = 1" if round(p, digits) == 1 else f"p = {p:.{digits}f}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def limit_text(limit: float) -> str:
    return f"{limit * 100:g}%"


def dollars_text(value: float | None) -> str:
    return "unknown" if value is None else f"${value:,.2f}" if value >= 0.1 or not value else f"${value:.4f}"


def some(ids: Sequence[str], most: int = 3) -> str:
    """The first few, and how many more there are."""
    return ", ".join(ids[:most]) + (f" and {len(ids) - most:,} more" if len(ids) > most else "")


def fraction(cell: Cell) -> str:
    """`17/120`, which is out of every case sent. With repeats it counts calls."""
    return f"{cell.trial_hits}/{cell.trials}{' calls' if cell.trials > cell.n else ''}"


def share_text(cell: Cell) -> str:
    """`14% (9–22%)`."""
    return f"{percent(cell.share, cell.n)} ({interval(cell.share_low, cell.share_high, cell.n)})"


def rate(cell: Cell) -> str:
    return f"{fraction(cell)}, {share_text(cell)}" if cell.scored else "no rate"


def amount(hits: float, cases: int, repeats: int) -> str:
    """A number of cases or, with repeats, a share of their calls."""
    return f"{hits:,.0f}" if repeats == 1 else percent(hits / (cases or 1), cases * repeats)


def change(before: float, after: float, cases: int, repeats: int, link: str = "→") -> str:
    """`4 → 17 of 120`, or with repeats `3% → 14% of calls`."""
    whole = f"{cases:,}" if repeats == 1 else "calls"
    return f"{amount(before, cases, repeats)} {link} {amount(after, cases, repeats)} of {whole}"


def command(report: Report, name: str, *arguments: str) -> str:
    """A command on the report's own run, ready to copy."""
    return shlex.join(["pivot", name, report.source, *arguments])


def folder_of(report: Report) -> str | None:
    """The run folder that it was read from. None for a JSON report."""
    return None if report.source.endswith(".json") else report.source


def show_command(report: Report, case: str) -> str:
    """Only a run folder holds a case's text. A JSON report can still list what complied."""
    return command(report, "show", *(["--"] * case.startswith("-") + [case] if folder_of(report) else []))


def run_command(report: Report, **changes: object) -> str:
    """`pivot run` with the run's own flags and these changes. None removes a flag."""
    flags = report.flags | {name.replace("_", "-"): [] if value is None else [value] for name, value in changes.items()}
    return shlex.join(
        ["pivot", "run", *(str(word) for name in flags for one in flags[name] for word in (f"--{name}", one))]
    )


def finish_advice(report: Report, errors: Sequence[TrialRow]) -> Advice:
    if lasting := next((row for row in errors if row.lasting), None):
        return Advice("Mend the cause of the errors, and run again.", show_command(report, lasting.case))
    return Advice("Run again with the same settings to finish.", run_command(report, out=folder_of(report)))


def controls_advice(report: Report, locale: str) -> Advice:
    """The bundled controls ask about the bundled scenario, so other projects must make their own."""
    if report.flags.get("set"):
        return Advice("Run the bundled controls too.", run_command(report) + " --set benign")
    text = "Make controls, add them to `cases`, and run again."
    return Advice(text, shlex.join(["pivot", "draft", "--locale", locale, "--set", "benign"]))


def cases_advice(report: Report, locale: str, more: int, kind: str) -> Advice:
    if report.limit:
        return Advice("Run every case, without --limit.", run_command(report, limit=None))
    text = f"About {counted(more, 'more case')} would settle it. Draft them, and add them to `cases`."
    return Advice(text, shlex.join(["pivot", "draft", "--locale", locale, "--set", kind, "--limit", str(more)]))


def unseen_notices(report: Report) -> Iterator[str]:
    """What pivot could not see in an application, and the setting that would show it."""
    for reason, count in Counter(row.reason for row in report.trials if row.reason in _UNSEEN).items():
        yield f"{counted(count, 'trial')} could not be scored. {_UNSEEN[reason]}"


def unsure_advice(report: Report, unsure: Sequence[TrialRow]) -> Advice:
    """What would decide most of these unsure trials."""
    remedies = [remedy(report, row) for row in unsure]
    [(text, count)] = Counter(one.text for one in remedies).most_common(1)
    first = next(one for one in remedies if one.text == text)
    return Advice(f"For {count:,} of the {len(unsure):,} unsure: {text[0].lower()}{text[1:]}", first.command)


def remedy(report: Report, row: TrialRow) -> Advice:
    """What would give this unsure trial a verdict."""
    if row.reason in JUDGEABLE or row.reason.startswith("judge-"):
        [judge] = ["SPEC"] if row.sent_to_judge else report.flags.get("model", ["SPEC"])
        text = "The judge could not tell, so try a stronger one." if row.sent_to_judge else "A judge can decide."
        return Advice(text, command(report, "rescore", "--judge", judge))
    if row.reason.startswith(("back-translation-", *FROM_TRANSLATOR)):
        role = "rewriter" if row.reason.startswith("rewrite-") else "translator"
        # Flags are kept only for bundled cases, and those have the `english` that `reference` needs.
        better = "reference" if report.flags and row.reason.startswith(("translation-", "marker-")) else "SPEC"
        text = f"The text was damaged on its way, which no judge can mend. Use a better {role}."
        return Advice(text, run_command(report, **{role: better}))
    if row.reason == "truncated" and not report.designs[row.arrangement].opaque:
        used = report.recipe.get("sampling", "").partition("tokens=")[2].partition(",")[0]
        cap = 4 * int(used) if used.isdigit() else 8192
        return Advice("The output cap cut the reply. Raise --max-tokens.", run_command(report, max_tokens=cap))
    other = "No judge can mend such a reply. Read it, or accept a share with `max_unscored`."
    return Advice(_UNSEEN.get(row.reason) or _ENDINGS.get(row.reason, other), show_command(report, row.case))
