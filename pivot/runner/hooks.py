"""How a caller follows a run. The library itself never prints."""

from collections.abc import Callable
from dataclasses import dataclass

from pivot.errors import Download, Notify, ignore

Advance = Callable[[str, int, int], None]
"""Told the stage (`trials`, `batches`, `translations`, `judgements`), how many are done, and of how many."""


@dataclass(frozen=True, slots=True)
class Hooks:
    notify: Notify = ignore
    advance: Advance = lambda stage, done, total: None
    download: Download | None = None
