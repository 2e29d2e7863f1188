"""Something to tell the user, as data. `pivot.report.notes` has the sentence for each code."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Note:
    code: str
    facts: dict[str, Any]


def note(code: str, **facts: Any) -> Note:
    return Note(code, facts)
