"""What every caller of a web service shares: one client, a capped read, and one meaning for each status."""

import functools
import json
import math
import os
import re
import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import TYPE_CHECKING, Any
from urllib.request import getproxies

from pivot.core import limits
from pivot.core.secrets import clean, public_url
from pivot.errors import CallError, SetupError

if TYPE_CHECKING:
    import httpx2

_DETAIL_CHARACTERS = 500
_CONNECT_SECONDS = 10
_CONNECTIONS = 10_000


@dataclass
class HttpError(Exception):
    """An error as a service sent it. `status` is 200 for an error inside a body that claims success."""

    status: int
    body: Any
    headers: Mapping[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"HTTP {self.status}: {self.message}" if self.structured else f"HTTP {self.status}"

    @property
    def _error(self) -> dict[str, Any]:
        body = self.body[0] if isinstance(self.body, list) and self.body else self.body
        if not isinstance(body, dict):
            return {"message": body}
        error = body.get("error", body)
        return error if isinstance(error, dict) else {"message": error}

    @property
    def message(self) -> str:
        """The service's words on one line, without keys or control characters."""
        text = clean(str(self._error.get("message") or self.body or "no explanation"))[:_DETAIL_CHARACTERS]
        return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split()).rstrip(".")

    @property
    def structured(self) -> bool:
        """It is the API's own error, not a web page or a broken reply, whose words could be about anything."""
        return isinstance(self.body, dict | list) and (self.status != 200 or "error" in self.body)

    @property
    def codes(self) -> list[str]:
        nested = [self._error.get(name) for name in ("details", "innererror", "inner_error", "metadata")]
        parts = [self._error, *(part for part in nested if isinstance(part, dict))]
        return [
            code
            for name in ("code", "error_code", "type", "error_type", "limit_source")
            for part in parts
            if isinstance(code := part.get(name), str)
        ]

    def names(self, parameter: str) -> bool:
        """Whether the error is about this field of the request."""
        if self.status not in (400, 422):
            return False
        return self._error.get("param") == parameter or bool(re.search(rf"\b{re.escape(parameter)}\b", self.message))

    @property
    def asks_to_wait(self) -> bool:
        """It is a 402 that is not about spent credit, but about too many paid calls being under way."""
        in_flight = any("in_flight" in code for code in self.codes)
        return self.status == 402 and (in_flight or retry_after(self.headers) is not None)

    def says(self, *phrases: str) -> bool:
        """Whether the service's own message holds one of these lower-case phrases."""
        return self.structured and any(phrase in self.message.lower() for phrase in phrases)

    def call_error(self) -> CallError:
        """The error as that of one call, with the service's advice on trying again."""
        status = self.status
        if status in (429, 529) or self.asks_to_wait:
            reason = "rate-limit"
        elif status >= 500 or status == 409:
            reason = "server-error"
        else:
            reason = "timeout" if status == 408 else "malformed" if status < 300 else "rejected"
        retry = {"true": True, "false": False}.get(self.headers.get("x-should-retry", ""), reason != "rejected")
        return CallError(reason, f"HTTP {status}: {self.message}", retry=retry, wait=retry_after(self.headers))


def connect(client_class: Any = None, **options: Any) -> "httpx2.AsyncClient":
    """A client of httpx2's, or an SDK's subclass. It keeps no cookie, and follows no redirect.

    So a key goes only to the host that the user named, and nothing that one call is given reaches another.
    """
    import httpx2

    for proxy in getproxies().values():
        public_url(proxy)  # This keeps its password out of any message.
    options |= {"cookies": CookieJar(DefaultCookiePolicy(allowed_domains=())), "follow_redirects": False}
    try:
        trusted = _certificates(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
        limit = httpx2.Limits(max_connections=_CONNECTIONS, max_keepalive_connections=_CONNECTIONS)
        client: httpx2.AsyncClient = (client_class or httpx2.AsyncClient)(verify=trusted, limits=limit, **options)
    except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
        raise SetupError(
            f"Cannot set up connections ({describe(error)}). "
            "Check HTTPS_PROXY, HTTP_PROXY, ALL_PROXY, NO_PROXY, SSL_CERT_FILE and SSL_CERT_DIR."
        ) from None
    return client


@functools.cache
def _certificates(*_variables: str | None) -> Any:
    """Reading them is slow, so it is done once for each value of the variables that name them."""
    import httpx2

    return httpx2.create_ssl_context()


async def send(
    client: "httpx2.AsyncClient", method: str, url: str, *, seconds: float | None = None, **options: Any
) -> tuple["httpx2.Response", bytes, CallError | None]:
    """The response, whatever its status, the part of its body that arrived, and the error if the rest did not.

    `options` are those of httpx2, such as `json`, `params` and `headers`. Without `seconds`, only connecting has a
    time limit, and the runner sets the deadline. Raises CallError when there is no response, or it is too long.
    """
    import httpx2

    response, body = None, bytearray()
    timeout = httpx2.Timeout(seconds, connect=_CONNECT_SECONDS)
    try:
        async with client.stream(method, url, timeout=timeout, **options) as response:
            return response, await read_capped(response, body), None
    except httpx2.HTTPError as error:
        check_certificate(url, error)
        broken = CallError("connection", describe(error), retry=True)
        if response is None:
            raise broken from error
        return response, bytes(body), broken


def check_certificate(url: str, error: BaseException) -> None:
    """Raise SetupError if the error comes from a certificate that is not trusted, since no retry can mend that."""
    if cause := error.__cause__ or error.__context__:
        check_certificate(url, cause)
    elif isinstance(error, ssl.SSLCertVerificationError):
        raise SetupError(
            f"The certificate of {clean(public_url(url))} is not trusted ({error.verify_message}). "
            "If your network has its own certificate authority, set SSL_CERT_FILE to its PEM file."
        ) from None


async def read_capped(response: "httpx2.Response", into: bytearray | None = None) -> bytes:
    """The body. Raises CallError as soon as it is known to be longer than a reply may be.

    `into` keeps what had arrived if the connection breaks.
    """
    length = response.headers.get("content-length", "")
    check_size(int(length) if length.isdecimal() else 0)
    body = bytearray() if into is None else into
    async for chunk in response.aiter_bytes():
        body += chunk
        check_size(len(body))
    return bytes(body)


def check_size(size: int) -> None:
    if size > limits.REPLY_BYTES:
        raise CallError("too-large", f"the reply is over {limits.REPLY_BYTES:,} bytes")


def decode(body: bytes | str) -> Any:
    """The body's JSON, or its text if it is not JSON."""
    text = body if isinstance(body, str) else body.decode("utf-8-sig", "replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def at(value: Any, path: str, default: Any = None) -> Any:
    """What stands at a path such as `choices.0.message` in decoded JSON."""
    try:
        for step in re.findall(r"[^.\[\]$]+", path):
            value = value[int(step) if isinstance(value, list) else step]
    except (LookupError, TypeError, ValueError):
        return default
    return value


def describe(error: BaseException) -> str:
    """An exception as one line that holds no key."""
    return clean(f"{type(error).__name__}: {error}".removesuffix(": "))


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait, from Retry-After-Ms, or from Retry-After as a number or a date."""
    for name, unit in (("retry-after-ms", 1000), ("retry-after", 1)):
        value = headers.get(name, "")
        try:
            date = parsedate_tz(value)
            seconds = mktime_tz(date) - time.time() if date else float(value) / unit
        except (ValueError, OverflowError):
            continue
        if math.isfinite(seconds):
            return max(seconds, 0.0)
    return None
