"""What the two providers' batch APIs share: splitting, listing, and reading results like live replies."""

import contextlib
import re
from abc import abstractmethod
from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import replace
from typing import Any

from pivot.core.messages import Reply, Request
from pivot.errors import CallError, SetupError
from pivot.services.http import HttpError, check_size, decode
from pivot.services.models.failures import check_account, interpret
from pivot.services.models.hosted import HostedModel
from pivot.services.models.replies import WRONG_SHAPE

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
