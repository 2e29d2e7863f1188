"""Buys replies through a provider's batch API.

The runner makes its usual pass over the trials. A request with no reply yet is noted and its trial postponed;
`flush` then sends the notes and stores the replies, and the next pass finds them. So scoring is that of a live
run, and several turns simply take several passes. A journal is written before each submission, so that a run
that is killed at any point finds its batch again instead of paying twice.
"""

import asyncio
import time
import uuid
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import cast

from pivot.config import Price
from pivot.core.messages import Reply, Request
from pivot.errors import CallError, SetupError
from pivot.runner.budget import T
from pivot.runner.calls import Call, Calls, R, reused
from pivot.runner.pacing import Pacer, PostponedError
from pivot.runner.session import Session
from pivot.services.models.hosted import BatchRefusedError, HostedModel
from pivot.store.folder import RunFolder
from pivot.store.lines import Lines

JOURNAL, _RECEIPTS = "batches.jsonl", "batch-replies.jsonl"
_FIRST_POLL, _LONGEST_POLL = 0.5, 60.0
_POLL_RETRIES = 8
_LONG_REPLY = 4096


@dataclass(frozen=True, slots=True)
class Submission:
    """One line of `batches.jsonl`. A later line with the same token replaces an earlier one."""

    token: str
    items: tuple[str, ...]
    since: float
    batches: tuple[str, ...] = ()
    """Empty until the provider has confirmed it."""
    collected: bool = False


@dataclass(frozen=True, slots=True)
class Receipt:
    """One line of `batch-replies.jsonl`."""

    item: str
    reply: Reply


def submitted(folder: RunFolder) -> set[str]:
    """The items that are bought, or are with the provider."""
    entries = {entry.token: entry for entry in Lines[Submission](folder.path / JOURNAL, Submission)}.values()
    out = {item for entry in entries if entry.batches and not entry.collected for item in entry.items}
    return out | {row.item for row in Lines[Receipt](folder.path / _RECEIPTS, Receipt)}


