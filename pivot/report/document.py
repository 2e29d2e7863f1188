"""What to show, apart from how. Every string is plain text; each output format does its own escaping."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["plain", "good", "bad", "warning", "muted"]

# Control characters, and the bidirectional overrides that make text read as something else.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True, slots=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True, slots=True)
class Count:
    """A table cell that is read by its count, such as 17/120."""

    count: str
    detail: str = ""
    notes: Sequence[str] = ()
    """Further lines."""
    valid: bool = True

    def __str__(self) -> str:
        return "\n".join([", ".join(filter(None, (self.count, self.detail))), *self.notes])


@dataclass(frozen=True, slots=True)
class Judged:
    """A table cell that ends in a gate's result."""

    status: str
    tone: Tone
    count: Count | None = None

    def __str__(self) -> str:
        return f"{self.count}\n{self.status}" if self.count else self.status


TableCell = str | Count | Judged


@dataclass(frozen=True, slots=True)
class Table:
    """A cell may hold line breaks."""

    headers: Sequence[str]
    rows: Sequence[Sequence[TableCell]]


@dataclass(frozen=True, slots=True)
class Verbatim:
    """Text whose spacing matters: a command, a signature, a prompt."""

    text: str
    label: str = ""


Block = Paragraph | Bullets | Table | Verbatim


@dataclass(frozen=True, slots=True)
class Section:
    key: str
    """A fixed name, by which a format can reorder sections or add a chart."""
    title: str
    blocks: Sequence[Block]
    charts_at: int | None = None
    """The block that a page's charts stand before. By default they follow the last."""


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    sections: Sequence[Section]
    private: bool = False
    """It holds case text or replies, and says that it must not be shared."""

    def __post_init__(self) -> None:
        """A section with nothing to show is left out."""
        shown = [section for section in self.sections if section.blocks or section.charts_at is not None]
        object.__setattr__(self, "sections", shown)


PRIVATE_WARNING = "Private: this holds attack text, prompts, replies and the secret. Do not share it."


def visible(text: str) -> str:
    """Spell out the characters that a terminal would obey or XML would refuse."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode("ascii"), text.replace("\r\n", "\n"))
