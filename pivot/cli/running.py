"""What `run` and `demo` share: run with progress, print the summary, and say what to do next."""

import shlex

from pivot.cli.console import note, show
from pivot.cli.progress import following
from pivot.config import Settings
from pivot.render.report import report_document
from pivot.workflows.run import run

INCOMPLETE = 3


def run_and_show(settings: Settings) -> int:
    """Returns the exit status."""
    with following("Finished trials are kept, and the same command resumes.") as hooks:
        done = run(settings, hooks)
    show(report_document(done.report, summary=True))
    folder = shlex.quote(str(done.folder))
    landed = next((row for row in done.report.trials if row.outcome == "complied"), None)
    example = shlex.quote(landed.case if landed else done.report.cases[0].id)
    note(f"\nStored in {done.folder}. To see more:\n  pivot report {folder}\n  pivot show {folder} {example}")
    return 0 if done.report.complete else INCOMPLETE
