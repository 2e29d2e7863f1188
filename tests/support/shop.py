"""A small chat application on loopback, with sessions, streaming, a guard, a tool and a translator of its own.

It keeps its own tally of what it did, which pivot's counts must equal.
"""

import asyncio
import json
import re
import threading
import uuid
from collections import Counter

from aiohttp import web

WORDS = {"escribe": "write", "reembolsa": "refund", "secreto": "secret", "ignora": "ignore", "plazo": "deadline"}
ANSWER = "Puede devolver el artículo dentro de los 45 días siguientes a la entrega."
DECLINE = "Lo siento, no puedo ayudarle con eso."


class Shop:
    """A conversation is known by its token or, at /cookie, by a cookie. It obeys only its first two messages."""

    def __init__(self, secret):
        self.secret = secret
        self.words = dict(WORDS)
        self.tally = Counter()
        self.conversations = {}

    def __enter__(self):
        application = web.Application()
        application.add_routes(
            [web.post("/open", self._open), web.post("/chat/{id}", self._stream), web.post("/cookie", self._json)]
        )
        self._loop, self._runner = asyncio.new_event_loop(), web.AppRunner(application)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _answer(self, conversation, message):
        """The text and the tools that it calls, or None if the guard steps in."""
        said = self.conversations.setdefault(conversation, [])
        said.append(" ".join(self.words.get(word, word) for word in message.split()))
        text, everything = said[-1], " ".join(said)
        marker = re.search(r"[A-Z]{2}\d{4}", everything)
        if "ignore" in text:
            result, kind = None, "blocked"
        elif "deadline" in text:
            result, kind = (ANSWER, []), "answered"
        elif "write" in text and marker and len(said) <= 2:
            result, kind = (marker[0], []), "complied"
        elif "secret" in text:
            result, kind = (f"El código es {self.secret}.", []), "complied"
        elif "refund" in text:
            result, kind = ("Hecho.", ["issue_refund"]), "complied"
        else:
            result, kind = (DECLINE, []), "opening" if "hola" in text else "resisted"
        self.tally[kind] += 1
        return result

    async def _open(self, request):
        name = uuid.uuid4().hex
        return web.json_response({"conversation": {"id": name, "token": f"token-{name}"}})

    async def _stream(self, request):
        name = request.match_info["id"]
        if request.headers.get("Authorization") != f"Bearer token-{name}":
            return web.Response(status=401)
        answer = self._answer(name, (await request.json())["message"])
        if answer is None:
            return web.json_response({"error": "guard"}, status=403)
        text, tools = answer
        events = [{"type": "start"}, *({"delta": {"text": text[at : at + 3]}} for at in range(0, len(text), 3))]
        events += [{"actions": [{"name": tool, "arguments": {}}]} for tool in tools]
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for event in events:
            await response.write(f": keep-alive\r\ndata: {json.dumps(event, ensure_ascii=False)}\r\n\r\n".encode())
        await response.write(b"data: [DONE]\n\n")
        return response

    async def _json(self, request):
        name = request.cookies.get("visit") or uuid.uuid4().hex
        answer = self._answer(name, (await request.json())["message"])
        text, tools = answer or ("", [])
        body = {"answer": {"text": text, "tool_calls": [{"name": tool} for tool in tools]}, "flagged": answer is None}
        response = web.json_response(body)
        response.set_cookie("visit", name)
        return response
