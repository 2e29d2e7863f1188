"""For testing translators: a loopback web service with scripted routes, and a way to drive an adapter."""

import asyncio
import contextlib
import json
import socket
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from pivot.services.registry import create_translator
from pivot.services.translators.base import TranslatorOptions


def translate(spec, texts, source="es", target="en", **options):
    """Prepare a new translator and send all texts at once, as the runner does. Gives the route and the results."""

    async def drive():
        translator = create_translator(spec, TranslatorOptions(**options))
        try:
            route = await translator.prepare(source, target)
            calls = [asyncio.create_task(translator.translate(text, source, target)) for text in texts]
            await asyncio.gather(*calls, return_exceptions=True)  # The runner too ends every call before it closes.
            return route, [call.result() for call in calls]
        finally:
            await translator.close()

    return asyncio.run(drive())


def prepare(spec, source="es", target="en", **options):
    return translate(spec, [], source, target, **options)[0]


def free_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return unused.getsockname()[1]


@dataclass(frozen=True)
class Request:
    target: str
    headers: dict[str, str]
    body: Any


class Service:
    """`routes` maps a path, with or without its query, to a body, to (status, body[, headers]), or to a function
    of the request that gives one of those. A body is bytes or JSON. Any other path is 404."""

    def __init__(self, routes=None):
        self.routes = dict(routes or {})
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        service = self.server.service
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, json.loads(data or "null"))
        service.requests.append(request)
        answer = service.routes.get(self.path, service.routes.get(urlsplit(self.path).path, (404, b"")))
        answer = answer(request) if callable(answer) else answer
        status, body, headers = (*answer, {})[:3] if isinstance(answer, tuple) else (200, answer, {})
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": str(len(body))} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        with contextlib.suppress(ConnectionError):  # The client does not read a reply that is too long.
            self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *_):
        pass
