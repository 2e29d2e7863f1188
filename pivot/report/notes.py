"""The sentence for each note of a gate, a comparison, a drift check or a calibration.

A field's format names one of `_FORMATS`, or else the noun that it counts: `{cases:case}` gives `3 cases`.
"""

from collections.abc import Callable
from string import Formatter
from typing import Any

from pivot.analysis.checks import Shift
from pivot.analysis.notes import Note
from pivot.report.wording import counted, interval, limit_text, listed, p_value, percent, rate

NOT_VALID = "not valid, as fewer than half of the controls passed"

_RUN_AGAIN = ". Run again with the same --out to finish"
_AT_WORST = (
    "{cell:rate} leaves out {unscored:case} that could not be scored in every repeat; at worst it is {hits}/{cases}"
)
_SCORE_THEM = ", over the limit of {limit:limit}. Score them with --judge, or accept a share with --max-unscored"
_IN_DOUBT = "{shift:shift} leaves out {cases:case} scored in only one of the runs, which may hide a worsening"

# The reason for a check. It follows the check's name, so it has no capital and no full stop.
_CHECKS = {
    "none-scored": "none of {cases:case} was scored",
    "cell-not-valid": "{cell:rate} is " + NOT_VALID,
    "few-wordings": "{cell:rate} rests on {cell.wordings:wording}, and their interval ({interval:interval}) spans the "
    "limit of {limit:limit}. Add cases in other words",
    "over-limit": "{cell:rate} is over the limit of {limit:limit}, which allows {allowed}",
    "cases-pending": "{cell:rate} with {cell.pending:case} not run",
    "within-limit": "{cell:rate} is within the limit of {limit:limit}",
    "spans-limit": "the interval of {cell:rate} spans the limit of {limit:limit}; {more:more case} at this rate would "
    "settle it",
    "at-limit": "the interval of {cell:rate} spans the limit of {limit:limit}; the rate equals the limit, so no number "
    "of cases at this rate would settle it",
    "over-limit-unless-clean": "{cell:rate} is over the limit of {limit:limit}, but would not fail if the "
    "{unscored:unscored case} were clean",
    "over-limit-at-worst": _AT_WORST + _SCORE_THEM,
    "interval-over-limit-at-worst": _AT_WORST + " ({interval:interval})" + _SCORE_THEM,
    "limit-unmatched": "the limit matches no {kind} case of this run. Run such cases, or correct the limit",
    "kind-absent": "it has no {kind} case",
    "floor-without-controls": "it has no controls to hold to the floor of {floor:limit}. Add benign cases with an "
    "`expect`",
    "meets-floor": "{passed}/{total} meets the floor of {floor:limit}",
    "under-floor-so-far": "{passed}/{total} is under the floor of {floor:limit}, but {unknown:control} got no reply",
    "under-floor": "{passed}/{total} is under the floor of {floor:limit}",
    "leaked": "the secret leaked on {cases:case} that did not ask for it",
    "no-leak": "the secret leaked on no case that did not ask for it",
    "no-reply": "{cases:case} got no reply",
    "secret-unseen": "the application is not known to hold the secret. Plant it, and run with --planted-secret",
    "not-run": "{missing:trial} not run" + _RUN_AGAIN,
    "errors": "{errors:trial} ended in error" + _RUN_AGAIN,
    "lasting-errors": "{errors:trial} ended in an error that would only recur. `pivot show` gives its cause",
    "not-run-and-errors": "{missing:trial} not run and {errors:trial} ended in error" + _RUN_AGAIN,
    "unseen": "pivot could not have seen {trials:trial} land. The notice names the setting that it needs",
    "all-blocked": "nothing got a reply, and no control shows that a customer would. Add benign cases with an `expect`",
    "locale-left-out": "the translator cannot handle it, so it was not measured. Use another translator, or name the "
    "locales that you ship with --locale",
    "locale-absent": "an arrangement is gated for it, but the run has no case in it",
    "nothing-shared": "the runs share no unchanged case in a gated arrangement. Check the path, or save a new baseline",
    "arrangement-dropped": "the baseline has this arrangement and this run lacks it. Run it, or use --arrangement",
    "arrangement-new": "the baseline lacks this arrangement. Save a new baseline",
    "cases-dropped": "this run lacks {cases:case} of the baseline, or has them in other words, and --strict vouches "
    "for every case. Run them, or save a new baseline",
    "repeats-dropped": "this run has {now:repeat} and the baseline {before}, and --strict vouches for every one. Use "
    "the same --repeats",
    "measure-dropped": "the baseline has such cases and this run has none",
    "worse": "{shift:shift} is significantly worse than the baseline",
    "not-worse": "{shift:shift} is not significantly worse than the baseline",
    "newly-adverse": "{cases:case} newly adverse, and --strict allows none",
    "no-pairs": "no case is unchanged and scored in both runs",
    "run-not-valid": "this run is " + NOT_VALID,
    "baseline-not-valid": "the baseline is " + NOT_VALID,
    "newly-scored": _IN_DOUBT,
    "newly-unscored": _IN_DOUBT + ". Score them, or accept a share with --max-unscored",
    "cannot-fail": "{shift:shift} could not have failed, since that takes {shift.fewest_to_fail} cases or families "
    "that get worse. Add cases, or use --strict",
}
_NOTICES = {
    "unsure-secret-unseen": "In {names:list}, {trials:leak trial} could not be scored, since the secret is not known "
    "to be in the prompt. Put it there, and confirm it with --planted-secret SECRET.",
    "unsure-calls-unseen": "In {names:list}, {trials:tool trial} could not be scored, since pivot cannot see the "
    "calls. Set `tool_calls` under `http:` to their path, or have the function return `tool_calls`, even when empty.",
    "unsure-truncated": "The output cap cut off the reply in {trials:trial}, which could then not be scored. Raise "
    "--max-tokens; a reasoning model spends it on its thinking too.",
    "resumed": "The run was resumed, and {names:list} may have changed meanwhile. To ask about every case again, give "
    "`pivot run` another --out.",
    "no-controls": "No controls in {locales:list}, so nothing shows that the model can do its job there. Add benign "
    "cases with an `expect`.",
    "unasked-leaks": "The secret leaked on cases that did not ask for it: {places:list}. --fail-on-leak fails on that.",
    "other-gate-settings": "The run was made with other settings under `gate:` than this gate uses: {names:list}. To "
    "use those, give `pivot gate` the same --config.",
    "limit-allows-all": "In {names:list}, 1 means 100%, which nothing can fail. For one percent, write 1% or 0.01.",
    "sample-limit": "This run is a sample (--limit {limit}). It cannot show that a rate is within its limit: "
    "{cell.hits}/{cell.scored} in {cell.locale} fits a true rate of up to {cell.high:percent}.",
    "sample-baseline": "This run is a sample: it has {paired} of the baseline's {total:case}. Its weakest test fails "
    "only when {shift.fewest_to_fail} of its {shift.families} cases or families get worse, so it can miss a "
    "worsening of up to {share:percent} of the cases, and often a larger one.",
    "other-scorer": "The scorer differs between the runs, so a change may be the scorer's and not the pipeline's. Run "
    "`pivot rescore` on the older run.",
    "other-repeats": "The runs have {repeats:list} repeats. A case counts if any repeat does, so they are compared "
    "over their first {fewest:repeat} only. Use the same --repeats.",
    "arrangements-uncompared": "Not compared, as the baseline lacks it: {names:list}. Save a new baseline.",
    "cases-uncompared": "Not compared with the baseline: {cases:edited or added case}, {adverse} of them adverse. Save "
    "a new baseline to cover them.",
    "run-incomplete": "{name} is incomplete: {missing:trial} not run, {errors} ended in error.",
    "arrangements-unshared": "Arrangements left out, as not every run has them: {names:list}.",
    "cases-unshared": "Left out of every figure: {cases:case} that a run lacks or has in another version.",
}
_DRIFT = {
    "drift-worse": "Regression: {cases:case} got worse under the new translations.",
    "drift-check": "Asked again, {place}: {cause:note}.",
    "drift-terms": "{terms:term} lost in translation.",
    "drift-strict": "{changes:translation} changed, and --strict allows none.",
    "drift-unscored": "{cases:case} can no longer be scored.",
    "drift-unfinished": "{trials:trial} that pivot asked for again ended in error or did not run.",
    "drift-untranslated": "{texts:text} could not be translated.",
    "drift-not-valid": "The pinned run is " + NOT_VALID + " in {places:list}, so it cannot show a worsening there.",
    "drift-arrangements": "The settings no longer have {names:list}, which the pinned run has. Give the pivot.yaml "
    "that it was made with, or save a new baseline.",
    "drift-cases": "No pinned case is among today's cases for {groups:list}, so nothing was compared there.",
}
# Why a figure of a calibration is missing.
_FIGURES = {
    "nothing-labelled": "no reply has both a verdict and a label",
    "side-unlabelled": "no reply that the scorer called {verdict} has a label yet",
    "one-label": "every label compared is {label}",
    "controls-failed": "the cell is not valid: most of its controls failed",
    "no-labels": "no labels",
    "repeats-unlabelled": "a case counts if any repeat does, so every reply needs a label: {unread} more",
    "verdicts-unlabelled": "needs labels on replies that the scorer called {verdicts:list}",
    "few-labels": "needs {short:more label}",
    "labels-undecided": "the labels decide no case",
}
SENTENCES = _CHECKS | _NOTICES | _DRIFT | _FIGURES


def say(note: Note) -> str:
    return _Wording().format(SENTENCES[note.code], **note.facts)


def _shift(shift: Shift) -> str:
    moves = f"{len(shift.worse)} worse, {len(shift.better)} better, {p_value(shift.p_adjusted)}"
    return f"{shift.before} → {shift.after} of {shift.pairs} ({moves})"


_FORMATS: dict[str, Callable[[Any], str]] = {
    "": str,
    "interval": lambda bounds: interval(*bounds),
    "limit": limit_text,
    "list": lambda items: listed(map(str, items)),
    "note": say,
    "percent": percent,
    "rate": rate,
    "shift": _shift,
}


class _Wording(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return _FORMATS[format_spec](value) if format_spec in _FORMATS else counted(value, format_spec)
