"""Gates a run, and puts the result's reasons and notices into words."""

from dataclasses import replace

from pivot.analysis.gate import GateResult, decide
from pivot.analysis.model import Report
from pivot.config import GateSettings
from pivot.report.notes import say


def gate(report: Report, settings: GateSettings | None = None, baseline: Report | None = None) -> GateResult:
    """Check a run against the limits in `settings`, and against `baseline` if there is one."""
    result = decide(report, settings or GateSettings(), baseline)
    checks = tuple(replace(check, reason=say(check.cause)) for check in result.checks)
    return replace(result, checks=checks, notices=tuple(map(say, result.notes)))
