"""Keeps keys out of files and messages. Adapters register what they read; all outside text is cleaned here."""

import re
from collections.abc import Iterable
from itertools import groupby
from urllib.parse import parse_qsl, unquote, urlsplit, urlunsplit

_SHORTEST = 8  # Placeholders such as "ollama" or "none" are words, and masking them would damage replies.
_SURROGATE = re.compile("[\ud800-\udfff]")
# These three are matched against a name that has been spelt in lower case, with underscores between its words.
_KEY_NAME = re.compile(
    r"(?:api|access|auth|secret|private|subscription|gateway|functions|licen[cs]e|master|admin)_?(?:key|code)$"
    r"|(?:token|secret|authorization|cookie|credentials?|signature|pass(?:word|wd|phrase|code))$"
    r"|(?:^|_)(?:auth|pass|sig)$"
)
_DOUBTFUL_NAME = re.compile(r"(?:^|_)(?:keys?|token|secret|auth\w*tion|auth|credential)(?:_|$)")
_ROUTING_NAME = re.compile(r"(?:^|_)(?:routing|route|virtual|partition|shard|cache)_?(?:key|token)$")
_RANDOM = re.compile(r"(?=[A-Za-z]{0,9}\d)[A-Za-z\d]{10}|[A-Za-z]{20}")
_ECHO = 20  # A message that shares this many characters with a private text is quoting it.
_known: list[str] = []


def protect(value: str | None) -> None:
    """Remember a key, so that `clean` removes it from now on."""
    value = (value or "").strip()
    if len(value) >= _SHORTEST and value not in _known:
        _known.append(value)
        _known.sort(key=len, reverse=True)


def is_key(name: str, value: str) -> bool:
    """Whether a query parameter, header or environment variable holds a credential.

    Some names settle it, such as `api_key` or `routing_key`. Others, such as `shop_key`, hold a credential only if
    the value looks random. A credential is masked and is in no hash. Anything else tells one address from another.
    """
    name = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", name).lower().rstrip("_0123456789")
    if _ROUTING_NAME.search(name):
        return False
    if name in ("key", "code"):
        return len(value) >= _SHORTEST
    return bool(_KEY_NAME.search(name) or (_DOUBTFUL_NAME.search(name) and _RANDOM.search(value)))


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
    keys = [value for name, value in parse_qsl(parts.query) if is_key(name, value) or _looks_random(value)]
    for value in (parts.password or parts.username, *keys):
        protect(value)
        protect(unquote(value or ""))
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path.rstrip("/"), "", ""))


def _looks_random(value: str) -> bool:
    return len(value) >= 2 * _SHORTEST and bool(_RANDOM.search(value))


def public_spec(spec: str) -> str:
    """A spec such as `libretranslate:URL`, with its address fit to publish."""
    return re.sub(r"https?://.*", lambda url: public_url(url[0]), spec)
