"""An official SDK's async client, set up to try each request once and to read no more than a reply may hold.

The SDKs cost more CPU for each chat call than the rest of a trial, and validate nothing. So the SDK builds the first
request, and later ones are copies of it with another body. Import this module late: it loads the HTTP stacks.
"""

import contextlib
import os
import re
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from functools import partial
from types import ModuleType
from typing import Any
from urllib.request import getproxies

import aiohttp
import httpx2

from pivot.core import limits
from pivot.errors import CallError
from pivot.services.address import Address
from pivot.services.http import HttpError, check_certificate, connect, decode, describe, read_capped

_BATCH_TIMEOUT = httpx2.Timeout(600, connect=30)
_CHAT_TIMEOUT = httpx2.Timeout(None, connect=30)  # The runner sets the deadline.
_OF_ONE_CALL = re.compile(rb"(?i)^content-length$|idempotency")  # Headers that must not be copied.
_RAW = {"cast_to": httpx2.Response, "stream": True}


class Transport:
    """Raises HttpError for an error that the provider sent, and CallError when no whole answer came."""

    def __init__(self, sdk: ModuleType, address: Address, chat_path: str) -> None:
        self._sdk = sdk
        self._url, self._path = address.url, chat_path
        self._copy: Callable[..., httpx2.Request] | None = None
        # The SDKs insist on a key, though most compatible servers want none.
        key = {"auth_token" if address.key_variable.endswith("_AUTH_TOKEN") else "api_key": address.key() or "none"}
        socks = any(url.startswith("socks") for url in getproxies().values())  # aiohttp does not speak SOCKS.
        client = sdk.DefaultAsyncHttpxClient if socks else sdk.DefaultAioHttpClient
        self._http = connect(client, event_hooks={"response": [self._forget_cookies, _raise_error]})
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
                http_client=self._http,
            )
        finally:
            os.environ.update(hidden)
        _allow_many_sockets()

    async def post(self, body: bytes) -> Any:
        """Send a chat request. Returns the answer's JSON, or its text if it is not JSON."""
        with self.own_errors():
            if self._copy:
                response = await self._http.send(self._copy(content=body), stream=True)
            else:
                response = await self.client.post(self._path, content=body, options={"timeout": _CHAT_TIMEOUT}, **_RAW)
                sent = response.request
                headers = httpx2.Headers([pair for pair in sent.headers.raw if not _OF_ONE_CALL.search(pair[0])])
                self._copy = partial(httpx2.Request, "POST", sent.url, headers=headers, extensions=sent.extensions)
            async with contextlib.aclosing(response):
                return decode(await read_capped(response))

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

    async def _forget_cookies(self, response: httpx2.Response) -> None:
        """The SDKs' aiohttp transport has a cookie jar of its own, and no option to do without it."""
        if session := getattr(self._http._transport_for_url(response.url), "client", None):
            session.cookie_jar.clear()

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


async def _raise_error(response: httpx2.Response) -> None:
    """The SDKs would read an error's whole body before they raise, however long it is."""
    if not response.is_success:
        start = bytearray()
        with contextlib.suppress(CallError):
            await read_capped(response, start)
        raise HttpError(response.status_code, decode(bytes(start)), response.headers)


def _allow_many_sockets() -> None:
    """Each call in flight holds a socket, and the usual soft limit on open files is 256 or 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 10_240)  # The most that macOS grants.
        if 0 <= soft < wanted:
            with contextlib.suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
