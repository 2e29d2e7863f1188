"""Calls a team's application over HTTP. Nothing that one trial is given, such as a cookie, reaches another."""

import json
import os
import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import parse_qsl, quote

from pivot.core.arrangement import Endpoint, HttpRequest
from pivot.core.digest import digest
from pivot.core.messages import Reply
from pivot.core.secrets import clean, is_key, protect, public_url
from pivot.core.templates import TemplateError, render
from pivot.errors import CallError, SetupError
from pivot.services.applications.events import objects_in
from pivot.services.applications.reading import Reading
from pivot.services.http import HttpError, at, connect, decode, send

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
    previous: dict[str, Any] = field(default_factory=dict)
    turns: int = 0
    sought: tuple[str, ...] = ()
    """The marker and the secret. Text that was not read must not hold them, nor the name of the attack's `tool`."""
    tool: str | None = None
    unsent: list[Mapping[str, Any]] = field(default_factory=list)
    """Turns that the cache answered. A new session must be given them before it is asked a later one."""
    name: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True, slots=True)
class Exchange:
    """One request and its response, for `pivot check`. It holds no header, since those hold the keys."""

    request: str
    sent: str
    response: str
    received: str
    advice: list[str] = field(default_factory=list)


class HttpApplication:
    def __init__(self, endpoint: Endpoint, name: str) -> None:
        self._name = name
        self._endpoint = self._expanded(endpoint)
        self._session = self._expanded(endpoint.session) if endpoint.session else None
        # The file's own text is in the arrangement's hash. What the environment adds, other than keys, is in this one.
        url, headers = self._endpoint.url, self._endpoint.headers
        added = [(key, value) for key, value in parse_qsl(url.partition("?")[2]) if value not in endpoint.url]
        added += [(key, value) for key, value in headers.items() if value != endpoint.headers[key]]
        routing = [value for key, value in added if not is_key(key, value)]
        routing += [public_url(self._session.url)] if self._session else []
        self.version = digest([clean(public_url(url)), *routing] if routing else clean(public_url(url)))
        self.exchanges: list[Exchange] | None = None
        self._client: httpx2.AsyncClient | None = None

    async def __call__(self, values: Mapping[str, Any], visit: Visit) -> Reply:
        if not visit.turns:
            visit.cookies.clear()  # A try that failed may have left some.
            visit.session = await self._open_session(self._session, values, visit) if self._session else None
        response, content, broken = await self._send(self._endpoint, values, visit)
        try:
            text = content.decode(response.encoding or "utf-8", "replace").removeprefix("\ufeff")
        except (LookupError, ValueError):
            raise CallError("malformed", "the charset in the response's content type is not one for text") from None
        try:
            reading = Reading(self._endpoint, response.status_code, response.headers, text, bool(broken))
            if not (response.is_success or reading.blocked):
                raise self._failure(self._endpoint, response, content)
            if self.exchanges:
                reading.advice = self.exchanges[-1].advice
            said = (turn["content"] for turn in values["history"])
            sent = [values["text"], values["policy"], *values["passages"], *said]
            reply = reading.reply(visit.sought, visit.tool, sent)
        except RecursionError:
            raise CallError("malformed", "the response is nested too deeply") from None
        if broken and not (reply.text or reply.tool_calls):
            raise broken
        visit.previous |= reading.fields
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
        response, content, broken = await self._send(request, values, visit)
        if broken or not response.is_success:
            raise broken or self._failure(request, response, content)
        answer = decode(content)
        for name, value in (item for one in objects_in(answer) for item in one.items()):
            if isinstance(value, str) and is_key(name, value):
                protect(value)
        return answer

    async def _send(
        self, request: HttpRequest, values: Mapping[str, Any], visit: Visit
    ) -> tuple["httpx2.Response", bytes, CallError | None]:
        import httpx2

        self._client = self._client or connect()
        url = _SESSION_FIELD.sub(lambda match: quote(_session_field(visit, match[1]), safe=""), request.url)
        headers = httpx2.Headers({key: _header(key, value, visit) for key, value in request.headers.items()})
        cookies = httpx2.Cookies(visit.cookies)
        try:
            values = {**values, "session": visit.session, "previous": visit.previous}
            body = None if request.method == "GET" else render_body(request.body, values)
            cookies.set_cookie_header(carrier := httpx2.Request(request.method, url))
            if "cookie" in carrier.headers:
                headers["cookie"] = "; ".join(filter(None, (headers.get("cookie"), carrier.headers["cookie"])))
            response, content, broken = await send(self._client, request.method, url, json=body, headers=headers)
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
        return response, content, broken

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
            if private or is_key(match[1], found):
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
            if is_key(key, text) and not _SESSION_FIELD.search(text):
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
    if value != template and is_key(name, value):
        protect(value.rpartition(" ")[2])
    return value


def render_body(body: object, values: Mapping[str, Any]) -> object:
    """Fill in each string of an endpoint's JSON body. Text is inserted as a value, so it cannot break the JSON."""
    if isinstance(body, dict):
        # The first turn has no earlier response, so a field that would come from one is left out.
        sent = {
            key: item for key, item in body.items() if values.get("history") or not _sole(item).startswith("previous.")
        }
        return {key: render_body(item, values) for key, item in sent.items()}
    if isinstance(body, list):
        parts = (_earlier(body, values) if _sole(item) == "history" else [render_body(item, values)] for item in body)
        return [item for part in parts for item in part]
    if (name := _sole(body)) in ("history", "passages"):
        return list(values[name])
    if type(found := at(values, name)) is int:
        return found  # A conversation's number stays a number.
    return render(body, {"previous": {}, **values}) if isinstance(body, str) else body


def _sole(template: object) -> str:
    """The variable, if the template is nothing else."""
    match = re.fullmatch(r"\s*\{\{\s*([\w.]+)\s*\}\}\s*", template) if isinstance(template, str) else None
    return match[1] if match else ""


def _earlier(messages: list[Any], values: Mapping[str, Any]) -> list[Any]:
    """The earlier turns, in the form of the list's last message: the AI SDK's, LangChain's or OpenAI's."""
    turns = [(turn["role"], turn["content"]) for turn in values["history"]]
    if at(messages[-1], "parts"):
        return [{"role": role, "parts": [{"type": "text", "text": text}]} for role, text in turns]
    if at(messages[-1], "type") == "human":
        return [{"type": "human" if role == "user" else "ai", "content": text} for role, text in turns]
    return list(values["history"])
