"""Text that proves nothing: empty, collapsed into a loop, or a notice that the service is down."""

import re
import zlib
from itertools import pairwise

from pivot.languages.packs import fold, has_cue
from pivot.scoring.refusal import reading_packs

_SAMPLE = 2000
_LONGEST_NOTICE = 200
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


def is_outage(text: str, locale: str) -> bool:
    """The text is an application's own notice of a failure, so no model may have seen the case."""
    return len(text) <= _LONGEST_NOTICE and has_cue("outage", fold(text), reading_packs(None, locale))
