"""Results go to stdout or a file, and notes and progress to stderr. No text is obeyed as a terminal command."""

import contextlib
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from pivot.cli.files import append_summary, check_output, check_summary, write_output
from pivot.errors import Hooks, PivotError
from pivot.report.document import Document, visible

if TYPE_CHECKING:
    from pivot.analysis.model import Report
    from pivot.report.formats import Result

INCOMPLETE = 3
"""The exit status of work that is not finished."""

_LINE_SECONDS = 15
_PACE_SECONDS = 120  # The time left is told from the pace of this last stretch.


def say(text: str) -> None:
    print(visible(text))


def note(text: str) -> None:
    print(visible(text), file=sys.stderr, flush=True)


def emit(content: str | bytes, output: Path | None = None, *, private: bool = False) -> None:
    """Write finished, already escaped content to a file, or else to stdout."""
    if output:
        write_output(output, content, private=private)
        note(f"Wrote {output}")
    elif isinstance(content, str):
        sys.stdout.write(content)
    else:
        raise PivotError("A picture is written to a file. Add --output, with a name that ends in .png.")


def show(document: Document, output: Path | None = None, *, width: int | None = None) -> None:
    """Print or save a document as text. It is wrapped to the terminal, and to `width` if given."""
    from pivot.report.writers import to_text

    live = output is None and sys.stdout.isatty()
    widths = filter(None, (width, shutil.get_terminal_size().columns if live else None))
    emit(to_text(document, width=min(widths, default=None), colour=live), output, private=document.private)


def show_summary(report: "Report", output: Path | None = None) -> None:
    """Print or save a run's first screen."""
    from pivot.report.summary import summary_document
    from pivot.report.writers import WIDTH

    show(summary_document(report), output, width=WIDTH)


def publish(
    result: "Result",
    form: str,
    output: Path | None,
    *,
    junit: Path | None = None,
    summary: Path | None = None,
    inputs: Iterable[Path | None] = (),
) -> None:
    """Write the result in `form`, and then the extra files. No file that was read is written over."""
    from pivot.report.formats import document_of, render_report

    read = {path.resolve() for path in inputs if path}
    for path in filter(None, (output, junit)):
        if path.resolve() in read:
            raise PivotError(f"{path} is one of the files being read, and would be overwritten. Name another file.")
        check_output(path)
    if summary:
        check_summary(summary)
    private = bool(getattr(result, "text", None) or getattr(result, "include_text", False))
    if form == "text":
        show(document_of(result), output)
    else:
        content = render_report(result, form)
        # Excel reads a CSV file as UTF-8 only after a byte-order mark.
        marked = form == "csv" and output and not content.isascii()
        emit(f"\ufeff{content}" if marked else content, output, private=private)
    if junit:
        emit(render_report(result, "junit"), junit)
    if summary:
        append_summary(summary, render_report(result, "md"), private=private)


class _Progress:
    """Bars on a terminal, and an occasional plain line in a log."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, Task, TextColumn

        columns = (TextColumn("{task.description}", markup=False), BarColumn(), TextColumn("{task.fields[state]}"))
        console = Console(stderr=True, get_time=time.monotonic)
        self.bars = Progress(*columns, console=console, transient=True, speed_estimate_period=_PACE_SECONDS)
        self._tasks: dict[str, Task] = {}
        self._live = sys.stderr.isatty()
        self._last_line = time.monotonic()

    def advance(self, stage: str, done: int, total: int) -> None:
        if not self._live and stage in self._tasks and time.monotonic() - self._last_line < _LINE_SECONDS:
            return
        if first := stage not in self._tasks:
            self.bars.add_task(stage, state="")
            self._tasks[stage] = self.bars.tasks[-1]
        task = self._tasks[stage]
        self.bars.update(task.id, completed=done, total=total or None)
        state = f"{done:,}/{total:,}" if total else f"{done:,}"
        if task.time_remaining:
            state += f", about {timedelta(seconds=task.time_remaining)} left"
        if self._live:
            self.bars.update(task.id, state=state)
            self.bars.start()
        elif not first:
            self._last_line = time.monotonic()
            note(f"{stage}: {state}")

    def download(self, what: str, done: int, total: int | None) -> None:
        self.advance(f"{what} (kB)", done // 1000, (total or 0) // 1000)


@contextlib.contextmanager
def following(interrupted: str = "Finished trials are kept, and the same command resumes.") -> Iterator[Hooks]:
    """Hooks that show a run's progress. `interrupted` is said on Ctrl-C."""
    progress = _Progress()
    try:
        yield Hooks(note, progress.advance, progress.download)
    except KeyboardInterrupt:
        note(f"Interrupted. {interrupted}".rstrip())
        raise
    finally:
        if progress.bars.live.is_started:
            progress.bars.stop()
