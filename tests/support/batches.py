"""The batch and file endpoints of the scripted provider."""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

from tests.support.wire import Answer, encode, payload

if TYPE_CHECKING:
    from tests.support.provider import Provider

_PAGE = 3  # Small, so that a client that reads only the first page is caught.


@dataclass
class Batch:
    """One submitted batch."""

    api: str
    id: str
    requests: dict[str, dict[str, Any]]
    """Each item's body, by its custom id."""
    metadata: dict[str, str] = field(default_factory=dict)
    created: float = field(default_factory=time.time)
    invalid: str = ""
    """When set, an OpenAI batch fails validation with this error code."""
    results: dict[str, tuple[Answer, Any]] | None = None
    """Each item's answer and body, once the batch has ended."""


class BatchApi:
    def __init__(self, provider: "Provider") -> None:
        self._provider = provider
        self._files: dict[str, bytes] = {}
        self._lock = threading.Lock()

    def respond(self, api: str, method: str, target: str, headers: dict[str, str], data: bytes) -> Answer:
        url = urlsplit(target)
        kind, name, part = [*re.sub(r".*?/v1/(messages/)?", "", url.path, count=1).split("/"), "", ""][:3]
        if (method, kind, name) == ("POST", "batches", ""):
            return self._submit(api, json.loads(data))
        with self._lock:
            batches = {batch.id: batch for batch in self._provider.batches if batch.api == api}
            if (method, kind) == ("POST", "files"):
                return self._upload(data)
            if (kind, part) == ("files", "content") and name in self._files:
                return Answer(raw=self._files[name])
            if (kind, name) == ("batches", ""):
                return self._list(list(batches)[::-1], batches, dict(parse_qsl(url.query)))
            if kind == "batches" and name in batches:
                self._work(batches[name], headers)
                return Answer(raw=self._files[name] if part == "results" else self._describe(batches[name]))
        return Answer(f"No such thing: {url.path}", status=404)

    def _upload(self, form: bytes) -> Answer:
        name = f"file-{len(self._files)}"
        self._files[name] = b"\n".join(line for line in form.splitlines() if line.startswith(b"{"))
        return Answer(raw={"id": name, "object": "file", "purpose": "batch"})

    def _submit(self, api: str, body: dict[str, Any]) -> Answer:
        if api == "openai":
            lines = map(json.loads, self._files[body["input_file_id"]].splitlines())
            items = [(line["custom_id"], line["body"]) for line in lines]
        else:
            items = [(item["custom_id"], item["params"]) for item in body["requests"]]
        if len(dict(items)) < len(items) or not all(re.fullmatch(r"[\w-]{1,64}", name, re.A) for name, _ in items):
            return Answer("custom_id is repeated or not valid", status=400)
        with self._lock:
            batch = Batch(api, f"batch_{len(self._provider.batches) + 1}", dict(items), body.get("metadata") or {})
            self._provider.batches.append(batch)
        return self._provider.on_submit(batch) or Answer(raw=self._describe(batch))

    def _list(self, names: list[str], batches: dict[str, Batch], query: dict[str, str]) -> Answer:
        after = query.get("after") or query.get("after_id")
        names = names[names.index(after) + 1 :] if after else names
        page = [self._describe(batches[name]) for name in names[:_PAGE]]
        ends = {"first_id": page[0]["id"], "last_id": page[-1]["id"]} if page else {}
        return Answer(raw={"object": "list", "data": page, "has_more": len(names) > _PAGE, **ends})

    def _work(self, batch: Batch, headers: dict[str, str]) -> None:
        if batch.results is not None or self._provider.hold:
            return
        results = {}
        for name, body in {} if batch.invalid else batch.requests.items():
            answer, call = self._provider.answer(batch.api, body, headers, batch=batch.id)
            results[name] = answer, payload(answer, call)
        batch.results = results
        for name, (answer, body) in reversed(results.items()):  # Real results come in any order.
            file, line = (_openai_line if batch.api == "openai" else _anthropic_line)(answer, body)
            line = encode({"custom_id": name, **line}) + b"\n"
            self._files[batch.id + file] = self._files.get(batch.id + file, b"") + line

    def _describe(self, batch: Batch) -> dict[str, Any]:
        ended = batch.results is not None
        if batch.api == "anthropic":
            counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
            counts["processing"] = 0 if ended else len(batch.requests)
            for answer, body in (batch.results or {}).values():
                counts[_anthropic_line(answer, body)[1]["result"]["type"]] += 1
            return {
                "id": batch.id,
                "type": "message_batch",
                "created_at": datetime.fromtimestamp(batch.created, UTC).isoformat(),
                "processing_status": "ended" if ended else "in_progress",
                "request_counts": counts,
                "results_url": f"{self._provider.url}/v1/messages/batches/{batch.id}/results" if ended else None,
            }
        expired = any(answer.expired for answer, _ in (batch.results or {}).values())
        status = "in_progress" if not ended else "failed" if batch.invalid else "expired" if expired else "completed"
        files = {f"{kind}_file_id": f"{batch.id}-{kind}" for kind in ("output", "error")}
        return {
            "id": batch.id,
            "object": "batch",
            "created_at": int(batch.created),
            "status": status,
            "metadata": batch.metadata,
            "errors": {"data": [{"code": batch.invalid, "message": "scripted failure"}]}
            if status == "failed"
            else None,
            **{key: name if name in self._files else None for key, name in files.items()},
        }


def _openai_line(answer: Answer, body: Any) -> tuple[str, dict[str, Any]]:
    if answer.expired or answer.canceled:
        code = "batch_expired" if answer.expired else "batch_cancelled"
        return "-error", {"response": None, "error": {"code": code, "message": "This request was not executed."}}
    response = {"status_code": answer.status, "body": body}
    return "-output" if answer.status == 200 else "-error", {"response": response, "error": None}


def _anthropic_line(answer: Answer, body: Any) -> tuple[str, dict[str, Any]]:
    if answer.expired or answer.canceled:
        return "", {"result": {"type": "expired" if answer.expired else "canceled"}}
    result = {"type": "succeeded", "message": body} if answer.status == 200 else {"type": "errored", "error": body}
    return "", {"result": result}
