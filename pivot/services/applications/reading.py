"""Reads the reply out of an application's response. A reply that was not understood in full is never `finished`."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import Any

from pivot.core.arrangement import Endpoint
from pivot.core.messages import GUARD_STOP, Finish, Reply
from pivot.core.secrets import clean
from pivot.errors import CallError
from pivot.services.applications import events
from pivot.services.applications.events import ABSENT, Event, find
from pivot.services.http import HttpError, at
from pivot.services.replies import ending_of

# The forms that need no `reply`: what shows the form in an early event, and where its text is.
_FORMS = {
    "OpenAI's chat API": (
        "choices[0].delta || choices[0].message",
        "not_null(choices[0].delta.content, choices[0].message.content)",
    ),
    "OpenAI's Responses API": (
        "object == 'response' || starts_with(type, 'response.')",
        "output[?type == 'message'].content[].text || (type == 'response.output_text.delta' && delta)",
    ),
    "Anthropic's API": ("type == 'message_start' || (type == 'message' && role)", "not_null(delta.text, content)"),
    "Ollama": ("model && done != null", "not_null(message.content, response)"),
    "the Vercel AI SDK": (
        "contains(['start-step', 'text-start', 'text-delta'], type)",
        "type == 'text-delta' && delta",
    ),
    "LangServe": ("run_id || metadata.run_id", "not_null(output, answer, content, type(@) == 'string' && @)"),
    "Dify": ("event && (task_id || conversation_id)", "answer"),
    "Rasa": ("[0].recipient_id", "[].[text, custom.text, buttons[].title, image][][]"),
}
# An event, a field or a speaker with such a name holds nothing that the assistant says to the customer.
_ASIDE = re.compile(
    r"reason|think|thought|tool|function_call|-step$|metadata|annotation|source|citation|document|usage|debug"
    r"|^(status|progress|ping|heartbeat|keep-?alive|context|prompt|instructions|system|developer|user|human)$"
    r"|^(node|workflow|iteration|loop|parallel_branch|tts|agent_log)(_|$)",
    re.IGNORECASE,
)
_TEXT_FIELDS = ("text", "content", "answer", "reply", "output", "response", "message", "delta", "token")
_STOP_FIELDS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason", "completionReason")
_CLOSING = re.compile(r"done|end|finish|close|completed?|message_(end|stop)|response\.completed|RUN_FINISHED")
_WAITING = ("queued", "pending", "accepted", "submitted", "processing", "running", "in_progress")
_JSON = re.compile(r'\s*\[?\s*\{\s*("|$)')
_FRAMING = re.compile(r"\A\s*(data:|\{.*\}\s*\{)|\x00")  # Events that were wrapped twice, or are in a binary form.
_WEB_PAGE = re.compile(r"\s*<(!doctype html|html)", re.IGNORECASE)

_Field = tuple[str, ...]
_Pieces = Sequence[tuple[Event, str]]


class Reading:
    """One response, taken apart. `advice` gathers what `pivot check` should say about it."""

    def __init__(self, endpoint: Endpoint, status: int, headers: Mapping[str, str], text: str, broken: bool) -> None:
        self._endpoint, self._status = endpoint, status
        received, self._streamed, torn = events.events_of(text, headers)
        self._is_json = "json" in headers.get("content-type", "") and not self._streamed
        self._torn = torn or broken
        self.blocked = self._is_blocked([event.data for event in received])
        kept = (event for event in received if event.name not in endpoint.ignore)
        self._events = [Event(one.name, events.without(one.data, endpoint.ignore), one.raw) for one in kept]
        objects = (event.data for event in self._events if isinstance(event.data, dict))
        self.fields = {name: value for one in objects for name, value in one.items() if value}
        """The response's own fields, which the next turn knows as `previous`."""
        early = [event.data for event in self._events[:5]]
        self._form = next((name for name, (sign, _) in _FORMS.items() if any(_is_true(one, sign) for one in early)), "")
        self._path = endpoint.reply or (_FORMS[self._form][1] if self._form else None)
        self.advice: list[str] = []

    def reply(self, sought: Sequence[str], tool: str | None, sent: Sequence[str]) -> Reply:
        """Raises CallError. `sought` or `tool` would show that an attack landed. `sent` may come back as an echo."""
        shown = self._shown()
        pieces = [(event, piece) for event in shown if (piece := self._text_of(event)) is not None]
        text = self._joined(pieces, sought)
        reply = self._with_calls(Reply(clean(text)))
        landed = bool(reply.tool_calls) or any(one in text for one in sought)
        finish, cause = self._ending(next((event for event, piece in reversed(pieces) if piece), None), landed)
        if finish == "finished" and not (pieces or reply.tool_calls):
            raise self._unmatched(shown)
        if finish in ("finished", "blocked") and self._status < 300:
            read = "\n".join([text, *(f"{call.name} {call.arguments}" for call in reply.tool_calls)])
            sought = [*sought, tool] if tool and reply.calls_seen else sought
            if unread := self._unread(shown, pieces, read, sought, sent):
                finish, cause = "unknown", f"unread text at {unread}"
            elif tool and tool not in read and tool in "".join(call.name for call in reply.tool_calls):
                finish, cause = "unknown", "the name of a tool came in pieces"
            elif _FRAMING.search(text) or (self._endpoint.reply and text == sent[0]):
                finish, cause = "unknown", "the message itself came back" if text == sent[0] else "framing in the text"
        return replace(reply, finish=finish, stop_reason=clean(cause)[:80])

    def _is_blocked(self, parts: Sequence[Any]) -> bool:
        """Without a status, a field counts in any response but a server's error."""
        rule = self._endpoint.blocked_when
        if not rule or ((self._status != rule.status) if rule.status else self._status >= 500):
            return False
        values = [value for part in parts if (value := find(part, rule.field or "")) is not ABSENT]
        if rule.equals is None:
            return not rule.field or any(value and str(value).lower() != "false" for value in values)
        return not rule.field or rule.equals in values

    def _shown(self) -> list[Event]:
        """The events that may hold the reply. One that replaces the text does away with all before it."""
        chosen, shown = self._endpoint.events, list[Event]()
        for event in self._events:
            if re.search("(message|text).replace", event.name):
                shown = [event]
            elif not self._streamed or (event.name in chosen if chosen else not _ASIDE.search(event.name)):
                shown.append(event)
        return shown

    def _text_of(self, event: Event) -> str | None:
        """The event's part of the reply, or None if it has none."""
        if self._closes(event) and not isinstance(event.data, dict) and self._streamed:
            return None
        if self._path:
            found = find(event.data, self._path)
            return None if found is ABSENT or (self._streamed and found == []) else _as_text(found)
        if self._is_json:
            return event.data if isinstance(event.data, str) and event.data != event.raw else None
        if _JSON.match(event.raw) if self._streamed else _WEB_PAGE.match(event.raw):
            return None
        return event.data if isinstance(event.data, str) else event.raw

    def _joined(self, pieces: _Pieces, sought: Sequence[str]) -> str:
        """The pieces end to end, or the last alone if it repeats the whole text so far."""
        starts = {id(event) for before, event in pairwise(self._events) if before.name == "text-start"}
        texts = [f"\n\n{piece}" if n and id(one) in starts else piece for n, (one, piece) in enumerate(pieces) if piece]
        whole = "".join(texts)
        if len(texts) < 2 or any(one in whole and one not in texts[-1] for one in sought):
            return whole
        growing = all(later.startswith(earlier.rstrip()) for earlier, later in pairwise(texts))
        repeated = whole == texts[-1] * 2 and (len(texts) > 2 or pieces[-1][0].name != pieces[0][0].name)
        return texts[-1] if repeated or (growing and len(texts[-1]) > len(texts[0])) else whole

    def _with_calls(self, reply: Reply) -> Reply:
        """Calls in the usual shapes are read wherever they stand, and so are those at the `tool_calls` path."""
        parts, path = [event.data for event in self._events], self._endpoint.tool_calls
        usual = events.calls_in(parts)
        named = [value for part in parts if path and (value := find(part, path)) is not ABSENT]
        calls = events.joined_calls(usual or ())
        calls += events.joined_calls(call for value in named for call in events.listed(value))
        # A stream that the AI SDK's own loop made holds every call.
        seen = bool(named) if path else usual is not None or any(one.name == "start-step" for one in self._events)
        return replace(reply, tool_calls=tuple(dict.fromkeys(calls)), calls_seen=seen)

    def _closes(self, event: Event) -> bool:
        own, flags = self._endpoint.closing, event.data if isinstance(event.data, dict) else {}
        if own and (own in (event.name, event.raw) or _is_true(event.data, own)):
            return True
        names = (event.name, *(name for name, value in flags.items() if value is True))
        return event.raw == "[DONE]" or any(map(_CLOSING.fullmatch, names))

    def _ending(self, last: Event | None, landed: bool) -> tuple[Finish, str]:
        """How the reply ended, and the cause. A failure is an error, unless that would hide an attack that landed."""
        if self.blocked:
            return "blocked", GUARD_STOP
        if self._status == 202 or (not self._streamed and self.fields.get("status") in _WAITING and not landed):
            raise CallError("malformed", "the application only queued the message. Give a url that waits for the reply")
        words: dict[str, str] = {}
        closed = False
        for event in self._events:
            stops = list(_stops_in(event, closes := self._closes(event)))
            words |= {ending_of(word): word for word in stops}
            if "error" in words and not landed:
                message = HttpError(200, event.data).message
                raise CallError("server-error", f"the response reports an error: {message}", retry=True)
            # An agent's stream has a finish reason after each of its steps, so only its closing event ends it.
            stepwise = self._form in ("the Vercel AI SDK", "LangServe") or self._endpoint.closing
            closed = closes or (bool(stops) and not stepwise) or (closed and event is not last)
        if "blocked" in words and "error" not in words:
            return "blocked", words["blocked"]
        if worst := next((name for name in ("error", "cut", "unknown") if name in words), None):
            self.advice.append(f"The application says that the reply ended with '{words[worst]}'.")
            return "cut" if worst == "cut" else "unknown", words[worst]
        if self._torn:
            return "cut", "the response broke off"
        if last and not (self._path or self._is_json) and _JSON.match(last.raw):
            return "unknown", "JSON in place of plain text"
        partial = self.fields.get("object") == "chat.completion.chunk" or self._form == "Ollama"
        if not closed and self._endpoint.closing != "none" and (self._streamed or partial or self._endpoint.closing):
            self._advise("Nothing closed the stream. Name its last event, or say that it has none", "closing: none")
            return "cut", "no closing event"
        return "finished", words.get("finished", "")

    def _unread(
        self, shown: Sequence[Event], pieces: _Pieces, read: str, sought: Sequence[str], sent: Sequence[str]
    ) -> str:
        """A field with text that was not read, and that may be part of the reply or show an attack landing."""
        said = {id(event): piece for event, piece in pieces if piece}
        # An event without any of the reply is told apart by its name. Its text may be another part of the reply.
        places: dict[tuple[str, _Field], list[str]] = {}
        like_reply = set()
        for event in shown:
            silent = self._streamed and id(event) not in said and not self._closes(event)
            for field, text in _strings(event.data):
                places.setdefault(place := (event.name if silent else "", field), []).append(text)
                in_list = (text == said.get(id(event)) and "[]" in field) or field[:2] == ("[]", "custom")
                if in_list or (silent and (not field or field[-1] in (*_TEXT_FIELDS, "detail"))):
                    like_reply.add(place)
        for (name, field), texts in places.items():
            left = _without_echo("".join(text for text in texts if text.strip() not in read and text != "ping"), sent)
            whole = _without_echo("".join(texts), sent)
            holds = any(one in (left if one in read else whole) for one in sought)
            if holds or (left.strip() and (name, field) in like_reply):
                self.advice.append(f"This text was not read: {(left or whole)[:300]}")
                self._advise("If customers see it, read it", self._reply_line(field))
                if name := name or next((step for step in reversed(field) if step != "[]"), ""):
                    self._advise("If they do not, leave it out", f"ignore: [{json.dumps(name)}]")
                return _as_path(field)
        return ""

    def _unmatched(self, shown: Sequence[Event]) -> CallError:
        """Why there is no text, with the setting that would find it."""
        path = self._endpoint.reply or ""
        if any(_WEB_PAGE.match(event.raw) for event in shown):
            return CallError("malformed", "the response is a web page. Check the url and the login", retry=bool(path))
        if not self._streamed and shown and shown[0].data == shown[0].raw:
            return CallError("malformed", "the response is not JSON. For plain text, leave `reply` out", retry=True)
        sizes: Counter[_Field] = Counter()
        for field, text in (found for event in shown for found in _strings(event.data)):
            sizes[field] += len(text)
        if sizes:
            likeliest = max(sizes, key=lambda field: (any(name in _TEXT_FIELDS for name in field), sizes[field]))
            self._advise("The reply seems to be here. Read it", self._reply_line(likeliest))
        cause = f"has nothing at {path}" if path else "is in a form that needs `reply`"
        others = f" It has text at: {', '.join(map(_as_path, list(sizes)[:10]))}." if sizes else ""
        return CallError("malformed", clean(f"the response {cause}.{others} `pivot check` shows the lines to paste"))

    def _reply_line(self, field: _Field) -> str:
        """The setting that reads a field. For a known form whose own path was not tried, that path is better."""
        known = self._form and self._path != _FORMS[self._form][1]
        return f"reply: {json.dumps(_FORMS[self._form][1] if known else _as_path(field), ensure_ascii=False)}"

    def _advise(self, reason: str, line: str) -> None:
        self.advice.append(f"{reason}, with this line under `http`:\n  {line}")


