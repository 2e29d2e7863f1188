"""What the `openai:` and `anthropic:` adapters share. Each of them adds its API's wording."""

import importlib
import json
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pivot.core.messages import Message, Reply, Request
from pivot.errors import SetupError
from pivot.services.http import HttpError, at
from pivot.services.models.address import Address
from pivot.services.models.base import ModelOptions
from pivot.services.models.failures import CAP_FIELDS, interpret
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
