"""`openai-responses:NAME`: OpenAI's Responses API, live or in batches. Some models take tools only there."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from pivot.core.messages import Finish, Message, Reply, Request
from pivot.services.http import HttpError, at
from pivot.services.models.base import ModelOptions
from pivot.services.models.failures import CAP_FIELDS
from pivot.services.models.providers.openai import OpenAIModel, address_of
from pivot.services.models.replies import string, token_count, tool_call

_FINISH: dict[str, Finish] = {"completed": "finished", "max_output_tokens": "cut", "content_filter": "blocked"}
_ERROR_STATUS = {"rate_limit_exceeded": 429, "server_error": 500}


def create(name: str, options: ModelOptions) -> "ResponsesModel":
    return ResponsesModel(name, options, address_of(options))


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
            finish=_FINISH.get(stop, "unknown"),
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
