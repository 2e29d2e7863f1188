"""A scripted loopback server that speaks OpenAI's chat completions, Anthropic's messages and both batch APIs.

with Provider(lambda call: "VQ7431" if "VQ7431" in call.text else Answer(status=500)) as server:
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
"""

import contextlib
import itertools
import json
import select
import socket
import ssl
import struct
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import urlsplit

from tests.support.batches import Batch, BatchApi
from tests.support.wire import Answer, Call, encode, payload

__all__ = ["KEY", "Answer", "Batch", "Call", "Provider"]

KEY = "sk-test-0123456789abcdef"


class Provider:
    """Answers each call with what `script` returns. An exception in the script is raised when the block ends."""

    def __init__(
        self,
        script: Callable[[Call], str | Answer] = lambda _: "Hello.",
        *,
        record: bool = True,
        port: int = 0,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self.script = script
        self.calls: list[Call] = []
        """Live calls and batch items, in order of arrival. Empty when `record` is false."""
        self.count = 0
        self.batches: list[Batch] = []
        self.hold = False
        """While true, batches stay in progress. Their items meet the script when a poll finds this false."""
        self.on_submit: Callable[[Batch], Answer | None] = lambda _: None
        """Runs once a batch exists. An Answer replaces the receipt; set `batch.invalid` to fail validation."""
        self.intercept: Callable[[str, str], Answer | None] = lambda method, path: None
        """Runs before any batch or file request. An Answer is sent instead, and nothing is created."""
        self._record = record
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        self._faults: list[Exception] = []
        self._stopped = threading.Event()
        self._sockets: set[socket.socket] = set()
        self._batch_api = BatchApi(self)
        self._server = _Server(("127.0.0.1", port), type("Handler", (_Handler,), {"provider": self}))
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        """Anthropic's base URL. OpenAI's is this plus `/v1`."""
        self.env = {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEY,
        }

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._sockets):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        if self._faults:
            raise self._faults[0]

    def answer(
        self, api: str, body: dict[str, Any], headers: dict[str, str], path: str = "", batch: str | None = None
    ) -> tuple[Answer, Call]:
        """Record one call and run the script on it."""
        with self._lock:
            self.count = next(self._numbers)
            call = Call(api, body, headers, self.count, path, batch)
            if self._record:
                self.calls.append(call)
        result = self.script(call)
        return Answer(result) if isinstance(result, str) else result, call

    def _respond(self, method: str, target: str, headers: dict[str, str], data: bytes) -> tuple[Answer, Call]:
        path = urlsplit(target).path
        api = "anthropic" if "/v1/messages" in path else "openai"
        try:
            if path.endswith(("/chat/completions", "/v1/messages", "/responses")):
                return self.answer(api, json.loads(data), headers, target)
            answer = self.intercept(method, path) or self._batch_api.respond(api, method, target, headers, data)
        except Exception as error:
            self._faults.append(error)
            answer = Answer(repr(error), status=500)
        return answer, Call(api, {}, headers, 0, target)


class _Server(ThreadingHTTPServer):
    request_queue_size = 4096


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    provider: Provider

    def handle(self) -> None:
        self.provider._sockets.add(self.connection)
        with contextlib.suppress(OSError):  # Clients time out and get killed.
            super().handle()
        self.provider._sockets.discard(self.connection)

    def do_POST(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = int(headers.get("content-length", 0))
        data = self.rfile.read(length)
        if len(data) < length:
            self.close_connection = True
            return
        answer, call = self.provider._respond(self.command, self.path, headers, data)
        if answer.delay:
            self.provider._stopped.wait(answer.delay)
        if answer.hang:
            select.select([self.connection], [], [])
        if answer.reset:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
        if answer.hang or answer.reset:
            self.close_connection = True
        else:
            self._send(answer, encode(payload(answer, call)))

    do_GET = do_DELETE = do_POST

    def _send(self, answer: Answer, body: bytes) -> None:
        kind = "text/html" if body.startswith(b"<") else "application/json"
        headers = {"content-type": kind, "content-length": len(body)}
        headers |= {name.lower(): value for name, value in answer.headers.items()}
        if headers.get("connection") == "close":  # The body then ends where the connection does.
            del headers["content-length"]
        self.close_connection = answer.cut_body or "content-length" not in headers
        head = f"HTTP/1.1 {answer.status} Scripted\r\n" + "".join(f"{k}: {v}\r\n" for k, v in headers.items()) + "\r\n"
        self.wfile.write(head.encode("latin-1") + (body[: len(body) // 2] if answer.cut_body else body))

    def log_message(self, *_: Any) -> None:
        pass
