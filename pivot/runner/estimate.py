"""What a run would take. The trials pass through their usual stages, and each call is counted instead of made."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pivot.runner.batches import submitted
from pivot.runner.calls import Call, Calls, T
from pivot.runner.session import Session
from pivot.store.folder import CaseTranslation, RunFolder


@dataclass
class Work:
    """The calls to one service. Tokens and dollars are estimates, and cover only the calls to be made."""

    service: str
    calls: int = 0
    cache_hits: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = None
    unpinned_hits: int = 0
    """The calls that --cache would spare. The cache has their results, which pivot cannot tell to be current."""


@dataclass
class Estimate:
    trials: int
    stored: int
    """Trials that the run folder already holds."""
    work: list[Work] = field(default_factory=list)
    batch: bool = False
    judged: bool = False
    """A judge is set; how often it is needed cannot be known beforehand."""
    submitted: int = 0
    """Calls that an earlier command sent in a batch. They are in no other figure."""


def summed(estimates: Sequence[Estimate]) -> Estimate:
    """What several runs take together."""
    work: dict[str, Work] = {}
    for part in (part for estimate in estimates for part in estimate.work):
        whole = work.setdefault(part.service, Work(part.service))
        for name in ("calls", "cache_hits", "input_tokens", "output_tokens", "unpinned_hits"):
            setattr(whole, name, getattr(whole, name) + getattr(part, name))
        whole.dollars = None if part.dollars is None else (whole.dollars or 0) + part.dollars
    trials, stored, sent = (sum(getattr(one, name) for one in estimates) for name in ("trials", "stored", "submitted"))
    return Estimate(trials, stored, list(work.values()), estimates[0].batch, estimates[0].judged, sent)


class CountedCalls(Calls):
    """Answers each call from the cache, or else with its stand-in. Nothing is sent or stored."""

    def __init__(self, session: Session, folder: RunFolder, planned: set[str | None]) -> None:
        super().__init__(session.cache, session.budget, folder)
        self.work: dict[str, Work] = {}
        self.awaited: set[str] = set()
        self._batch = session.settings.batch
        self._submitted = submitted(folder)
        self._planned = planned

    async def make(self, call: Call[T], *, fresh: bool = False) -> tuple[T, bool]:
        known, price, name = self._cached(call), call.service.price, f"{call.service.role} {call.service.label}"
        if call.batch_item and call.batch_item.id in self._submitted:
            self.awaited.add(call.batch_item.id)
            return known or call.stand_in(), True
        work = self.work.setdefault(name, Work(name, dollars=0.0 if price else None))
        if not fresh and (known or (self.cache and call.key and call.key in self._planned)):
            work.cache_hits += 1
            return known or call.stand_in(), True
        self._planned.add(call.key)
        read, written = call.tokens()
        work.calls += 1
        old = self.cache and not fresh and replace(self.cache, everything=True).get(call)
        work.unpinned_hits += bool(old)
        work.input_tokens += read
        work.output_tokens += written
        if price:
            price = price.in_batch() if self._batch and call.batch_item else price
            work.dollars = (work.dollars or 0) + price.of(read, written)
        return old or call.stand_in(), False

    def _store(self, row: CaseTranslation) -> None:
        pass
