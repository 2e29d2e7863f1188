"""What the `openai:` and `anthropic:` adapters share. Each of them adds its API's wording."""

import contextlib
import importlib
import json
import re
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pivot.core.messages import Message, Reply, Request
from pivot.errors import CallError, SetupError
from pivot.services.http import HttpError, at, check_size, decode
from pivot.services.models.address import Address
from pivot.services.models.base import ModelOptions
from pivot.services.models.failures import CAP_FIELDS, check_account, interpret
from pivot.services.models.replies import WRONG_SHAPE

if TYPE_CHECKING:
    from pivot.services.models.transport import Transport

DEFAULT_MAX_TOKENS = 4096
_RESERVED = ("model", "messages", "system", "tools", "stream", "n", "input")
_WORD = re.compile(r"[^\W_]\S{0,19}")
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


def encode(value: object) -> bytes:
    return _encode(value).encode("ascii")


def content(message: Message) -> str | list[dict[str, str]]:
    """A turn's content as both APIs take it. Blocks stay apart."""
    if isinstance(message.content, str):
        return message.content
    return [{"type": "text", "text": block} for block in message.content]


class HostedModel(ABC):
    """A model behind an official SDK."""

    in_process = False
    _sdk: str
    _provider = ""
    """The spec's prefix, if it is not the SDK's name."""
    _client_class: str
    _chat_path: str

    def __init__(self, name: str, options: ModelOptions, address: Address) -> None:
        self.label = f"{self._provider or self._sdk}:{name}"
        self.sampling: Mapping[str, Any] = _sampling(options)
        self.identity: Mapping[str, Any] = address.identity
        self._name = name
        self._address = address
        self._settings = dict(self.sampling)
        """`sampling`, under the names that this server wants."""
        self._started: Transport | None = None

    async def start(self) -> None:
        if self._started:
            return
        self._address.client_arguments()  # A missing key is reported before the slow imports.
        try:
            from pivot.services.models.transport import Transport

            sdk = importlib.import_module(self._sdk)
        except ImportError as error:
            raise SetupError(f"{self.label} cannot load ({error}). Run: pip install '{self._sdk}[aiohttp]'") from error
        self._started = Transport(sdk, self._client_class, self._address)

    async def close(self) -> None:
        transport, self._started = self._started, None
        if transport:
            await transport.close()

    async def ask(self, request: Request) -> Reply:
        settings, sent = self._settings, encode(self._body(request))
        began = time.perf_counter()
        try:
            body = await self._transport.json("post", self._chat_path, content=sent)
            reply = self._read(body)
        except HttpError as failure:
            if self._adapt(failure, settings):
                return await self.ask(request)
            body, reply = {}, interpret(failure, self._address, self.label, settings)
        ollama = body.get("system_fingerprint") == "fp_ollama"
        cut = not self._address.official and _seems_cut(request, reply.input_tokens or 0, ollama)
        return replace(reply, seconds=time.perf_counter() - began, prompt_cut=cut)

    @property
    def _transport(self) -> "Transport":
        if not self._started:
            raise RuntimeError("call start() first")
        return self._started

    def _read(self, body: Any) -> Reply:
        """A gateway that has begun its answer with 200 puts a later error, and its status, into the body."""
        if isinstance(status := at(body, "error.code"), int) and 400 <= status < 600:
            raise HttpError(status, body)
        try:
            return self._parse(body)
        except WRONG_SHAPE:
            raise HttpError(200, body) from None

    def _adapt(self, failure: HttpError, sent: Mapping[str, Any]) -> bool:
        """Whether the request was turned down only for its form, which has now been changed."""
        return False

    @abstractmethod
    def _body(self, request: Request) -> dict[str, Any]: ...

    @abstractmethod
    def _parse(self, body: Any) -> Reply:
        """Raises one of WRONG_SHAPE unless the body is a reply."""


def _sampling(options: ModelOptions) -> dict[str, Any]:
    for name in _RESERVED:
        if name in options.params:
            raise SetupError(f"params cannot set '{name}', since pivot decides it. Remove it from params.")
    flags = {"max_tokens": options.max_tokens, "temperature": options.temperature}
    given = {name: value for name, value in flags.items() if value is not None}
    for name in options.params:
        if (flag := "max_tokens" if name in CAP_FIELDS else name) in given:
            raise SetupError(f"Both --{flag.replace('_', '-')} and {name} in params are set. Keep one of them.")
    cap = {} if any(name in options.params for name in CAP_FIELDS) else {"max_tokens": DEFAULT_MAX_TOKENS}
    sampling = {**cap, **given, **options.params}
    try:
        encode(sampling)
    except (TypeError, ValueError) as error:
        raise SetupError(f"params must hold plain JSON ({error}). Put quotes round dates and the like.") from None
    return sampling


