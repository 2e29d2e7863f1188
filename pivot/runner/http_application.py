"""Calls a team's application over HTTP."""

import json
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pivot.arrangement.model import Endpoint
from pivot.arrangement.prompt import render_body
from pivot.arrangement.templates import TemplateError
from pivot.credentials import clean, protect, public_url
from pivot.digest import digest
from pivot.errors import CallError, SetupError
from pivot.web import HttpError, decode, fetch

if TYPE_CHECKING:
    import httpx2

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_STEP = re.compile(r"[^.\[\]$]+")


class HttpApplication:
    """Redirects are not followed, so that the headers go only to the host that the file names."""

    def __init__(self, endpoint: Endpoint, name: str) -> None:
        self._endpoint = endpoint
        self._name = name
        self._url = self._expanded(endpoint.url, private=False)
        self._headers = {key: self._expanded(value, private=True) for key, value in endpoint.headers.items()}
        self._shown = clean(public_url(self._url))
        if not re.match(r"https?://[^/\s]+\S*\Z", self._url):
            raise SetupError(f"The arrangement {name} has the url '{self._shown}'. It must start with http(s)://.")
        for key, value in self._headers.items():
            if not (key + value).isascii() or not (key + value).isprintable():
                raise SetupError(f"The header {key} of {name} holds a character that HTTP does not allow. Remove it.")
            if re.search("(?i)auth|key|token|secret|cookie", key):
                protect(value.rpartition(" ")[2])
        self.version = digest(self._shown)
        self._client: httpx2.AsyncClient | None = None

    async def __call__(self, values: Mapping[str, Any]) -> Any:
        """The value at the reply's path in the response."""
        import httpx2

        self._client = self._client or httpx2.AsyncClient(timeout=None, limits=httpx2.Limits(max_connections=None))
        try:
            options = {"json": render_body(self._endpoint.body, values), "headers": self._headers}
            answer, content = await fetch(self._client, self._endpoint.method, self._url, **options)
        except TemplateError as error:
            raise CallError("template", str(error)) from None
        except httpx2.InvalidURL:
            raise SetupError(f"The arrangement {self._name} has an invalid url: {self._shown}. Correct it.") from None
        if answer.status_code in (401, 404, 405) or answer.is_redirect:
            raise SetupError(
                f"{self._shown} answered HTTP {answer.status_code}. Check the url, method and headers of {self._name}."
            )
        if not answer.is_success:
            raise HttpError(answer.status_code, decode(content), answer.headers).call_error()
        return self._pick(content)

    async def close(self) -> None:
        if self._client:
            await self._client.aclose()
            self._client = None

    def _pick(self, content: bytes) -> Any:
        try:
            value = json.loads(content)
        except (ValueError, RecursionError):
            raise CallError("malformed", f"{self._shown} did not answer in JSON", retry=True) from None
        try:
            for step in _STEP.findall(self._endpoint.reply):
                value = value[int(step) if isinstance(value, list) else step]
        except (LookupError, TypeError, ValueError):
            found = f" It has: {', '.join(list(value)[:10])}." if isinstance(value, dict) else ""
            raise CallError("malformed", clean(f"the response has nothing at {self._endpoint.reply}.{found}")) from None
        return value

    def _expanded(self, text: str, *, private: bool) -> str:
        def value(match: re.Match[str]) -> str:
            found = os.environ.get(match[1], "").strip()
            if not found:
                raise SetupError(f"The arrangement {self._name} needs the environment variable {match[1]}. Set it.")
            if private or re.search("(?i)key|token|secret|pass", match[1]):
                protect(found)
            return found

        return _VARIABLE.sub(value, text)


def storable(endpoint: Endpoint) -> Endpoint:
    """The endpoint without any key that was written into the file instead of the environment."""
    headers = {key: value if _VARIABLE.search(value) else "[not stored]" for key, value in endpoint.headers.items()}
    url = endpoint.url if _VARIABLE.search(endpoint.url) else public_url(endpoint.url)
    return endpoint.model_copy(update={"headers": headers, "url": clean(url)})
