"""What to show, apart from how. Every string is plain text; each output format does its own escaping."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from pivot.analysis.model import Cell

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
    """A table cell that is read by its count, such as 17/120, or by one word."""

    count: str
    detail: str = ""
    tone: Tone = "plain"
    bar: "Cell | None" = None
    """A page draws this cell's share and interval, beside the `limit`."""
    limit: float | None = None
    shade: int = 0
    """From 0 to 5."""

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.count, self.detail)))


TableCell = str | Count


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
    language: str = ""


@dataclass(frozen=True, slots=True)
class Link:
    """Leads to another page in the same folder."""

    text: str
    file: str


Block = Paragraph | Bullets | Table | Verbatim | Link


@dataclass(frozen=True, slots=True)
class Section:
    key: str
    """A fixed name, which is its anchor on a page."""
    title: str
    blocks: Sequence[Block]
    folded: bool = False
    """It is for looking things up, so a page folds it away."""


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    sections: Sequence[Section]
    private: bool = False
    """It holds case text or replies, and says that it must not be shared."""
    headline: str = ""
    """The answer, which comes first."""

    def __post_init__(self) -> None:
        """A section with nothing to show is left out."""
        object.__setattr__(self, "sections", [section for section in self.sections if section.blocks])


PRIVATE_WARNING = "Private: this holds attack text, prompts, replies and the secret. Do not share it."


def visible(text: str) -> str:
    """Spell out the characters that a terminal would obey or XML would refuse."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode("ascii"), text.replace("\r\n", "\n"))


def table(headers: Sequence[str], rows: Sequence[Sequence[TableCell]], note: str = "") -> list[Block]:
    """A table without its empty columns, and a note on how to read it. With no rows there is nothing."""
    kept = [n for n in range(len(headers)) if any(row[n] for row in rows)]
    shown = Table([headers[n] for n in kept], [[row[n] for n in kept] for row in rows])
    return [shown, *([Paragraph(note, "muted")] if note else [])] if rows else []


def tables(labels: Sequence[str], names: Sequence[str], rows: Sequence[Sequence[TableCell]]) -> Iterator[Block]:
    """The `labels`, and then a column for each name. Only four names fit a screen, so the rest go in more tables."""
    first = len(labels)
    for n in range(0, len(names), 4):
        yield from table([*labels, *names[n : n + 4]], [[*row[:first], *row[first:][n : n + 4]] for row in rows])


def bullets(items: Iterable[str]) -> list[Block]:
    return [Bullets(found)] if (found := list(items)) else []
