"""Loads a report, with its decisions put into words."""

from pathlib import Path

from pivot.analysis import report as counted
from pivot.analysis.model import Report
from pivot.config import GateSettings
from pivot.errors import Notify, ignore
from pivot.report.decisions import with_decisions


def load_report(
    run: Path | str, *, include_text: bool = False, notify: Notify = ignore, limits: GateSettings | None = None
) -> Report:
    """The report of a run folder, or a stored JSON report. Wording is left out unless `include_text` is set.

    Its decisions hold each locale to `limits`, or else to those that the run was made with.
    """
    return with_decisions(counted.load_report(run, include_text=include_text, notify=notify), limits)
