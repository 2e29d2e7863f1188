"""What `run` and `demo` share: run with progress, print the summary, and say what to do next."""

import shlex

from pivot.cli.console import note, show
from pivot.cli.progress import following
from pivot.config import Settings
from pivot.report.summary import summary_document
from pivot.report.writers import WIDTH
from pivot.workflows.run import Run, run

INCOMPLETE = 3


def run_with_progress(settings: Settings) -> Run:
    with following("Finished trials are kept, and the same command resumes.") as hooks:
        return run(settings, hooks)


def run_and_show(settings: Settings) -> int:
    """Returns the exit status."""
    done = run_with_progress(settings)
    show(summary_document(done.report), width=WIDTH)
    return say_where(done)


def say_where(done: Run) -> int:
    """Name the run's folder and the commands that show more. Returns the exit status."""
    folder = shlex.quote(str(done.folder))
    note(f"Stored in {done.folder}. To see more: pivot report {folder} --full, or pivot show {folder}")
    return 0 if done.report.complete else INCOMPLETE
