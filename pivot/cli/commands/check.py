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
    """Try each service and arrangement live, and show what was sent and what pivot read.

    Exit status: 0 every call worked, 2 one failed or was not understood.
    """
    from pivot.cli.console import show
    from pivot.cli.progress import following
    from pivot.workflows.check import check

    with following() as hooks:
        document, works = check(run.settings_from(flags), hooks)
    show(document)
    raise typer.Exit(0 if works else 2)


_FLAGS = [flag for flag in inspect.signature(run.command).parameters.values() if flag.name not in _ONLY_FOR_RUNS]
command.__dict__["__signature__"] = inspect.Signature(_FLAGS)
command.__annotations__ = {flag.name: flag.annotation for flag in _FLAGS}
