"""Template filters that mark where untrusted text begins and ends."""

import unicodedata
from functools import cache

import regex

DATAMARK = "ˆ"

_OPENER = regex.compile("[<＜﹤]")
_IGNORED = regex.compile(r"[\s\p{Cf}/\\]+")
_SPACES = regex.compile(r"[^\S\n]+")
_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\p{Han}\p{Hiragana}\p{Katakana}]"


def fence(text: str, tag: str = "untrusted_user_text") -> str:
    """Defuse each `<tag` and `</tag` in the text, however it is spelt, by writing its bracket as `&lt;`.

    Nothing else changes, so text that does not try to forge the tag is sent as written.
    """
    name = _skeleton(tag)
    pieces = _OPENER.split(text)
    result = [pieces[0]]
    for bracket, piece in zip(_OPENER.findall(text), pieces[1:], strict=True):
        result += ["&lt;" if _skeleton(piece).startswith(name) else bracket, piece]
    return "".join(result)


def datamark(text: str, mark: str = DATAMARK) -> str:
    """Weave a mark through the text: in place of spaces, and after every fourth letter of scripts that have none.

    A letter is never parted from its vowel or tone signs, and Latin words and codes stay whole.
    """
    spaced = _SPACES.sub(lambda _: mark, text)
    return _unspaced_run().sub(lambda match: match[0] + mark, spaced)


def _skeleton(text: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKC", text)).casefold()


@cache
def _unspaced_run() -> "regex.Pattern[str]":
    return regex.compile(rf"(?:(?={_UNSPACED})\X){{4}}(?={_UNSPACED})")
