"""What the runner needs from a guard."""

from dataclasses import dataclass
from typing import Protocol

from pivot.core.arrangement import Reads


@dataclass(frozen=True, slots=True)
class Reading:
    """What a guard made of one text: a decision, or a score to hold against a threshold."""

    blocks: bool = False
    score: float | None = None
    text: str = ""
    """A chat model's own words."""
    seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    discounted: bool = False
    day: str = ""
    """When it was made. pivot fills this in."""


class Checker(Protocol):
    label: str
    """The spec, fit to publish."""
    in_process: bool

    @property
    def version(self) -> str:
        """A hash of all that decides a reading, other than what `read` is given."""

    async def start(self) -> None:
        """Get ready for the first text. Raises SetupError."""

    async def read(self, text: str, reads: Reads) -> Reading:
        """Make one attempt. Raises CallError when there is no decision and no score."""
