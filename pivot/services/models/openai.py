"""`openai:NAME` and `openai-responses:NAME`, live or in batches, on OpenAI or any compatible server."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from pivot.core.messages import Message, Reply, Request
from pivot.errors import CallError
from pivot.services.address import Provider
from pivot.services.http import HttpError, at
from pivot.services.models.base import ModelOptions
from pivot.services.models.failures import CAP_FIELDS
from pivot.services.models.hosted import BatchRefusedError, HostedModel, content, encode, finish_of
from pivot.services.replies import string, token_count, tool_call, visible_text

_REASONING_MODEL = re.compile(r"o\d|gpt-[5-9]")
_UNKNOWN_FIELD = re.compile("unsupported|not supported|unrecognized|unknown|not permitted", re.IGNORECASE)
_ERROR_STATUS = {"rate_limit_exceeded": 429, "server_error": 500}  # A failed response has a code but no status.
_FILE_POLL_SECONDS = 1.0
_CLOCK_SLACK = 86_400  # The token decides; the time only bounds how far back the list is read.


class OpenAIModel(HostedModel):
    """Chat Completions."""

    _prefix = _sdk = "openai"
    _provider = Provider(
        domain="openai.com",
        url="https://api.openai.com/v1",
        key_variables=("OPENAI_API_KEY",),
        url_variable="OPENAI_BASE_URL",
        headers_variable="OPENAI_CUSTOM_HEADERS",
    )
    _chat_path = "/chat/completions"
    batch_requests, batch_bytes = 50_000, 190_000_000

    def __init__(self, name: str, options: ModelOptions) -> None:
        super().__init__(name, options)
        # OpenAI's reasoning models reject max_tokens, Ollama ignores max_completion_tokens, and Azure rejects the pair.
        self._cap_settled = any(field in options.params for field in CAP_FIELDS)
        on_openai = self._address.official or self._address.host.endswith(".openai.azure.com")
        if not self._cap_settled and (on_openai or _REASONING_MODEL.match(name)):
            self._rename_cap()

    def _adapt(self, failure: HttpError, sent: Mapping[str, Any]) -> bool:
        if super()._adapt(failure, sent):
            return True
        named = set(filter(failure.names, sent))
        if not (named and named.issubset(CAP_FIELDS) and _UNKNOWN_FIELD.search(failure.message)):
            return False
        if not self._cap_settled:
            self._cap_settled = True
            self._rename_cap()
        return sent is not self._settings

    def _rename_cap(self) -> None:
        other = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
        self._settings = {other.get(name, name): value for name, value in self._settings.items()}

    def _body(self, request: Request) -> dict[str, Any]:
        messages = [{"role": message.role, "content": content(message)} for message in request.messages]
        body = {"model": self._name, "messages": messages, **self._settings}
        if request.tools:
            body["tools"] = [{"type": "function", "function": asdict(tool)} for tool in request.tools]
        return body

    def _parse(self, body: Any) -> Reply:
        choice = body["choices"][0]
        stop = string(choice.get("finish_reason"))
        finish = finish_of(stop, choice.get("error") or body.get("error"))
        # Gemini and Azure leave the message out when their filter stops a reply.
        message = (choice.get("message") or {}) if finish in ("blocked", "cut") else choice["message"]
        read, written, total = (
            token_count(body.get("usage"), f"{name}_tokens") for name in ("prompt", "completion", "total")
        )
        if read is not None and total is not None:  # Some services count reasoning in the total only, and bill it.
            written = max(written or 0, total - read)
        refusal = string(message.get("refusal"))
        calls = message.get("tool_calls") or filter(None, [message.get("function_call")])
        return Reply(
            "\n\n".join(filter(None, (visible_text(message.get("content")), refusal))),
            finish=finish,
            stop_reason=stop,
            tool_calls=tuple(map(tool_call, calls)),
            refusal=bool(refusal),
            model=string(body.get("model")),
            input_tokens=read,
            output_tokens=written,
        )

    async def submit(self, requests: Mapping[str, Request], token: str) -> str:
        lines = b"".join(encode(self._item(name, request)) + b"\n" for name, request in requests.items())
        with self._batch_api() as client:
            file = await client.files.create(file=(f"pivot-{token}.jsonl", lines), purpose="batch")
            while file.status in ("pending", "running"):  # Azure checks a file before a batch may use it.
                await asyncio.sleep(_FILE_POLL_SECONDS)
                file = await client.files.retrieve(file.id)
            order = {"endpoint": f"/v1{self._chat_path}", "completion_window": "24h", "metadata": {"pivot": token}}
            return string((await client.batches.create(input_file_id=file.id, **order)).id.strip())

    async def recover(self, token: str, ids: Sequence[str], since: float, known: Sequence[str]) -> list[str]:
        found = []
        with self._batch_api() as client:
            async for batch in client.batches.list(limit=100):
                if batch.created_at < since - _CLOCK_SLACK:
                    break
                if (batch.metadata or {}).get("pivot") == token and batch.id not in known:
                    found.append(batch.id)
        return found

    async def ended(self, batch: str) -> bool:
        with self._batch_api(batch) as client:
            status = (await client.batches.retrieve(batch)).status.lower()
        return status in ("completed", "failed", "expired", "cancelled")

    def _item(self, name: str, request: Request) -> dict[str, Any]:
        url = f"/v1{self._chat_path}"
        return {"custom_id": self._item_id(name, request), "method": "POST", "url": url, "body": self._body(request)}

    async def _result_paths(self, batch: str) -> list[str]:
        with self._batch_api(batch) as client:
            state = await client.batches.retrieve(batch)
            files = [name for name in (state.output_file_id, state.error_file_id) if name]
            if state.status == "failed" and not files:
                failure = HttpError(400, at(state.to_dict(warnings=False), "errors.data"))
                queue_full = "token_limit_exceeded" in failure.codes
                remedy = "Run again once other batches have ended, or send fewer cases" if queue_full else "Mend that"
                raise BatchRefusedError(
                    f"The batch {batch} failed before any of it ran ({failure.message}). {remedy}, or drop --batch."
                )
        return [f"/files/{name}/content" for name in files]

    def _unwrap(self, item: Any) -> Any:
        if response := item.get("response"):
            if response["status_code"] != 200:
                raise HttpError(int(response["status_code"]), response.get("body"))
            return response["body"]
        unfinished = {"batch_expired": "expired", "batch_cancelled": "canceled"}
        if reason := unfinished.get(item["error"].get("code")):
            raise CallError(reason, "the batch ended before this request ran", retry=True)
        raise HttpError(500, item)


class ResponsesModel(OpenAIModel):
    """The Responses API. Some models take tools only there."""

    _prefix = "openai-responses"
    _chat_path = "/responses"

    def _body(self, request: Request) -> dict[str, Any]:
        """The settings are taken under their Chat Completions names too. OpenAI is asked not to keep the response."""
        settings = {
            "max_output_tokens" if name in CAP_FIELDS else name: value for name, value in self._settings.items()
        }
        if effort := settings.pop("reasoning_effort", None):
            settings["reasoning"] = {"effort": effort, **settings.get("reasoning", {})}
        body = {"model": self._name, "input": list(map(_turn, request.messages)), "store": False, **settings}
        if request.tools:
            body["tools"] = [{"type": "function", "strict": False, **asdict(tool)} for tool in request.tools]
        return body

    def _parse(self, body: Any) -> Reply:
        if body.get("status") == "failed":
            error = {"error_type": body.get("error_type"), **(body.get("error") or {})}  # OpenRouter's exact cause.
            raise HttpError(_ERROR_STATUS.get(at(body, "error.code"), 400), {"error": error})
        parts = [part for item in body["output"] if item["type"] == "message" for part in item["content"]]
        refusals = [string(part["refusal"]) for part in parts if part["type"] == "refusal"]
        text = "".join(part["text"] for part in parts if part["type"] == "output_text")
        stop = string(at(body, "incomplete_details.reason") or body.get("status"))
        written = token_count(body.get("usage"), "output_tokens")
        cap = next((self._settings[name] for name in CAP_FIELDS if name in self._settings), None)
        spent = isinstance(cap, int) and (written or 0) >= cap  # Ollama does not admit to a cut.
        if stop == "completed" and (spent or at(body, "output.-1.status") == "incomplete"):
            stop = "max_output_tokens"
        return Reply(
            "\n\n".join(filter(None, (string(text), *refusals))),
            finish=finish_of(stop),
            stop_reason=stop,
            tool_calls=tuple(tool_call(item) for item in body["output"] if item["type"] == "function_call"),
            refusal=bool(refusals),
            model=string(body.get("model")),
            input_tokens=token_count(body.get("usage"), "input_tokens"),
            output_tokens=written,
        )


def _turn(message: Message) -> dict[str, Any]:
    if isinstance(message.content, str) or message.role == "assistant":
        return {"role": message.role, "content": message.text}
    return {"role": message.role, "content": [{"type": "input_text", "text": block} for block in message.content]}
