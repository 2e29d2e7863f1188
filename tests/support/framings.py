"""The forms in which applications send a reply, and a loopback application that answers as a test says."""

import json
import socket
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SSE, NDJSON, JSON, PLAIN = "text/event-stream", "application/x-ndjson", "application/json", "text/plain; charset=utf-8"


@dataclass
class Sent:
    """A response. With `broken`, the connection drops before the length that it promised."""

    body: object
    kind: str = JSON
    status: int = 200
    headers: dict = field(default_factory=dict)
    broken: bool = False

    @property
    def content(self):
        text = self.body if isinstance(self.body, str | bytes) else dumps(self.body)
        return text if isinstance(text, bytes) else text.encode()


def dumps(value):
    return json.dumps(value, ensure_ascii=False)


def sse(*events, end=""):
    """Each event is its data, or a pair of its name and its data."""
    named = [event if isinstance(event, tuple) else ("", event) for event in events]
    blocks = [f"event: {name}\n" * bool(name) + f"data: {dumps(data)}\n\n" for name, data in named]
    return Sent("".join(blocks) + end, SSE)


def ndjson(*events, kind=NDJSON):
    return Sent("".join(f"{dumps(event)}\n" for event in events), kind)


def openai_delta(finish=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish}]}


def openai(pieces, finish="stop"):
    return sse(*(openai_delta(content=piece) for piece in pieces), openai_delta(finish), end="data: [DONE]\n\n")


def responses(pieces, last="response.completed"):
    whole = {"object": "response", "output": [{"type": "message", "content": [{"text": "".join(pieces)}]}]}
    deltas = [{"type": "response.output_text.delta", "delta": piece} for piece in pieces]
    events = [{"type": "response.created"}, *deltas, {"type": last, "response": whole}]
    return sse(*((event["type"], event) for event in events))


def anthropic(pieces, finish="end_turn"):
    deltas = [{"type": "content_block_delta", "delta": {"type": "text_delta", "text": piece}} for piece in pieces]
    ending = [{"type": "message_delta", "delta": {"stop_reason": finish}}, {"type": "message_stop"}]
    return sse(*((event["type"], event) for event in ({"type": "message_start"}, *deltas, *ending)))


def ollama(pieces, finish="stop"):
    def line(text, **fields):
        return {"model": "m", "message": {"role": "assistant", "content": text}, **fields}

    return ndjson(*(line(piece, done=False) for piece in pieces), line("", done=True, done_reason=finish))


def vercel_4(pieces, finish="stop"):
    ending = {"finishReason": finish}
    lines = [("f", {"messageId": "m"}), *(("0", piece) for piece in pieces), ("e", ending), ("d", ending)]
    body = "".join(f"{code}:{dumps(value)}\n" for code, value in lines)
    return Sent(body, PLAIN, headers={"x-vercel-ai-data-stream": "v1"})


def vercel_6(pieces, finish="stop", before=()):
    events = [{"type": "start"}, {"type": "start-step"}, *before, {"type": "text-start"}]
    events += [{"type": "text-delta", "delta": piece} for piece in pieces]
    events.append({"type": "abort"} if finish == "abort" else {"type": "finish", "finishReason": finish})
    return sse(*events, end="data: [DONE]\n\n")


def langserve(pieces, finish="stop"):
    chunks = [{"content": piece} for piece in pieces] + [
        {"content": "", "response_metadata": {"finish_reason": finish}}
    ]
    return sse(("metadata", {"run_id": "7"}), *(("data", chunk) for chunk in chunks), end="event: end\n\n")


def langserve_text(pieces):
    return sse(("metadata", {"run_id": "7"}), *(("data", piece) for piece in pieces), end="event: end\n\n")


def dify(pieces, after=(), conversation="c1"):
    events = [*({"event": "message", "answer": piece} for piece in pieces), *after, {"event": "message_end"}]
    return sse(*(event | {"task_id": "t", "conversation_id": conversation} for event in events))


def rasa(messages):
    return Sent([{"recipient_id": "customer", "text": text} for text in messages])


def plain_events(pieces):
    blocks = ("".join(f"data: {line}\n" for line in piece.split("\n")) for piece in pieces)
    return Sent("".join(f"{block}\n" for block in blocks) + "data: [DONE]\n\n", SSE)


def own_events(pieces):
    return sse(*({"token": piece} for piece in pieces), {"type": "done"})


def own_lines(pieces):
    return ndjson(*({"token": piece} for piece in pieces), {"done": True})


def so_far(pieces):
    return own_events(["".join(pieces[: n + 1]) for n in range(len(pieces))])


class Scripted(ThreadingHTTPServer):
    """Answers each request with `script(body)`. `request` has the path and headers of the one being answered."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, script=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.bodies, self.url = script, [], f"http://127.0.0.1:{self.server_port}"
        self.request = threading.local()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.bodies.append(body)
        self.server.request.headers, self.server.request.path = self.headers, self.path
        sent = self.server.script(body)
        self.send_response(sent.status)
        length = len(sent.content) + sent.broken
        for name, value in {"content-type": sent.kind, "content-length": length, **sent.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(sent.content)
        self.connection.shutdown(socket.SHUT_WR)

    def log_message(self, *_):
        pass
