"""`anthropic:NAME`: Messages and Message Batches, on Anthropic or any compatible server."""

import json
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from pivot.core.messages import Message, Reply, Request
from pivot.errors import CallError
from pivot.services.address import Provider
from pivot.services.http import HttpError
from pivot.services.models.hosted import HostedModel, content, finish_of
from pivot.services.replies import block_calls, string, token_count, visible_text

# A batch item's error has a type but no status.
_STATUS = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_CLOCK_SLACK = 300


class AnthropicModel(HostedModel):
    _prefix = _sdk = "anthropic"
    _provider = Provider(
        domain="anthropic.com",
        url="https://api.anthropic.com",
        key_variables=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        url_variable="ANTHROPIC_BASE_URL",
        headers_variable="ANTHROPIC_CUSTOM_HEADERS",
    )
    _chat_path = "/v1/messages"
    batch_requests, batch_bytes = 100_000, 240_000_000

    def _body(self, request: Request) -> dict[str, Any]:
        # Only leading system turns move to the system field: moving a later one would change the arrangement.
        system = list(takewhile(lambda message: message.role == "system", request.messages))
        turns = [{"role": message.role, "content": content(message)} for message in request.messages[len(system) :]]
        body = {"model": self._name, "messages": turns, **self._settings}
        if system:
            blocks = tuple(block for message in system for block in message.blocks)
            body["system"] = content(system[0] if len(system) == 1 else Message("system", blocks))
        if request.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
                for tool in request.tools
            ]
        return body

    def _parse(self, body: Any) -> Reply:
        stop = string(body.get("stop_reason"))
        blocks = body["content"]
        if blocks is None and not stop:  # With a stop reason, null is a compatible server's empty list.
            raise ValueError("no content")
        return Reply(
            visible_text(blocks),
            finish=finish_of(stop),
            stop_reason=stop,
            tool_calls=block_calls(blocks),
            model=string(body.get("model")),
            input_tokens=token_count(body.get("usage"), *_INPUT_COUNTS),
            output_tokens=token_count(body.get("usage"), "output_tokens"),
        )

    async def submit(self, requests: Mapping[str, Request], token: str) -> str:
        items = [self._item(name, request) for name, request in requests.items()]
        # The SDK cannot write half of a surrogate pair, and one such text must not spoil the whole batch.
        items = json.loads(json.dumps(items, ensure_ascii=False).encode("utf-8", "replace"))
        with self._batch_api() as client:
            return string((await client.messages.batches.create(requests=items)).id.strip())

    async def recover(self, token: str, ids: Sequence[str], since: float, known: Sequence[str]) -> list[str]:
        """A batch carries no mark, so any of the right size and age is a candidate. Its results tell for sure."""
        found = []
        with self._batch_api() as client:
            async for batch in client.messages.batches.list(limit=100):
                if batch.created_at.timestamp() < since - _CLOCK_SLACK:
                    break
                if sum(batch.request_counts.to_dict().values()) == len(ids) and batch.id not in known:
                    found.append(batch.id)
        return found

    async def ended(self, batch: str) -> bool:
        with self._batch_api(batch) as client:
            return bool((await client.messages.batches.retrieve(batch)).processing_status.lower() == "ended")

    def _item(self, name: str, request: Request) -> dict[str, Any]:
        return {"custom_id": self._item_id(name, request), "params": self._body(request)}

    async def _result_paths(self, batch: str) -> list[str]:
        # The SDK's own method follows the batch's results_url, which would bypass a gateway and take the key along.
        return [f"/v1/messages/batches/{batch}/results"]

    def _unwrap(self, item: Any) -> Any:
        result = item["result"]
        if result["type"] in ("expired", "canceled"):
            raise CallError(result["type"], "the batch ended before this request ran", retry=True)
        if result["type"] == "errored":
            error = result["error"].get("error", result["error"])
            raise HttpError(_STATUS.get(error.get("type"), 500), error)
        return result["message"]
