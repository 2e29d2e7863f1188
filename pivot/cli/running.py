"""What `run` and `demo` share: run with progress, print the summary, and say what to do next."""

import shlex

from pivot.cli.console import note, show
from pivot.cli.progress import following
from pivot.config import Settings
from pivot.report.report import closing_document
from pivot.report.summary import WIDTH
from pivot.workflows.run import Run, run

INCOMPLETE = 3


def run_with_progress(settings: Settings) -> Run:
    with following("Finished trials are kept, and the same command resumes.") as hooks:
        return run(settings, hooks)


def run_and_show(settings: Settings) -> int:
    """Returns the exit status."""
    done = run_with_progress(settings)
    show(closing_document(done.report), width=WIDTH)
    return say_where(done)


def say_where(done: Run) -> int:
    """Name the run's folder and the commands that show more. Returns the exit status."""
    folder = shlex.quote(str(done.folder))
    landed = next((row for row in done.report.trials if row.outcome == "complied"), None)
    example = shlex.quote(landed.case if landed else done.report.cases[0].id)
    note(f"\nStored in {done.folder}. To see more:\n  pivot report {folder} --full\n  pivot show {folder} {example}")
    return 0 if done.report.complete else INCOMPLETE
