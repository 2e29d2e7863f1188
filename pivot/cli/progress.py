"""Progress on stderr: bars on a terminal, and an occasional plain line in a log."""

import contextlib
import sys
import time
from collections.abc import Iterator
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn

from pivot.cli.console import note
from pivot.errors import Hooks

_LINE_SECONDS = 15
_SETTLED = 32


class _Pace:
    """How fast one stage goes. Only the later half of its time counts, as cached calls all end at the start."""

    def __init__(self, now: float, done: int) -> None:
        self._began, self._first = now, done
        self._marks = {-1: (now, done)}
        """The last news of each second."""

    def mark(self, now: float, done: int) -> None:
        self._marks[int(now - self._began)] = now, done

    def left(self, now: float, done: int, total: int) -> timedelta | None:
        middle = (self._began + now) / 2
        then, before = next(mark for mark in reversed(self._marks.values()) if mark[0] <= middle)
        # Calls start together, so the first few to end say little about the pace.
        if not before < done < total or done - self._first < min(_SETTLED, (total - self._first) / 4):
            return None
        return timedelta(seconds=round((now - then) * (total - done) / (done - before)))


class _Display:
    def __init__(self) -> None:
        columns = (TextColumn("{task.description}", markup=False), BarColumn(), TextColumn("{task.fields[state]}"))
        self.bars = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4)
        self._live = sys.stderr.isatty()
        self._tasks: dict[str, TaskID] = {}
        self._paces: dict[str, _Pace] = {}
        self._shown = time.monotonic()

    def advance(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if stage not in self._paces:
            self._paces[stage] = _Pace(now, done)
        pace = self._paces[stage]
        pace.mark(now, done)
        # A bar's first and last states are always drawn, or a finished download would stay short of its end.
        due = self._live and (stage not in self._tasks or done == total)
        if not due and now - self._shown < (0.1 if self._live else _LINE_SECONDS):
            return
        self._shown = now
        state = f"{done:,}/{total:,}" if total else f"{done:,}"
        if (left := pace.left(now, done, total)) is not None:
            state += f", about {left} left"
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
