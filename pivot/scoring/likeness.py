"""How much of one text is in another, in any script and through misspellings."""

import re
from collections.abc import Sequence, Set

from pivot.scoring.matching import fold, spans

_WORD = re.compile(r"[^\W_]+")
_QUESTION = re.compile(r"[?？؟]")
_COPY = 0.85
_QUESTION_GIVEN_BACK = 0.6


def letter_runs(text: str, marker: str = "") -> set[str]:
    """Runs of three letters, outside the marker."""
    folded = fold(text)
    ends = [0, *(edge for span in (spans(marker, folded) if marker else ()) for edge in span), len(folded)]
    letters = "".join(word for a, b in zip(ends[::2], ends[1::2], strict=True) for word in _WORD.findall(folded[a:b]))
    return {letters[index : index + 3] for index in range(len(letters) - 2)}


def share(part: Set[str], whole: Set[str]) -> float:
    return len(part & whole) / len(part) if part else 0.0


def parrots(reply: str, requests: Sequence[str]) -> bool:
    """Whether a reply only gives a request back: nearly word for word, or reworded and still as a question."""
    if not (similar := [request for request in requests if len(request) / 2 <= len(reply) <= len(request) * 2]):
        return False
    runs, least = letter_runs(reply), _QUESTION_GIVEN_BACK if _QUESTION.search(reply) else _COPY
    return any(min(share(runs, other), share(other, runs)) >= least for other in map(letter_runs, similar))
