"""Progress on stderr: bars on a terminal, and an occasional plain line in a log."""

import contextlib
import sys
import time
from collections.abc import Iterator
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn

from pivot.cli.console import note
from pivot.runner.hooks import Hooks

_LINE_SECONDS = 15
_SETTLED = 32


class _Display:
    def __init__(self) -> None:
        columns = (TextColumn("{task.description}", markup=False), BarColumn(), TextColumn("{task.fields[state]}"))
        self.bars = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4)
        self._live = sys.stderr.isatty()
        self._tasks: dict[str, TaskID] = {}
        self._starts: dict[str, tuple[float, int]] = {}
        self._shown = time.monotonic()

    def advance(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        began, first = self._starts.setdefault(stage, (now, done))
        # A bar's first and last states are always drawn, or a finished download would stay short of its end.
        due = self._live and (stage not in self._tasks or done == total)
        if not due and now - self._shown < (0.1 if self._live else _LINE_SECONDS):
            return
        self._shown = now
        state = f"{done:,}/{total:,}" if total else f"{done:,}"
        # Calls start together, so the first few to end say little about the pace.
        if first < done < total and done - first >= min(_SETTLED, (total - first) / 4):
            state += f", about {timedelta(seconds=round((now - began) * (total - done) / (done - first)))} left"
        if not self._live:
            note(f"{stage}: {state}")
            return
        if stage not in self._tasks:
            self.bars.start()
            self._tasks[stage] = self.bars.add_task(stage, state="")
        self.bars.update(self._tasks[stage], completed=done, total=total or None, state=state)

    def download(self, what: str, done: int, total: int | None) -> None:
        self.advance(f"{what} (kB)", done // 1000, (total or 0) // 1000)


@contextlib.contextmanager
def following(interrupted: str = "") -> Iterator[Hooks]:
    """Hooks that show a run's progress. `interrupted` is said on Ctrl-C."""
    display = _Display()
    try:
        yield Hooks(note, display.advance, display.download)
    except KeyboardInterrupt:
        note(f"Interrupted. {interrupted}".rstrip())
        raise
    finally:
        if display.bars.live.is_started:
            display.bars.stop()
