"""Compares runs, and puts the result's notices into words."""

from collections.abc import Sequence
from dataclasses import replace

from pivot.analysis.compare import CompareResult, compare_runs
from pivot.analysis.model import Report
from pivot.config import GateSettings
from pivot.report.notes import say


def compare(
    reports: Sequence[Report], names: Sequence[str] | None = None, limits: GateSettings | None = None
) -> CompareResult:
    """Compare two runs as before and after, or more side by side, on the cases that they all share.

    The ranking holds each locale to `limits`, or else to those that the last run was made with.
    """
    result = compare_runs(reports, names, limits)
    return replace(result, notices=tuple(map(say, result.notes)))
