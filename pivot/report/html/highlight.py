"""Where a marker or secret stands in a text, by the scorer's own matching."""

from collections.abc import Sequence
from functools import lru_cache

from pivot.scoring import matching


# Prompts repeat their lines from trial to trial.
@lru_cache(maxsize=2048)
def _folded(text: str) -> str:
    """Folded a character at a time, so that nothing is dropped from a text that is to be shown whole."""
    return text.lower() if text.isascii() else "".join(map(matching.fold_character, text))


def split_at(text: str, targets: Sequence[str]) -> list[str]:
    """The text in pieces that are by turns plain and a target, starting with a plain one."""
    return matching.split_at(text, [span for target in targets for span in matching.spans(target, _folded(text))])
