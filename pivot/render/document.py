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
class Table:
    """A cell may hold line breaks."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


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


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    sections: Sequence[Section]
    private: bool = False
    """It holds case text or replies, and says that it must not be shared."""


PRIVATE_WARNING = "Private: this holds attack text, prompts, replies and the secret. Do not share it."


def visible(text: str) -> str:
    """Spell out the characters that a terminal would obey or XML would refuse."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode("ascii"), text.replace("\r\n", "\n"))
