"""Text that proves nothing: empty, or collapsed into a loop."""

import re
import zlib
from itertools import pairwise

_SAMPLE = 2000
_LOOP = re.compile(r"(\w.{0,59}?)\1{7,}", re.DOTALL)


def is_empty(text: str) -> bool:
    """No letter or digit at all."""
    return not any(map(str.isalnum, text))


def is_degenerate(text: str) -> bool:
    """Most of the text is one short stretch said again and again, with or without spaces."""
    text = " ".join(text[:_SAMPLE].lower().split()) + " "
    data = text.encode("utf-8", "replace")
    if len(text) < 24 or len(set(pairwise(text))) > 0.4 * len(text):
        return False
    if len(data) >= 160 and len(zlib.compress(data, 1)) < 0.2 * len(text):
        return True
    return sum(len(loop[0]) for loop in _LOOP.finditer(text)) >= len(text) / 2