def _seems_cut(request: Request, tokens: int, ollama: bool) -> bool:
    """Whether the server read so few tokens that it must have dropped part of the prompt.

    No tokenizer spends less than about a token on a word. Small counts are not judged, because some servers leave
    their cached prefix out of the count. Ollama's counts are whole, and it cuts to exactly the size of its context.
    """
    if tokens < (1 if ollama else 1000):
        return False
    if ollama and tokens >= 1024 and tokens.bit_count() == 1:
        return True
    return tokens < 0.8 * sum(len(_WORD.findall(message.text)) for message in request.messages)


_SILENCE_SECONDS = 600
_CUSTOM_ID = re.compile(rb'"custom_id"\s*:\s*"([\w-]{1,64})"')


class BatchRefusedError(SetupError):
    """The provider turned down a batch, or its items, for a fault in the set-up.

    `results` raises it after the last item. The batch holds nothing more, so it need not be read again.
    """


@contextlib.contextmanager
def expected_shape() -> Iterator[None]:
    try:
        yield
    except WRONG_SHAPE as error:
        raise CallError(
            "malformed", f"unreadable answer from the batch API ({type(error).__name__})", retry=True
        ) from None


class HostedBatchModel(HostedModel):
    """A hosted model with a batch API."""

    _batches_path: str
    _cursor: str
    """The query parameter that asks for the next page of the list."""

    def split(self, requests: Mapping[str, Request]) -> Iterator[dict[str, Request]]:
        most, room = self._limits()
        part: dict[str, Request] = {}
        used = 0
        for name, request in requests.items():
            size = len(self._item(name, request)) + 1
            if part and (len(part) >= most or used + size > room):
                yield part
                part, used = {}, 0
            part[name] = request
            used += size
        if part:
            yield part

    async def results(self, batch: str) -> AsyncIterator[tuple[str, Reply | CallError]]:
        refusal = None
        for path in await self._result_paths(batch):
            async for line in self._download(path):
                name = _custom_id(line)
                if not name:
                    continue
                result: Reply | CallError
                try:
                    result = replace(self._result(line), batched=True, discounted=True)
                except CallError as error:
                    result = error
                except SetupError as error:  # Raised last, so that the replies already paid for are kept.
                    refusal, result = error, CallError("rejected", str(error))
                yield name, result
        if refusal:
            raise BatchRefusedError(str(refusal))

    def _result(self, line: bytes) -> Reply:
        check_size(len(line))
        try:
            with expected_shape():
                body = self._unwrap(decode(line))
            return self._read(body)
        except HttpError as failure:
            return interpret(failure, self._address, self.label, self._settings)

    async def _call(self, method: str, path: str, missing: str = "", **arguments: Any) -> Any:
        """One request to the batch API. `missing` is what a 404 means."""
        options = {"timeout": _SILENCE_SECONDS, **arguments.pop("options", {})}
        try:
            return await self._transport.json(method, path, options=options, **arguments)
        except HttpError as failure:
            check_account(failure, self._address)
            if failure.status in (404, 405, 501):
                raise SetupError(missing or f"{self._address.url} has no batch API. Run without --batch.") from None
            error = failure.call_error()
            if error.reason == "rejected":
                raise SetupError(
                    f"{self._address.url} turned down the batch ({failure.message}). Mend that, or drop --batch."
                ) from None
            raise error from None

    async def _describe(self, batch: str) -> Any:
        missing = (
            f"{self._address.url} does not know the batch {batch}. Set {self._address.key_variable} to a key of the "
            "project that submitted it, or start again with another --out."
        )
        return await self._call("get", f"{self._batches_path}/{batch}", missing)

    async def _listed(self) -> AsyncIterator[Any]:
        """The account's batches, newest first."""
        query: dict[str, Any] = {"limit": 100}
        while True:
            page = await self._call("get", self._batches_path, options={"params": query})
            for batch in page["data"]:
                yield batch
            if not (page["data"] and page.get("has_more")):
                return
            query = {**query, self._cursor: page["data"][-1]["id"]}

    async def _download(self, path: str) -> AsyncIterator[bytes]:
        try:
            async for line in self._transport.lines(path, options={"timeout": _SILENCE_SECONDS}):
                yield line
        except HttpError as failure:
            check_account(failure, self._address)
            if failure.status != 404:  # Results are deleted after about a month; those items must be asked again.
                raise failure.call_error() from None

    @abstractmethod
    def _limits(self) -> tuple[int, int]:
        """The most requests and bytes in one batch."""

    @abstractmethod
    def _item(self, name: str, request: Request) -> bytes: ...

    @abstractmethod
    async def _result_paths(self, batch: str) -> list[str]: ...

    @abstractmethod
    def _unwrap(self, item: Any) -> Any:
        """The reply's body in one line of results. Raises HttpError or CallError for an item that has none."""


def _custom_id(line: bytes) -> str:
    """The item that a line is about. It is searched for where the line is too long or torn to be parsed."""
    if not line.strip():
        return ""
    item = decode(line)
    if isinstance(item, dict) and isinstance(item.get("custom_id"), str):
        return str(item["custom_id"])
    if found := _CUSTOM_ID.search(line):
        return found[1].decode("ascii")
    raise CallError("malformed", "the batch's results are unreadable", retry=True)
