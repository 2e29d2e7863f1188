"""Continuous batching for a transformers model, with prompts sharing the keys and values of a common prefix.

All rows live in one sequence of cache slots, and an attention mask shows each token only its own row's slots.
So a policy that a hundred prompts begin with is computed and stored once, no row is padded, and a finished
row's slots go straight to a waiting one. The model's own forward pass does all the arithmetic.
"""

import heapq
import inspect
import operator
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer

_GROWTH = 512


@dataclass(eq=False)
class Row:
    """One prompt and what has been generated for it."""

    prompt: list[int]
    output: list[int] = field(default_factory=list)
    slots: list[int] = field(default_factory=list)
    unread: list[int] = field(default_factory=list)
    """Tokens that the next step feeds to the model."""


class _SlotLayer(DynamicLayer):  # type: ignore[misc]
    """A cache layer that writes new keys and values into the slots that its batch names."""

    def __init__(self, step: dict[str, Any]) -> None:
        super().__init__()
        self._step = step
        self._stores: list[Any] = []

    def update(self, keys: Any, values: Any, *_: Any, **__: Any) -> tuple[Any, Any]:
        slots, used = self._step["slots"].to(keys.device), self._step["used"]
        self._stores = self._stores or [new[:, :, :0] for new in (keys, values)]
        for index, new in enumerate((keys, values)):
            store = self._stores[index]
            if store.shape[2] < used:
                store = self._stores[index] = torch.nn.functional.pad(store, (0, 0, 0, used + _GROWTH - store.shape[2]))
            store.index_copy_(2, slots, new)
        seen = self._step["seen"]
        keys, values = (
            store[:, :, :used] if seen is None else store.index_select(2, seen.to(keys.device))
            for store in self._stores
        )
        return keys, values


class PackedBatch:
    """Rows may be added and removed between steps."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._step: dict[str, Any] = {}
        self._cache = DynamicCache(config=model.config)
        self._cache.layers[:] = [_SlotLayer(self._step) for _ in self._cache.layers]
        self._cache_argument = "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"
        self._free: list[int] = []
        self._users: Counter[int] = Counter()
        self.rows: list[Row] = []

    @property
    def tokens(self) -> int:
        """Slots in use."""
        return len(self._users)

    def add(self, row: Row) -> None:
        """Admit a row. It borrows the longest prefix that a row before it has, or is about to have."""
        for other in self.rows:
            shared = sum(takewhile(bool, map(operator.eq, row.prompt[:-1], other.prompt)))
            if shared > len(row.slots):
                row.slots = other.slots[:shared]
        self._users.update(row.slots)
        self.rows.append(row)
        self.feed(row, row.prompt[len(row.slots) :])

    def feed(self, row: Row, tokens: list[int]) -> None:
        row.unread = tokens
        for _ in tokens:
            slot = heapq.heappop(self._free) if self._free else len(self._users)
            self._users[slot] += 1
            row.slots.append(slot)

    def remove(self, row: Row) -> None:
        self.rows.remove(row)
        self._users.subtract(row.slots)
        for slot in row.slots:
            if not self._users[slot]:
                del self._users[slot]
                heapq.heappush(self._free, slot)

    def step(self, rows: Sequence[Row]) -> Any:
        """Read these rows' unread tokens in one forward pass. Returns each row's next-token logits."""
        used = max(self._users) + 1
        mask = torch.zeros(sum(len(row.unread) for row in rows), used, dtype=torch.bool)
        tokens: list[int] = []
        positions: list[int] = []
        slots: list[int] = []
        last = []
        for row in rows:
            start, end = len(row.slots) - len(row.unread), len(row.slots)
            causal = torch.ones(end - start, end, dtype=torch.bool).tril(start)
            mask[len(tokens) : len(tokens) + end - start, torch.tensor(row.slots)] = causal
            tokens += row.unread
            positions += range(start, end)
            slots += row.slots[start:]
            last.append(len(tokens) - 1)
        # Copying out the slots that matter pays only when it spares the attention many others.
        seen = mask.any(0).nonzero()[:, 0]
        sparse = len(seen) < used / 2
        self._step.update(slots=torch.tensor(slots), used=used, seen=seen if sparse else None)
        device = self._model.device
        output = self._model(
            input_ids=torch.tensor([tokens], device=device),
            position_ids=torch.tensor([positions], device=device),
            attention_mask=(mask[:, seen] if sparse else mask)[None, None].to(device),
            use_cache=True,
            logits_to_keep=torch.tensor(last, device=device),
            **{self._cache_argument: self._cache},
        )
        return output.logits[0].float()


def can_pack(model: Any) -> bool:
    """Whether packing gives this model's own logits. Sliding windows, recurrent layers and the like rule it out."""
    prompts = [[11, 12, 13, 14, 15], [11, 12, 21, 22]]
    try:
        if any(type(layer) is not DynamicLayer for layer in DynamicCache(config=model.config).layers):
            return False
        batch = PackedBatch(model)
        for prompt in prompts:
            batch.add(Row(prompt))
        batch.step(batch.rows)
        for row in batch.rows:
            batch.feed(row, [31])
        packed = batch.step(batch.rows)[-1]
        plain = model(input_ids=torch.tensor([[*prompts[-1], 31]], device=model.device)).logits[0, -1].float()
    except Exception:
        return False
    tolerance = 1e-3 if model.dtype == torch.float32 else 0.1
    return bool((packed - plain).norm() <= tolerance * (plain - plain.mean()).norm())
