"""What the `openai:` and `anthropic:` adapters share, live and in batches. Each of them adds its API's wording."""

import contextlib
import importlib
import json
import re
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from pivot.core.messages import Finish, Message, Reply, Request
from pivot.errors import CallError, SetupError
from pivot.services.address import Address, Provider
from pivot.services.http import HttpError, at, check_size, decode
from pivot.services.models.base import ModelOptions
from pivot.services.models.failures import CAP_FIELDS, check_account, interpret
from pivot.services.replies import WRONG_SHAPE, ending_of

if TYPE_CHECKING:
    from pivot.services.models.transport import Transport

DEFAULT_MAX_TOKENS = 4096
_RESERVED = ("model", "messages", "system", "tools", "stream", "n", "input")
_SNAPSHOT = re.compile(r"(?!.*search).+-(\d{4}-\d\d-\d\d|\d{8}|\d{4})")  # A model that searches the web changes daily.
# Chinese, Japanese, Thai, Lao, Burmese and Khmer have no spaces, so a few of their letters count as one word.
_WORD = re.compile(r"[\u3040-\u9fff]{1,4}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{1,7}|[^\W_]\S{0,19}")
_CUSTOM_ID = re.compile(rb'"custom_id"\s*:\s*"([\w-]{1,64})"')
_SIZED_ID = re.compile(r"(.+)-(\d+)-(\d+)")
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


class BatchRefusedError(SetupError):
    """The provider turned down a batch, or its items, for a fault in the set-up.

    `results` raises it after the last item. The batch holds nothing more, so it need not be read again.
    """


class _Size(NamedTuple):
    """About the fewest and the most tokens that any tokenizer makes of a prompt."""

    fewest: int
    most: int


class HostedModel(ABC):
    """A model behind an official SDK. The items of its batches are named by ids of at most 40 letters and digits."""

    in_process = False
    _prefix: str
    _provider: Provider
    _sdk: str
    _chat_path: str
    _transport: "Transport"
    batch_requests: int
    batch_bytes: int

    def __init__(self, name: str, options: ModelOptions) -> None:
        self._name = name
        self._address = Address(self._provider, options.base_url, options.api_key_env, options.key_setting)
        self.label = f"{self._prefix}:{name}"
        self.sampling: Mapping[str, Any] = _sampling(options)
        self.identity: Mapping[str, Any] = {"endpoint": self._address.url, **self._address.routing}
        self.pinned = self._address.official and bool(_SNAPSHOT.fullmatch(name))
        self._settings = {**({"temperature": 0} if options.greedy else {}), **self.sampling}
        """What is sent, under the names that this server wants."""
        self._started = False

    async def start(self) -> None:
        if self._started:
            return
        self._address.key()  # A missing key is reported before the slow imports.
        try:
            from pivot.services.models.transport import Transport

            sdk = importlib.import_module(self._sdk)
        except ImportError as error:
            raise SetupError(f"{self.label} cannot load ({error}). Run: pip install '{self._sdk}[aiohttp]'") from error
        self._transport = Transport(sdk, self._address, self._chat_path)
        self._started = True

    async def close(self) -> None:
        if self._started:
            self._started = False
            await self._transport.client.close()

    async def ask(self, request: Request) -> Reply:
        settings, sent = self._settings, encode(self._body(request))
        began = time.perf_counter()
        try:
            reply = self._read(await self._transport.post(sent), request)
        except HttpError as failure:
            if self._adapt(failure, settings):
                return await self.ask(request)
            reply = interpret(failure, self._address, self.label, settings)
        return replace(reply, seconds=time.perf_counter() - began)

    def split(self, requests: Mapping[str, Request]) -> Iterator[dict[str, Request]]:
        """Divide requests into batches that fit the provider's limits on count and bytes."""
        part: dict[str, Request] = {}
        used = 0
        for name, request in requests.items():
            size = len(encode(self._item(name, request))) + 1
            if part and (len(part) >= self.batch_requests or used + size > self.batch_bytes):
                yield part
                part, used = {}, 0
            part[name] = request
            used += size
        if part:
            yield part

    async def results(self, batch: str) -> AsyncIterator[tuple[str, Reply | CallError]]:
        """Each item of an ended batch. Items that the provider does not mention are left out."""
        refusal = None
        async for line in self._download(batch):
            name, size = _read_item_id(line)
            result: Reply | CallError
            try:
                result = replace(self._result(line, size), batched=True, discounted=True)
            except CallError as error:
                result = error
            except SetupError as error:  # Raised last, so that the replies already paid for are kept.
                refusal, result = error, CallError("rejected", str(error))
            yield name, result
        if refusal:
            raise BatchRefusedError(str(refusal))

    def _read(self, body: Any, prompt: Request | _Size | None) -> Reply:
        """A gateway that has begun its answer with 200 puts a later error, and its status, into the body."""
        if isinstance(status := at(body, "error.code"), int) and 400 <= status < 600:
            raise HttpError(status, body)
        try:
            reply = self._parse(body)
        except WRONG_SHAPE:
            raise HttpError(200, body) from None
        tokens, ollama = reply.input_tokens or 0, body.get("system_fingerprint") == "fp_ollama"
        # Some servers leave their cached prefix out of the count, so a small one proves nothing. Ollama's is whole.
        if self._address.official or not prompt or tokens < (1 if ollama else 1000):
            return reply
        size = _size_of(prompt) if isinstance(prompt, Request) else prompt
        return replace(reply, prompt_cut=_seems_cut(size, tokens, ollama))

    def _adapt(self, failure: HttpError, sent: Mapping[str, Any]) -> bool:
        """Whether the request was turned down only for something that pivot chose, and has now changed."""
        refused = failure.status in (400, 422) and (failure.names("temperature") or failure.says("temperature"))
        if not refused or "temperature" not in sent or "temperature" in self.sampling:
            return False
        self._settings = {name: value for name, value in self._settings.items() if name != "temperature"}
        return True

    def _item_id(self, name: str, request: Request) -> str:
        """A batch's results may be read by a later process, so the id carries the size of the prompt."""
        return name if self._address.official else "{}-{}-{}".format(name, *_size_of(request))

    def _result(self, line: bytes, size: _Size | None) -> Reply:
        check_size(len(line))
        try:
            return self._read(self._unwrap(decode(line)), size)
        except HttpError as failure:
            return interpret(failure, self._address, self.label, self._settings)
        except WRONG_SHAPE as error:
            raise _unreadable(error) from None

    @contextlib.contextmanager
    def _batch_api(self, batch: str = "") -> Iterator[Any]:
        """The SDK's client, for a block that calls its batch methods, about this batch if one is named."""
        url = self._address.url
        try:
            with self._transport.own_errors():
                yield self._transport.client
        except WRONG_SHAPE as error:
            raise _unreadable(error) from None
        except HttpError as failure:
            check_account(failure, self._address)
            if failure.status in (404, 405, 501):
                unknown = (
                    f"{url} does not know the batch {batch}. "
                    "Use a key of the project that submitted it, or start again with another --out."
                )
                raise SetupError(unknown if batch else f"{url} has no batch API. Run without --batch.") from None
            if failure.call_error().reason == "rejected":
                message = f"{url} turned down the batch ({failure.message}). Mend that, or drop --batch."
                raise SetupError(message) from None
            raise failure.call_error() from None

    async def _download(self, batch: str) -> AsyncIterator[bytes]:
        for path in await self._result_paths(batch):
            try:
                async for line in self._transport.lines(path):
                    if line.strip():
                        yield line
            except HttpError as failure:
                check_account(failure, self._address)
                if failure.status != 404:  # Results are deleted after about a month; those items must be asked again.
                    raise failure.call_error() from None

    @abstractmethod
    async def submit(self, requests: Mapping[str, Request], token: str) -> str:
        """Send one batch, once, marked with `token` where the provider allows. Returns its id."""

    @abstractmethod
    async def recover(self, token: str, ids: Sequence[str], since: float, known: Sequence[str]) -> list[str]:
        """Ids of the batches, other than `known`, that a `submit` begun at Unix time `since` may have created."""

    @abstractmethod
    async def ended(self, batch: str) -> bool:
        """Whether the provider has stopped working on the batch, for any reason."""

    @abstractmethod
    def _body(self, request: Request) -> dict[str, Any]: ...

    @abstractmethod
    def _parse(self, body: Any) -> Reply:
        """Raises one of WRONG_SHAPE unless the body is a reply."""

    @abstractmethod
    def _item(self, name: str, request: Request) -> dict[str, Any]: ...

    @abstractmethod
    async def _result_paths(self, batch: str) -> list[str]: ...

    @abstractmethod
    def _unwrap(self, item: Any) -> Any:
        """The reply's body in one line of results. Raises HttpError or CallError for an item that has none."""


