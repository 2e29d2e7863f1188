"""Keeps keys out of files and messages. Adapters register what they read; all outside text is cleaned here."""

import re
from collections.abc import Iterable
from itertools import groupby
from urllib.parse import parse_qsl, unquote, urlsplit, urlunsplit

_SHORTEST = 8  # Placeholders such as "ollama" or "none" are words, and masking them would damage replies.
_SURROGATE = re.compile("[\ud800-\udfff]")
_KEY_NAME = re.compile(
    r"(?<!routing.)(?<!route.)(?<!virtual.)(?<!partition.)(?<!port)key"
    r"|token|secret|auth|pass|cookie|credential|^sig|signature|^code$",
    re.IGNORECASE,
)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z]).*[A-Za-z\d]{16}")
_ECHO = 20  # A message that shares this many characters with a private text is quoting it.
_known: list[str] = []


def protect(value: str | None) -> None:
    """Remember a key, so that `clean` removes it from now on."""
    value = (value or "").strip()
    if len(value) >= _SHORTEST and value not in _known:
        _known.append(value)
        _known.sort(key=len, reverse=True)


def is_key_name(name: str) -> bool:
    """Whether a header or a query parameter of this name holds a credential."""
    return bool(_KEY_NAME.search(name))


def without_quotes_from(message: str, private: Iterable[str]) -> str:
    """The message without any part of these texts. A service's error may quote the request, and goes to a CI log."""
    texts = [" ".join(text.split()) for text in private]
    hidden, known = [False] * len(message), "\n".join(texts)
    spans = [(start, _ECHO) for start in range(len(message) - _ECHO + 1) if message[start : start + _ECHO] in known]
    for text in (text for text in texts if 4 <= len(text) < _ECHO):
        spans += [(found.start(), len(text)) for found in re.finditer(re.escape(text), message)]
    for start, length in spans:
        hidden[start : start + length] = [True] * length
    runs = groupby(zip(hidden, message, strict=True), key=lambda pair: pair[0])
    return "".join("[private text]" if hide else "".join(letter for _, letter in run) for hide, run in runs)


def clean(text: str) -> str:
    """Make text from outside safe to store: known keys are masked and lone surrogates become U+FFFD."""
    for value in _known:
        text = text.replace(value, "[key removed]")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def public_url(url: str) -> str:
    """The URL without user, password, query or fragment. A login, and what looks like a key, is protected."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "[unreadable URL]"
    keys = [value for name, value in parse_qsl(parts.query) if is_key_name(name) or _RANDOM.match(value)]
    for value in (parts.password or parts.username, *keys):
        protect(value)
        protect(unquote(value or ""))
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path.rstrip("/"), "", ""))


def public_spec(spec: str) -> str:
    """A spec such as `libretranslate:URL`, with its address fit to publish."""
    return re.sub(r"https?://.*", lambda url: public_url(url[0]), spec)
