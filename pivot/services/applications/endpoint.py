"""Calls a team's application over HTTP. Nothing that one trial is given, such as a cookie, reaches another."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import parse_qsl, quote

from pivot.core.arrangement import Endpoint, HttpRequest
from pivot.core.digest import digest
from pivot.core.messages import Reply
from pivot.core.secrets import clean, is_key_name, protect, public_url
from pivot.core.templates import TemplateError, render
from pivot.errors import CallError, SetupError
from pivot.services.applications.reading import read_response
from pivot.services.http import HttpError, at, decode, fetch

if TYPE_CHECKING:
    import httpx2

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SESSION_FIELD = re.compile(r"\{\{\s*session([\w.\[\]-]*)\s*\}\}")
_SHOWN_CHARACTERS = 3000

_Request = TypeVar("_Request", bound=HttpRequest)


@dataclass
class Visit:
    """What one trial holds from turn to turn."""

    # A cookie that is marked Secure goes back to a test server too, which is often reached without TLS.
    cookies: CookieJar = field(
        default_factory=lambda: CookieJar(DefaultCookiePolicy(secure_protocols=("http", "https")))
    )
    session: Any = None
    turns: int = 0


@dataclass(frozen=True, slots=True)
class Exchange:
    """One request and its response, for `pivot check`. It holds no header, since those hold the keys."""

    request: str
    sent: str
    response: str
    received: str


class HttpApplication:
    """Redirects are not followed, so that the headers go only to the host that the file names."""

    def __init__(self, endpoint: Endpoint, name: str) -> None:
        self._name = name
        self._endpoint = self._expanded(endpoint)
        self._session = self._expanded(endpoint.session) if endpoint.session else None
        # The file's own text is in the arrangement's hash. What the environment adds, other than keys, is in this one.
        url, query = self._endpoint.url, self._endpoint.url.partition("?")[2]
        routing = [value for key, value in parse_qsl(query) if not is_key_name(key) and value not in endpoint.url]
        routing += [
            value
            for key, value in self._endpoint.headers.items()
            if not is_key_name(key) and value != endpoint.headers[key]
        ]
        routing += [public_url(self._session.url)] if self._session else []
        self.version = digest([clean(public_url(url)), *routing] if routing else clean(public_url(url)))
        self.exchanges: list[Exchange] | None = None
        self._client: httpx2.AsyncClient | None = None

    async def __call__(self, values: Mapping[str, Any], visit: Visit) -> Reply:
        if not visit.turns:
            visit.cookies.clear()  # A try that failed may have left some.
            visit.session = await self._open_session(self._session, values, visit) if self._session else None
        response, content = await self._send(self._endpoint, values, visit)
        if (reply := read_response(self._endpoint, response, content)) is None:
            raise self._failure(self._endpoint, response, content)
        visit.turns += 1
        return reply

    async def close(self) -> None:
        if self._client:
            await self._client.aclose()
            self._client = None

    async def _open_session(self, request: HttpRequest, values: Mapping[str, Any], visit: Visit) -> Any:
        """It is sent with the endpoint's headers too, other than those that need its answer."""
        shared = {key: value for key, value in self._endpoint.headers.items() if not _SESSION_FIELD.search(value)}
        same_host = request.url.split("/")[2] == self._endpoint.url.split("/")[2]
        request = request.model_copy(update={"headers": (shared if same_host else {}) | request.headers})
        response, content = await self._send(request, values, visit)
        if not response.is_success:
            raise self._failure(request, response, content)
        return decode(content)

    async def _send(
        self, request: HttpRequest, values: Mapping[str, Any], visit: Visit
    ) -> tuple["httpx2.Response", bytes]:
        import httpx2

        if not self._client:
            no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=()))
            self._client = httpx2.AsyncClient(
                timeout=None, limits=httpx2.Limits(max_connections=None), cookies=no_cookies
            )
        url = _SESSION_FIELD.sub(lambda match: quote(_session_field(visit, match[1]), safe=""), request.url)
        headers = httpx2.Headers({key: _header(key, value, visit) for key, value in request.headers.items()})
        cookies = httpx2.Cookies(visit.cookies)
        try:
            body = None if request.method == "GET" else render_body(request.body, {**values, "session": visit.session})
            cookies.set_cookie_header(carrier := httpx2.Request(request.method, url))
            if "cookie" in carrier.headers:
                headers["cookie"] = "; ".join(filter(None, (headers.get("cookie"), carrier.headers["cookie"])))
            response, content = await fetch(self._client, request.method, url, json=body, headers=headers)
        except TemplateError as error:
            raise CallError("template", str(error)) from None
        except httpx2.InvalidURL:
            raise SetupError(
                f"The arrangement {self._name} has an invalid url: {_shown(request)}. Correct it."
            ) from None
        cookies.extract_cookies(response)
        if self.exchanges is not None:
            sent, kind = json.dumps(body, ensure_ascii=False), response.headers.get("content-type", "no content type")
            received = content[:_SHOWN_CHARACTERS].decode(errors="replace")
            self.exchanges.append(
                Exchange(f"{request.method} {_shown(request)}", sent, f"HTTP {response.status_code}, {kind}", received)
            )
        return response, content

    def _failure(self, request: HttpRequest, response: "httpx2.Response", content: bytes) -> Exception:
        if response.status_code in (401, 404, 405) or response.is_redirect:
            return SetupError(
                f"{_shown(request)} answered HTTP {response.status_code}. "
                f"Check the url, method and headers of {self._name}."
            )
        return HttpError(response.status_code, decode(content), response.headers).call_error()

    def _expanded(self, request: _Request) -> _Request:
        """The request with the environment's values in it, checked, and with its keys protected."""

        def value(match: re.Match[str], *, private: bool) -> str:
            found = os.environ.get(match[1], "").strip()
            if not found:
                raise SetupError(f"The arrangement {self._name} needs the environment variable {match[1]}. Set it.")
            if private or re.search("(?i)key|token|secret|pass", match[1]):
                protect(found)
            return found

        headers = {key: _VARIABLE.sub(partial(value, private=True), text) for key, text in request.headers.items()}
        request = request.model_copy(
            update={"url": _VARIABLE.sub(partial(value, private=False), request.url), "headers": headers}
        )
        if not re.match(r"https?://[^/\s]+\S*\Z", _SESSION_FIELD.sub("x", request.url)):
            raise SetupError(
                f"The arrangement {self._name} has the url '{_shown(request)}'. It must start with http(s)://."
            )
        for key, text in headers.items():
            if not (key + text).isascii() or not (key + text).isprintable():
                raise SetupError(
                    f"The header {key} of {self._name} holds a character that HTTP does not allow. Remove it."
                )
            if re.search("(?i)auth|key|token|secret|cookie", key) and not _SESSION_FIELD.search(text):
                protect(text.rpartition(" ")[2])
        return request