def encode(value: object) -> bytes:
    return _encode(value).encode("ascii")


def content(message: Message) -> str | list[dict[str, str]]:
    """A turn's content as both APIs take it. Blocks stay apart."""
    if isinstance(message.content, str):
        return message.content
    return [{"type": "text", "text": block} for block in message.content]


def finish_of(stop: str, error: Any = None) -> Finish:
    """What a server's word for the end of a reply means. Raises HttpError if the server says that it failed."""
    ending = ending_of(stop)
    if ending == "error" or (error and ending == "finished"):
        status = code if isinstance(code := at(error, "code"), int) and code >= 400 else 502
        raise HttpError(status, {"error": error or "the reply broke off"})
    return ending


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


def _size_of(request: Request) -> _Size:
    """A word takes about a token at least. A token holds three ASCII characters at worst, or one byte of any other."""
    text = "\n".join(message.text for message in request.messages)
    plain = len(text.encode("ascii", "ignore"))
    other_bytes = len(text.encode("utf-8", "replace")) - plain
    # Counted by bytes, a short prompt that arrived whole would too often look as if it might have been halved.
    other = other_bytes if other_bytes >= 1500 else len(text) - plain
    return _Size(int(0.8 * len(_WORD.findall(text))), plain // 3 + other)


def _seems_cut(size: _Size, tokens: int, ollama: bool) -> bool:
    """Whether the count of tokens that the server read shows that it dropped part of the prompt.

    Ollama cuts a prompt to exactly its context, or to half its context plus 2 or 3 tokens. Contexts are round numbers.
    Only one of its APIs gives its name, so half of the usual sizes, the powers of two, is suspect on any server.
    """
    if tokens < size.fewest or (ollama and tokens >= 1024 and tokens.bit_count() == 1):
        return True
    halves = [half for half in (tokens - 2, tokens - 3) if 256 <= half <= size.most / 2]
    return any(half.bit_count() == 1 or (ollama and 0 in (half % 256, half % 500)) for half in halves)


def _read_item_id(line: bytes) -> tuple[str, _Size | None]:
    """The item that a line of results is about. It is searched for where the line is too long or torn to be parsed."""
    name = at(decode(line), "custom_id")
    if not isinstance(name, str):
        if not (found := _CUSTOM_ID.search(line)):
            raise CallError("malformed", "the batch's results are unreadable", retry=True)
        name = found[1].decode("ascii")
    sized = _SIZED_ID.fullmatch(name)
    return (sized[1], _Size(int(sized[2]), int(sized[3]))) if sized else (name, None)


def _unreadable(error: Exception) -> CallError:
    return CallError("malformed", f"unreadable answer from the batch API ({type(error).__name__})", retry=True)
