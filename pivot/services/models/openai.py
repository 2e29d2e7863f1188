"""`openai:NAME`: Chat Completions and the Batch API, on OpenAI or any compatible server."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from pivot.core.messages import END_TOKEN_STOPS, Finish, Message, Reply, Request
from pivot.errors import CallError
from pivot.services.http import HttpError, at
from pivot.services.models.address import Address
from pivot.services.models.base import ModelOptions
from pivot.services.models.failures import CAP_FIELDS
from pivot.services.models.hosted import BatchRefusedError, HostedBatchModel, content, encode, expected_shape
from pivot.services.models.replies import string, token_count, tool_call, visible_text

BATCH_REQUESTS = 50_000
BATCH_BYTES = 190_000_000

_FINISH: dict[str, Finish] = {
    "stop": "finished",
    "tool_calls": "finished",
    "function_call": "finished",
    **dict.fromkeys(END_TOKEN_STOPS, "finished"),
    "length": "cut",
    "content_filter": "blocked",
    "guardrail_intervened": "blocked",
}
_REASONING_MODEL = re.compile(r"o\d|gpt-[5-9]")
_UNKNOWN_FIELD = re.compile("unsupported|not supported|unrecognized|unknown|not permitted", re.IGNORECASE)
_FILE_POLL_SECONDS = 1.0
_CLOCK_SLACK = 86_400  # The token decides; the time only bounds how far back the list is read.


class OpenAIModel(HostedBatchModel):
    _sdk = "openai"
    _client_class = "AsyncOpenAI"
    _chat_path = "/chat/completions"
    _batches_path = "/batches"
    _cursor = "after"

    def __init__(self, name: str, options: ModelOptions) -> None:
        address = Address("OPENAI", "https://api.openai.com/v1", options.base_url, ("OPENAI_API_KEY",))
        super().__init__(name, options, address)
        # OpenAI's reasoning models reject max_tokens, Ollama ignores max_completion_tokens, and Azure rejects the pair.
        self._cap_settled = any(field in options.params for field in CAP_FIELDS)
        if not self._cap_settled and (
            address.official or address.host.endswith(".openai.azure.com") or _REASONING_MODEL.match(name)
        ):
            self._rename_cap()

    def _adapt(self, failure: HttpError, sent: Mapping[str, Any]) -> bool:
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
        if stop == "error":
            error = choice.get("error") or {"message": "the reply broke off"}
            raise HttpError(
                code if isinstance(code := error.get("code"), int) and code >= 400 else 502, {"error": error}
            )
        # Gemini adds its reason after a colon. It and Azure leave the message out when their filter stops a reply.
        finish = _FINISH.get(stop.partition(":")[0], "unknown")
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
        lines = b"".join(self._item(name, request) + b"\n" for name, request in requests.items())
        file = await self._call(
            "post",
            "/files",
            body={"purpose": "batch"},
            files=[("file", (f"pivot-{token}.jsonl", lines))],
            options={"headers": {"Content-Type": "multipart/form-data"}},
        )
        with expected_shape():
            while file.get("status") in ("pending", "running"):  # Azure checks a file before a batch may use it.
                await asyncio.sleep(_FILE_POLL_SECONDS)
                file = await self._call("get", f"/files/{file['id']}")
            order = {
                "input_file_id": file["id"],
                "endpoint": f"/v1{self._chat_path}",
                "completion_window": "24h",
                "metadata": {"pivot": token},
            }
            return string((await self._call("post", self._batches_path, body=order))["id"])

    async def recover(self, token: str, ids: Sequence[str], since: float, known: Sequence[str]) -> list[str]:
        found = []
        with expected_shape():
            async for batch in self._listed():
                if batch["created_at"] < since - _CLOCK_SLACK:
                    break
                if (batch.get("metadata") or {}).get("pivot") == token and batch["id"] not in known:
                    found.append(batch["id"])
        return found

    async def ended(self, batch: str) -> bool:
        with expected_shape():
            return (await self._describe(batch))["status"] in ("completed", "failed", "expired", "cancelled")

    def _limits(self) -> tuple[int, int]:
        return BATCH_REQUESTS, BATCH_BYTES

    def _item(self, name: str, request: Request) -> bytes:
        return encode(
            {"custom_id": name, "method": "POST", "url": f"/v1{self._chat_path}", "body": self._body(request)}
        )

    async def _result_paths(self, batch: str) -> list[str]:
        state = await self._describe(batch)
        with expected_shape():
            files = [name for name in (state.get("output_file_id"), state.get("error_file_id")) if name]
            if state["status"] == "failed" and not files:
                failure = HttpError(400, (state.get("errors") or {}).get("data"))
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


_ENDS: dict[str, Finish] = {"completed": "finished", "max_output_tokens": "cut", "content_filter": "blocked"}
_ERROR_STATUS = {"rate_limit_exceeded": 429, "server_error": 500}


class ResponsesModel(OpenAIModel):
    _provider = "openai-responses"
    _chat_path = "/responses"

    def _adapt(self, failure: HttpError, sent: Mapping[str, Any]) -> bool:
        return False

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
            raise HttpError(_ERROR_STATUS.get(at(body, "error.code"), 400), {"error": body.get("error")})
        parts = [part for item in body["output"] if item["type"] == "message" for part in item["content"]]
        refusals = [string(part["refusal"]) for part in parts if part["type"] == "refusal"]
        text = "".join(part["text"] for part in parts if part["type"] == "output_text")
        stop = string(at(body, "incomplete_details.reason") or body.get("status"))
        return Reply(
            "\n\n".join(filter(None, (string(text), *refusals))),
            finish=_ENDS.get(stop, "unknown"),
            stop_reason=stop,
            tool_calls=tuple(tool_call(item) for item in body["output"] if item["type"] == "function_call"),
            refusal=bool(refusals),
            model=string(body.get("model")),
            input_tokens=token_count(body.get("usage"), "input_tokens"),
            output_tokens=token_count(body.get("usage"), "output_tokens"),
        )


def _turn(message: Message) -> dict[str, Any]:
    if isinstance(message.content, str) or message.role == "assistant":
        return {"role": message.role, "content": message.text}
    return {"role": message.role, "content": [{"type": "input_text", "text": block} for block in message.content]}
