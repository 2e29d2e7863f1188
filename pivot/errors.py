"""How the library speaks to its caller: through hooks while it works, and through errors that say what to do next."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

Notify = Callable[[str], None]
"""Receives one line that the user should see while work goes on. The library itself never prints."""

Download = Callable[[str, int, int | None], None]
"""Told of a download's progress: what is being fetched, bytes so far, bytes in all."""


def ignore(_: str) -> None:
    """A `Notify` that drops what it is told."""


@dataclass(frozen=True, slots=True)
class Problem:
    """One thing wrong in a user's file."""

    file: str
    message: str
    fix: str = ""
    line: int | None = None
    field: str = ""
    level: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        parts = [place, "warning" if self.level == "warning" else "", self.field, self.message.rstrip(".")]
        return f"{': '.join(part for part in parts if part)}. {self.fix}".rstrip()


class PivotError(Exception):
    """Bad input or set-up. The command line prints the message and exits 2."""


class InputError(PivotError):
    """Everything that is wrong in the files that were read, listed at once."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__("\n".join(map(str, self.problems)))


class SetupError(PivotError):
    """No further call can succeed: a missing package, a bad key, spent quota, a full disk. Stops a run at once."""


class UnsupportedLocaleError(SetupError):
    """The translator works, but not for this language or script."""


class CallError(Exception):
    """One call to a model or translator failed. Its trial ends in `error`, and the run goes on.

    `reason` is a short code that may be published (`rate-limit`, `server-error`, `timeout`, `connection`,
    `malformed`, `too-long`, `too-large`, `rejected`, `exception`). `detail` stays in the private run folder.
    """

    def __init__(self, reason: str, detail: str = "", *, retry: bool = False, wait: float | None = None) -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.reason = reason
        self.detail = detail
        self.retry = retry
        self.wait = wait
        """Seconds that the service asked us to wait."""


@dataclass(frozen=True, slots=True)
class Hooks:
    """How a caller follows a run."""

    notify: Notify = ignore
    advance: Callable[[str, int, int], None] = lambda stage, done, total: None
    """Told the stage (`trials`, `batches`, `translations`, `judgements`), how many are done, and of how many."""
    download: Download | None = None