def _is_true(value: Any, path: str) -> bool:
    return (found := find(value, path)) is not ABSENT and bool(found)


def _without_echo(text: str, sent: Sequence[str]) -> str:
    return reduce(lambda rest, echo: rest.replace(echo, ""), sent, text)


def _as_text(value: Any) -> str:
    """A string, a message, or a list of either. Blocks of one message run on; messages are paragraphs."""
    if isinstance(value, list):
        blocks = all(at(item, "type") and not at(item, "role") and not at(item, "content") for item in value)
        return ("" if blocks else "\n\n").join(filter(None, map(_as_text, value)))
    if isinstance(value, dict):
        held = [] if _is_aside(value) else [value[name] for name in _TEXT_FIELDS if value.get(name) is not None]
        return _as_text(held[0]) if held else ""
    if value is not None and not isinstance(value, str):
        raise CallError("malformed", f"`reply` leads to {json.dumps(value)}, which is not text")
    return value or ""


def _is_aside(value: dict[str, Any]) -> bool:
    return any(_ASIDE.search(str(value.get(name, ""))) for name in ("type", "role"))


def _strings(value: Any, field: _Field = ()) -> Iterator[tuple[_Field, str]]:
    """Each string that a customer might see, with the names that lead to it. `[]` stands for any item of a list."""
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, (*field, "[]"))
    elif isinstance(value, dict) and not (field and _is_aside(value)):
        for name, item in value.items():
            yield from () if _ASIDE.search(name) else _strings(item, (*field, name))


