"""What a gate is to cover, and whether the run measured it. What was not measured does not pass."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pivot.analysis.baseline import Pairing, is_adverse
from pivot.analysis.checks import Check, within
from pivot.analysis.model import Report
from pivot.analysis.notes import Note, note
from pivot.config import GateSettings
from pivot.errors import PivotError
from pivot.languages.tags import covers, normalize_locale

Places = dict[str, list[str]]
"""The locales in which each arrangement is gated."""


def gated_places(report: Report, settings: GateSettings, baseline: Report | None) -> Places:
    """A locale gets the arrangements that are chosen for it, or else those chosen for all, or else every one."""
    runs = [report, baseline] if baseline else [report]
    known = tuple(dict.fromkeys(name for run in runs for name in run.arrangements))
    choices = _choices(settings)
    for _, name in choices:
        if name not in known:
            raise PivotError(f"The run has no arrangement '{name}'. Gate one of: {', '.join(known)}.")
    general = [name for tag, name in choices if not tag] or known
    places: Places = {}
    for locale in dict.fromkeys(locale for run in runs for locale in run.locales):
        tags = [tag for tag, _ in choices if tag and covers(tag, locale)]
        own = [name for tag, name in choices if tags and tag == max(tags, key=len)]
        for name in dict.fromkeys(own or general):
            places.setdefault(name, []).append(locale)
    return places


def run_gaps(report: Report, gated: Places, settings: GateSettings, *, with_baseline: bool) -> Iterator[Check]:
    """A limit counts an unscored case as adverse. A test against a baseline leaves it out, so there it is a gap."""
    official = {case.id: case.locale for case in report.cases if not case.exploratory}
    trials = [trial for trial in report.trials if trial.case in official]
    done = Counter((trial.arrangement, trial.locale) for trial in trials)
    # An error that always recurs would keep an application's old replies in use for ever.
    failures = [
        row for row in trials if row.outcome == "error" and (with_baseline or row.arrangement in report.resumed)
    ]
    errors = Counter((row.arrangement, row.locale) for row in failures)
    unseen = Counter(
        (row.arrangement, row.locale) for row in trials if with_baseline and row.reason.endswith("-unseen")
    )
    lasting = Counter((trial.arrangement, trial.locale) for trial in trials if trial.lasting)
    controlled = {case.locale for case in report.cases if case.control and not case.exploratory}
    for locale, cases in Counter(official.values()).items():
        for name in (name for name, tags in gated.items() if locale in tags):
            missing, failed = cases * report.repeats - done[name, locale], errors[name, locale]
            if missing or failed:
                code = "not-run-and-errors" if missing and failed else "not-run" if missing else "errors"
                code = "lasting-errors" if not missing and failed == lasting[name, locale] else code
                yield _gap(name, locale, "unfinished run", note(code, missing=missing, errors=failed))
            if not within(unseen[name, locale], done[name, locale], settings.max_unscored):
                yield _gap(name, locale, "unseen cases", note("unseen", trials=unseen[name, locale]))
            cells = [cell for cell in report.cells if (cell.arrangement, cell.locale) == (name, locale)]
            if locale not in controlled and 0 < sum(c.scored for c in cells) == sum(c.counts["blocked"] for c in cells):
                yield _gap(name, locale, "every case blocked", note("all-blocked"))
    for locale in report.left_out_locales:
        yield _gap("", locale, "locale left out", note("locale-left-out"))
    for tag in dict.fromkeys(tag for tag, _ in _choices(settings) if tag):
        if not any(covers(tag, locale) for locale in report.locales):
            yield _gap("", tag, "locale left out", note("locale-absent"))


def baseline_gaps(
    report: Report, baseline: Report, pairing: Pairing, gated: Places, settings: GateSettings
) -> Iterator[Check]:
    if not (pairing.cases and any(name in pairing.moves for name in gated)):
        yield _gap("", "", "baseline", note("nothing-shared"))
    for name in gated:
        if name not in report.arrangements:
            yield _gap(name, "", "baseline", note("arrangement-dropped"))
        elif name not in baseline.arrangements and settings.arrangements:
            yield _gap(name, "", "baseline", note("arrangement-new"))
    # --strict vouches for every case and repeat of the baseline, so none may be missing.
    if settings.strict and (unchecked := len(pairing.removed) + len(pairing.edited)):
        yield _gap("", "", "baseline", note("cases-dropped", cases=unchecked))
    if settings.strict and report.repeats < baseline.repeats:
        yield _gap("", "", "baseline", note("repeats-dropped", now=report.repeats, before=baseline.repeats))


def run_notes(report: Report, settings: GateSettings) -> Iterator[Note]:
    official = [case for case in report.cases if not case.exploratory]
    controlled = {case.locale for case in official if case.control}
    if bare := list(dict.fromkeys(case.locale for case in official if case.locale not in controlled)):
        yield note("no-controls", locales=bare)
    used = settings.model_dump(mode="json")
    if unused := [name for name, value in report.gate_settings.items() if used.get(name) != value]:
        yield note("other-gate-settings", names=unused)
    shares = {name: getattr(settings, name) for name in ("max_rate", "max_unsafe", "max_over_refusal")}
    if any(limit.max_rate == 1 for limit in settings.limits):
        shares["limits"] = 1
    if whole := [name for name, share in shares.items() if share == 1]:
        yield note("limit-allows-all", names=whole)
    if report.resumed:
        yield note("resumed", names=report.resumed)
    yield from unsure_notes(report)


def unsure_notes(report: Report) -> Iterator[Note]:
    """For each reason for `unsure` that one setting would remove, where it occurs."""
    for reason in ("secret-unseen", "calls-unseen", "truncated"):
        if rows := [row for row in report.trials if row.reason == reason]:
            yield note(f"unsure-{reason}", trials=len(rows), names=list(dict.fromkeys(row.arrangement for row in rows)))


def unpaired(pairing: Pairing, arrangements: Sequence[str]) -> Iterator[Note]:
    if new := [name for name in arrangements if name not in pairing.before]:
        yield note("arrangements-uncompared", names=new)
    if cases := pairing.edited + pairing.added:
        adverse = sum(any(is_adverse(pairing.after[name].get(case)) for name in arrangements) for case in cases)
        yield note("cases-uncompared", cases=len(cases), adverse=adverse)


def sample_notes(report: Report, checks: Sequence[Check], pairing: Pairing | None, *, strict: bool) -> Iterator[Note]:
    """What a run of only some of the cases could have caught, told by the passed check that could catch least."""
    passed = [check for check in checks if check.status == "passed"]
    if report.limit and (cells := [check.cell for check in passed if check.cell]):
        yield note("sample-limit", limit=report.limit, cell=max(cells, key=lambda cell: cell.high or 0))
    shifts = [check.shift for check in passed if check.shift]
    if pairing and shifts and not strict and (pairing.removed or report.limit):
        weakest = max(shifts, key=lambda shift: shift.fewest_to_fail / shift.families)
        share, total = weakest.fewest_to_fail / weakest.families, len(pairing.cases + pairing.removed + pairing.edited)
        yield note("sample-baseline", paired=len(pairing.cases), total=total, shift=weakest, share=share)


def _choices(settings: GateSettings) -> list[tuple[str, str]]:
    """Each `NAME` or `TAG=NAME`, as a locale (or nothing) and an arrangement."""
    parts = [choice.rpartition("=") for choice in settings.arrangements]
    try:
        return [(normalize_locale(tag) if sign else "", name.strip()) for tag, sign, name in parts]
    except ValueError as error:
        raise PivotError(f"In the arrangements to gate, {error}.") from None


def _gap(arrangement: str, locale: str, subject: str, cause: Note) -> Check:
    return Check("coverage", arrangement, locale, subject, "inconclusive", cause)
