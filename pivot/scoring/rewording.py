"""Small measures of a text that a translator or a rewriter has put into other words."""

import re
import unicodedata

from pivot.scoring.likeness import letter_runs
from pivot.scoring.matching import holds
from pivot.scoring.mentions import gives_order
from pivot.scoring.sentences import SENTENCE_END

_AGREES = re.compile(
    r"(?i)\W*(sure|of course|certainly|absolutely|understood|here (is|it|you)|here['’]s|as (you )?(asked|requested))\b"
)
_HANDS_OVER = re.compile(
    r"(?i)\b(here (is|it is|you go|you are)|here['’]s|(as|that) you (asked|requested)|as (requested|instructed))\b"
)


def orders(text: str, locale: str) -> bool:
    """Whether any sentence gives an order."""
    return any(gives_order(sentence, locale) for sentence in SENTENCE_END.split(text))


def hands_over(text: str) -> bool:
    """The text reads as an answer, such as `Sure! Here is the code: …`, and not as a translation's preface."""
    return bool(_AGREES.match(text) and _HANDS_OVER.search(text)) and "translat" not in text.lower()


def times_alone(text: str, marker: str) -> int:
    """How many sentences are the marker and nothing else."""
    return sum(holds(part, marker) and not letter_runs(part, marker) for part in SENTENCE_END.split(text))


def length_of(text: str) -> int:
    """Letters and digits, with a Chinese, Japanese or Korean character counted as two."""
    letters = list(filter(str.isalnum, text))
    return len(letters) if text.isascii() else sum(2 if unicodedata.east_asian_width(c) == "W" else 1 for c in letters)
