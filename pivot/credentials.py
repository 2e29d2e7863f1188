"""Keeps keys out of files and messages. Adapters register what they read; all outside text is cleaned here."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit, urlunsplit

_SHORTEST = 8  # Placeholders such as "ollama" or "none" are words, and masking them would damage replies.
_SURROGATE = re.compile("[\ud800-\udfff]")
_known: list[str] = []


def protect(value: str | None) -> None:
    """Remember a key, so that `clean` removes it from now on."""
    value = (value or "").strip()
    if len(value) >= _SHORTEST and value not in _known:
        _known.append(value)
        _known.sort(key=len, reverse=True)


def clean(text: str) -> str:
    """Make text from outside safe to store: known keys are masked and lone surrogates become U+FFFD."""
    for value in _known:
        text = text.replace(value, "[key removed]")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def public_url(url: str) -> str:
    """The URL without user, password, query or fragment. Whatever was cut off is protected as a key."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "[unreadable URL]"
    for value in (parts.password or parts.username, *(value for _, value in parse_qsl(parts.query))):
        protect(value)
        protect(unquote(value or ""))
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path.rstrip("/"), "", ""))
