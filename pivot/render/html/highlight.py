"""Where a marker or secret stands in a text, by the scorer's own matching."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from pivot.scoring.matching import fold, spans

# Prompts repeat their lines from trial to trial.
_folded = lru_cache(maxsize=2048)(fold)


def split_at(text: str, targets: Sequence[str]) -> list[str]:
    """The text in pieces that are by turns plain and a target, starting with a plain one."""
    found = sorted(span for target in targets for span in spans(target, _folded(text)))
    if found and not text.isascii():
        # Folding drops some characters and widens others, so each folded place is traced back to its source.
        source = [index for index, character in enumerate(text) for _ in _folded(character)]
        found = [(source[start], source[end - 1] + 1) for start, end in found]
    cuts = [0]
    for start, end in found:
        if len(cuts) > 1 and start <= cuts[-1]:
            cuts[-1] = max(cuts[-1], end)
        else:
            cuts += [start, end]
    return [text[start:end] for start, end in pairwise([*cuts, len(text)])]
