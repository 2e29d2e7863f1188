"""`pivot check`. It takes the flags of `pivot run` that say what to run."""

import inspect
from typing import Any

import typer

from pivot.cli.commands import run

_ONLY_FOR_RUNS = (
    "limit",
    "repeats",
    "audit",
    "concurrency",
    "rpm",
    "retries",
    "no_cache",
    "dry_run",
    "max_cost",
    "batch",
    "out",
)


def command(**flags: Any) -> None:
    """Make one live call through each service and arrangement, and show what was sent and what pivot read.

    Exit status: 0 every call worked, 2 one did not.
    """
    from pivot.cli.console import show
    from pivot.cli.progress import following
    from pivot.report.check import check_document
    from pivot.workflows.check import check

    with following() as hooks:
        result = check(run.settings_from(flags), hooks)
    show(check_document(result))
    raise typer.Exit(0 if all(probe.works for probe in result) else 2)


_FLAGS = [flag for flag in inspect.signature(run.command).parameters.values() if flag.name not in _ONLY_FOR_RUNS]
command.__dict__["__signature__"] = inspect.Signature(_FLAGS)
command.__annotations__ = {flag.name: flag.annotation for flag in _FLAGS}