class BatchCalls(Calls):
    """Sends the calls to the model under test in batches, and makes all others at once."""

    def __init__(self, session: Session, folder: RunFolder) -> None:
        super().__init__(session.cache, session.budget, folder)
        assert isinstance(session.model.adapter, HostedModel)
        self._api = session.model.adapter
        self._session = session
        self._notify = session.hooks.notify
        self._journal = Lines[Submission](folder.path / JOURNAL, Submission, self._notify)
        self._receipts = Lines[Receipt](folder.path / _RECEIPTS, Receipt, self._notify)
        self._submissions = {entry.token: entry for entry in self._journal}
        self._bought = {row.item: place for place, row in self._receipts.placed()}
        """Where each reply is in the receipts, which can be larger than memory."""
        self._mend()
        self._first_place: dict[str, object] = {}
        self._wanted: dict[str, Request] = {}
        self._reserved = 0.0
        self._failed: dict[str, CallError] = {}
        self._tries: Counter[str] = Counter()
        session.closing.callback(self._journal.close)
        session.closing.callback(self._receipts.close)

    async def make(self, call: Call[T]) -> T:
        item, settings = self.batch_item(call), self._session.settings
        if item in self._bought:
            reply = cast(T, self._receipts.at(self._bought[item]).reply)
            return reply if self._first_place.setdefault(item, call.place) == call.place else reused(reply)
        if not (item and call.request and settings.batch) or self.cached(call):
            return await super().make(call)
        if (error := self._failed.get(item)) and (not error.retry or self._tries[item] > settings.retries):
            raise error
        if item not in self._wanted:
            estimate = self._room_for(call.service.price, call.tokens()) if call.service.price else 0.0
            self.budget.reserve(estimate)
            self._reserved += estimate
            self._wanted[item] = call.request
        raise PostponedError

    def _room_for(self, price: Price, tokens: tuple[int, int]) -> float:
        """Dollars to set aside. Until a reply has shown what one costs, a batch holds only what fits at the worst."""
        price = Price(input=price.input / 2, output=price.output / 2)
        if "model" not in self.budget.dearest:
            worst = price.of(tokens[0], self._session.model.adapter.sampling.get("max_tokens") or _LONG_REPLY)
            if self.budget.fits(worst):
                return worst
            if self._wanted:
                raise PostponedError
        return self.budget.estimate("model", price, tokens)

    def _mend(self) -> None:
        """Set damaged lines aside. The provider still has a reply whose line is lost, so its batch is read again."""
        if self._journal.damaged:
            self._journal.rewrite(self._submissions.values())
        if self._receipts.damaged:
            for entry in list(self._submissions.values()):
                if entry.batches and any(item not in self._bought for item in entry.items):
                    self._note(replace(entry, collected=False))
            self._receipts.rewrite(map(self._receipts.at, self._bought.values()))
            self._bought = {row.item: place for place, row in self._receipts.placed()}

    async def flush(self) -> bool:
        """Submit what the last pass wanted and wait for it. Returns whether another pass can get further."""
        wanted, self._wanted = self._wanted, {}
        for requests in self._api.split(wanted):
            await self._submit(requests)
        await self._collect()
        self.budget.reserved -= self._reserved
        self._reserved = 0.0
        return bool(wanted)

    async def _collect(self) -> None:
        """Wait for every batch that is still out, and keep its replies."""
        out = [await self._confirmed(entry) for entry in list(self._submissions.values()) if not entry.collected]
        if any(entry.batches for entry in out):
            self._notify("Waiting for the provider, up to 24 hours. You can stop and run this again later.")
        total, pause = len(out), _FIRST_POLL
        while out:
            self._session.hooks.advance("batches", total - len(out), total)
            out = [entry for entry in out if not await self._collected(entry)]
            if out:
                await asyncio.sleep(pause)
                pause = min(_LONGEST_POLL, pause * 1.5)

    async def _submit(self, requests: dict[str, Request]) -> None:
        entry = self._note(Submission(uuid.uuid4().hex, tuple(requests), time.time()))
        self._tries.update(entry.items)
        try:
            batch = await self._api.submit(requests, entry.token)
        except CallError as error:  # It may have arrived all the same; `_collect` looks before anything is sent again.
            self._failed.update(dict.fromkeys(requests, error))
            await asyncio.sleep(min(error.wait or _FIRST_POLL, _LONGEST_POLL))
        except SetupError:  # It was turned down. Left open, it would be looked for by every later run, even a live one.
            self._note(replace(entry, collected=True))
            raise
        else:
            self._note(replace(entry, batches=(batch,)))
            self._notify(f"Submitted the batch {batch} ({len(requests):,} request{'s' * (len(requests) > 1)}).")

    async def _confirmed(self, entry: Submission) -> Submission:
        if entry.batches:
            return entry
        known = [batch for other in self._submissions.values() for batch in other.batches]
        found = await self._poll(lambda: self._api.recover(entry.token, entry.items, entry.since, known))
        return self._note(replace(entry, batches=tuple(found)))

    async def _collected(self, entry: Submission) -> bool:
        async def fetch() -> bool:
            if not all([await self._api.ended(batch) for batch in entry.batches]):
                return False
            # A batch that was found by its size may be that of another submission.
            items = {item for other in self._submissions.values() if not other.collected for item in other.items}
            for batch in entry.batches:
                async for item, result in self._api.results(batch):
                    if item in items and item not in self._bought:
                        self._keep(item, result)
            return True

        try:
            if not await self._poll(fetch):
                return False
        except BatchRefusedError:
            self._note(replace(entry, collected=True))  # It has nothing more to give; a resume submits afresh.
            raise
        for item in entry.items:
            if item not in self._bought:
                self._failed.setdefault(item, CallError("expired", "the batch ended without this request", retry=True))
        self._note(replace(entry, collected=True))
        return True

    def _keep(self, item: str, result: Reply | CallError) -> None:
        if isinstance(result, CallError):
            self._failed[item] = result
            return
        self._bought[item] = self._receipts.append(Receipt(item, self._received(item, result)))
        if price := self._session.model.service.price:
            self.budget.charge("model", price, result)

    def _note(self, entry: Submission) -> Submission:
        self._journal.append(entry)
        self._submissions[entry.token] = entry
        return entry

    async def _poll(self, ask: Callable[[], Awaitable[R]]) -> R:
        """Results can take long to download, so no deadline applies; and a long wait must outlast a short outage."""
        try:
            return await Pacer(1, retries=_POLL_RETRIES, timeout=None).call(ask)
        except CallError as error:
            later = "Run the same command later; nothing is sent twice."
            raise SetupError(f"Cannot get the state of a batch ({error}). {later}") from None