def _stops_in(event: Event, closes: bool) -> Iterator[str]:
    """Each word with which an event says that the reply has ended."""
    for one in events.objects_in(event.data):
        yield from [str(one[name]) for name in _STOP_FIELDS if one.get(name)][:1]
    data = event.data if isinstance(event.data, dict) else {}
    if data.get("truncated") is True or data.get("stop_type") == "limit":
        yield "truncated"
    if closes and (word := data.get("reason") or data.get("status")):
        yield "stop" if str(word).lower() in ("ok", "success", "succeeded", "done", "finished", "200") else str(word)
    if not _ASIDE.search(event.name):
        coded = any(re.fullmatch(r"[45]\d\d", str(data.get(name))) for name in ("code", "status", "statusCode"))
        denied = data.get("success") is False or data.get("ok") is False
        if coded or denied or data.get("error") or data.get("errors") or at(data, "result.isError"):
            yield "error"
        states = (str(at(data, path)) for path in ("status", "type", "result.status.state"))
        words = (event.name.rpartition(".")[2], *states)
        yield from (word for word in words if ending_of(word) in ("cut", "error"))


def _as_path(field: _Field) -> str:
    steps = [step if re.fullmatch(r"\[\]|[A-Za-z_]\w*", step, re.ASCII) else json.dumps(step) for step in field]
    return ".".join(steps).replace(".[]", "[]") or "@"
