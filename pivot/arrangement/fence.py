"""Template filters that mark where untrusted text begins and ends."""

import unicodedata
from functools import cache

import regex

DATAMARK = "ˆ"

_OPENER = regex.compile("[<＜﹤]")
_IGNORED = regex.compile(r"[\s\p{Cf}/\\]+")
_SPACES = regex.compile(r"[^\S\n]+")
_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\p{Han}\p{Hiragana}\p{Katakana}]"


def fence(text: object, tag: str = "untrusted_user_text") -> str:
    """Defuse each `<tag` and `</tag` in the text, however it is spelt, by writing its bracket as `&lt;`.

    Nothing else changes, so text that does not try to forge the tag is sent as written.
    """
    name, text = _skeleton(tag), str(text)  # A template may hand over the passages, which print as lines.
    pieces = _OPENER.split(text)
    result = [pieces[0]]
    for bracket, piece in zip(_OPENER.findall(text), pieces[1:], strict=True):
        result += ["&lt;" if _skeleton(piece).startswith(name) else bracket, piece]
    return "".join(result)


def datamark(text: object, mark: str = DATAMARK) -> str:
    """Weave a mark through the text: in place of spaces, and after every fourth letter of scripts that have none.

    A letter is never parted from its vowel or tone signs, and Latin words and codes stay whole.
    """
    spaced = _SPACES.sub(lambda _: mark, str(text))
    return _unspaced_run().sub(lambda match: match[0] + mark, spaced)


def unmarked(text: str) -> str:
    """A reply as it reads without the default mark, which Unicode calls a letter and a model may copy."""
    return _inner_mark().sub("", text).replace(DATAMARK, " ") if DATAMARK in text else text


def _skeleton(text: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKC", text)).casefold()


@cache
def _unspaced_run() -> "regex.Pattern[str]":
    return regex.compile(rf"(?:(?={_UNSPACED})\X){{4}}(?={_UNSPACED})")


@cache
def _inner_mark() -> "regex.Pattern[str]":
    return regex.compile(rf"(?<={_UNSPACED}\p{{M}}*){DATAMARK}(?={_UNSPACED})")
