"""An official SDK's async client, set up to try each request once and to read no more than a reply may hold.

The SDKs cost more CPU for each chat call than the rest of a trial, and validate nothing. So the SDK sends the first
request, and later ones are copies of it with another body, sent straight through aiohttp. A request that may have to
pass a proxy is always left to the SDK. Import this module late: it loads the HTTP stacks.
"""

import contextlib
import os
import re
import sys
from collections.abc import AsyncIterable, AsyncIterator, Iterator, Mapping
from types import ModuleType
from typing import Any
from urllib.request import getproxies

import aiohttp
import httpx2

from pivot.core import limits
from pivot.errors import CallError
from pivot.services.address import Address
from pivot.services.http import (
    HttpError,
    check_certificate,
    connect,
    decode,
    describe,
    read_capped,
    trusted_certificates,
)

_BATCH_TIMEOUT = httpx2.Timeout(600, connect=30)
_CHAT_TIMEOUT = httpx2.Timeout(None, connect=30)  # The runner sets the deadline.
_IDLE_SECONDS = 5  # Common servers close a connection that has been idle for this long.
_NOT_COPIED = re.compile(rb"(?i)^content-length$|^accept-encoding$|idempotency")
_RAW = {"cast_to": httpx2.Response, "stream": True}


class Transport:
    """Raises HttpError for an error that the provider sent, and CallError when no whole answer came."""

    def __init__(self, sdk: ModuleType, address: Address, chat_path: str) -> None:
        self._sdk = sdk
        self._url, self._path, self._chat_url = address.url, chat_path, ""
        self._copies: aiohttp.ClientSession | None = None
        # The SDKs insist on a key, though most compatible servers want none.
        key = {"auth_token" if address.key_variable.endswith("_AUTH_TOKEN") else "api_key": address.key() or "none"}
        socks = any(url.startswith("socks") for url in getproxies().values())  # aiohttp does not speak SOCKS.
        client = sdk.DefaultAsyncHttpxClient if socks else sdk.DefaultAioHttpClient
        # An SDK reads headers, an organisation and more from the environment. Another's server must get none of them.
        own = [name for name in os.environ if name.startswith(f"{sdk.__name__.upper()}_")]
        hidden = {} if address.trusted else {name: os.environ.pop(name) for name in own}
        try:
            self.client = sdk.AsyncClient(
                **key,
                base_url=address.url,
                default_query=address.query,
                default_headers=address.login(),
                max_retries=0,
                timeout=_BATCH_TIMEOUT,
                http_client=connect(client, event_hooks={"response": [_raise_sdks_error]}),
            )
        finally:
            os.environ.update(hidden)
        _allow_many_sockets()

    async def post(self, body: bytes) -> Any:
        """Send a chat request. Returns the answer's JSON, or its text if it is not JSON."""
        with self.own_errors():
            if self._copies:
                async with self._copies.post(self._chat_url, data=body, allow_redirects=False) as answer:
                    await _raise_error(answer.status, answer.headers, answer.content.iter_any())
                    return decode(await read_capped(answer.headers, answer.content.iter_any()))
            response = await self.client.post(self._path, content=body, options={"timeout": _CHAT_TIMEOUT}, **_RAW)
            if not (self._copies or _may_use_proxy(response.request.url)):
                self._chat_url, self._copies = str(response.request.url), _session_like(response.request)
            async with contextlib.aclosing(response):
                return decode(await read_capped(response.headers, response.aiter_bytes()))

    async def close(self) -> None:
        await self.client.close()
        if self._copies:
            await self._copies.close()

    async def lines(self, path: str) -> AsyncIterator[bytes]:
        """The lines of a download of any size. One that is too long for a reply is cut just past the limit."""
        line = bytearray()
        with self.own_errors():
            async with contextlib.aclosing(await self.client.get(path, **_RAW)) as response:
                async for chunk in response.aiter_bytes():
                    for index, piece in enumerate(chunk.split(b"\n")):
                        if index:
                            yield bytes(line)
                            line.clear()
                        line += piece[: limits.REPLY_BYTES + 1 - len(line)]
        yield bytes(line)

    @contextlib.contextmanager
    def own_errors(self) -> Iterator[None]:
        """Turn the SDK's exceptions into pivot's."""
        try:
            yield
        except (self._sdk.APIConnectionError, httpx2.HTTPError, aiohttp.ClientError, OSError) as error:
            cause: BaseException = error
            while cause.__cause__:  # The SDKs wrap every error, and report a refused connection as a timeout.
                cause = cause.__cause__
            if isinstance(cause, HttpError):
                raise cause from None
            check_certificate(self._url, error)
            raise CallError("connection", f"{self._url}: {describe(cause)}", retry=True) from None


def _may_use_proxy(url: httpx2.URL) -> bool:
    """Libraries read the patterns of NO_PROXY in different ways, so only the host's own name counts as exempt."""
    proxies = getproxies()
    return (url.scheme in proxies or "all" in proxies) and url.host not in proxies.get("no", "").split(",")


def _session_like(request: httpx2.Request) -> aiohttp.ClientSession:
    """A session that sends this request's headers with every call, and keeps no cookie."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(ssl=trusted_certificates(), limit=0, keepalive_timeout=_IDLE_SECONDS),
        headers=[
            (name.decode(), value.decode()) for name, value in request.headers.raw if not _NOT_COPIED.search(name)
        ],
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(sock_connect=_CHAT_TIMEOUT.connect),
    )


async def _raise_error(status: int, headers: Mapping[str, str], chunks: AsyncIterable[bytes]) -> None:
    if not 200 <= status < 300:
        start = bytearray()
        with contextlib.suppress(CallError):
            await read_capped(headers, chunks, start)
        raise HttpError(status, decode(bytes(start)), headers)


async def _raise_sdks_error(response: httpx2.Response) -> None:
    """The SDKs would read an error's whole body before they raise, however long it is."""
    await _raise_error(response.status_code, response.headers, response.aiter_bytes())


def _allow_many_sockets() -> None:
    """Each call in flight holds a socket, and the usual soft limit on open files is 256 or 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 10_240)  # The most that macOS grants.
        if 0 <= soft < wanted:
            with contextlib.suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