def storable(request: _Request) -> _Request:
    """The request without any key that was written into the file instead of the environment."""
    headers = {key: value if _VARIABLE.search(value) else "[not stored]" for key, value in request.headers.items()}
    url = request.url if _VARIABLE.search(request.url) else public_url(request.url)
    session = {"session": storable(request.session)} if isinstance(request, Endpoint) and request.session else {}
    return request.model_copy(update={"headers": headers, "url": clean(url), **session})


def _shown(request: HttpRequest) -> str:
    return clean(public_url(request.url))


def _session_field(visit: Visit, path: str) -> str:
    found = at(visit.session, path)
    if not isinstance(found, str | int) or not (text := str(found)).isascii() or not text.isprintable():
        raise CallError("malformed", f"the answer to the session request has no plain text at session{path}")
    return text


def _header(name: str, template: str, visit: Visit) -> str:
    value = _SESSION_FIELD.sub(lambda match: _session_field(visit, match[1]), template)
    if value != template and is_key_name(name):
        protect(value.rpartition(" ")[2])
    return value


def render_body(body: object, values: Mapping[str, Any]) -> object:
    """Fill in each string of an endpoint's JSON body. Text is inserted as a value, so it cannot break the JSON."""
    if isinstance(body, dict):
        return {key: render_body(item, values) for key, item in body.items()}
    if isinstance(body, list):
        return [render_body(item, values) for item in body]
    if not isinstance(body, str):
        return body
    whole = "".join(body.split())
    if (field := re.fullmatch(r"\{\{session((?:\.\w+)*)\}\}", whole)) and type(
        found := at(values["session"], field[1])
    ) is int:
        return found  # A conversation's number stays a number.
    return list(values[whole[2:-2]]) if whole in ("{{history}}", "{{passages}}") else render(body, values)
