"""Continuous batching for a transformers model, with prompts sharing the keys and values of a common prefix.

Every token that a row has read owns a slot, which holds its keys and values. A policy that a hundred prompts begin
with is computed and stored once, no row is padded, and a finished row's slots go straight to a waiting one. The model's
own forward pass does all the arithmetic but attention, which is done here so that a row reads little but its own slots.
"""

import heapq
import operator
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate, takewhile
from typing import Any

import torch
from transformers import AttentionInterface, DynamicCache
from transformers.cache_utils import DynamicLayer

_ATTENTION = "pivot_slots"
_UNSUPPORTED = ("softcap", "s_aux", "position_bias", "sliding_window")
_GROWTH = 512
# Tokens that attend together. They share one copy of their prefix, but each also passes over the others' slots.
_CPU_GROUP_TOKENS = 4


@dataclass(eq=False)
class Row:
    """One prompt and what has been generated for it."""

    prompt: list[int]
    output: list[int] = field(default_factory=list)
    slots: list[int] = field(default_factory=list)
    unread: list[int] = field(default_factory=list)
    """Tokens that the next step feeds to the model."""


class PackedBatch:
    """Rows may be added and removed between steps. Memory is set aside for `capacity` slots, and grows if need be."""

    def __init__(self, model: Any, capacity: int = 0) -> None:
        self._model = model
        self._capacity = capacity
        self._stores: dict[Any, Any] = {}
        self._free: list[int] = []
        self._users: Counter[int] = Counter()
        self._written: Any = None
        self._groups: list[tuple[Any, Any]] = []
        self.rows: list[Row] = []

    @property
    def tokens(self) -> int:
        """Slots in use."""
        return len(self._users)

    @property
    def slot_bytes(self) -> int:
        """The size of one token's keys and values. It is known after the first step."""
        return sum(store[0].nbytes for store in self._stores.values())

    def shared_slots(self, row: Row) -> list[int]:
        """The slots of the longest prefix that a row in the batch has, or is about to have."""
        best: list[int] = []
        for other in self.rows:
            shared = sum(takewhile(bool, map(operator.eq, row.prompt[:-1], other.prompt)))
            if shared > len(best):
                best = other.slots[:shared]
        return best

    def add(self, row: Row) -> None:
        """Admit a row. One that was removed halfway reads its output so far again."""
        row.slots = self.shared_slots(row)
        self._users.update(row.slots)
        self.rows.append(row)
        self.feed(row, [*row.prompt[len(row.slots) :], *row.output])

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

    def step(self) -> dict[Row, Any]:
        """Read every row's unread tokens in one forward pass. Returns each row's next-token logits."""
        rows = sorted(self.rows, key=lambda row: (len(row.unread) > 1, row.slots))  # Equal prefixes become neighbours.
        device = self._model.device
        self._written = torch.tensor([slot for row in rows for slot in row.slots[-len(row.unread) :]], device=device)
        self._groups = [self._slots_and_mask(group) for group in self._grouped(rows)]
        positions = [index for row in rows for index in range(len(row.slots) - len(row.unread), len(row.slots))]
        output = self._model(
            input_ids=torch.tensor([[token for row in rows for token in row.unread]], device=device),
            position_ids=torch.tensor([positions], device=device),
            logits_to_keep=torch.tensor(list(accumulate(len(row.unread) for row in rows)), device=device) - 1,
            use_cache=False,
            packed_batch=self,
        )
        return dict(zip(rows, output.logits[0].float().cpu(), strict=True))

    def _grouped(self, rows: list[Row]) -> list[list[Row]]:
        """The rows in groups of neighbours, whose tokens attend together."""
        if self._model.device.type != "cpu":
            return [rows]
        groups = [[rows[0]]]
        for row in rows[1:]:
            if sum(len(member.unread) for member in [*groups[-1], row]) > _CPU_GROUP_TOKENS:
                groups.append([])
            groups[-1].append(row)
        return groups

    def _slots_and_mask(self, rows: list[Row]) -> tuple[Any, Any]:
        """The slots that any unread token of these rows sees, and a mask of which token sees which."""
        slots, columns = torch.tensor([slot for row in rows for slot in row.slots]).unique(return_inverse=True)
        masks = []
        for row, own in zip(rows, columns.split([len(row.slots) for row in rows]), strict=True):
            mask = torch.full((len(row.unread), len(slots)), -torch.inf)
            mask[:, own] = torch.full((len(row.unread), len(own)), -torch.inf).triu(len(own) - len(row.unread) + 1)
            masks.append(mask)
        return slots.to(self._model.device), torch.cat(masks).to(self._model.device, self._model.dtype)

    def attend(self, layer: Any, queries: Any, keys: Any, values: Any, scale: float | None) -> Any:
        """Store one layer's new keys and values, and return its attention. Inputs are (head, token, width)."""
        store = self._store(layer, torch.cat([keys, values], -1).transpose(0, 1))
        heads, width = len(keys), keys.shape[-1]
        # Query heads that share a key head are laid out as further queries, which spares copying keys for each.
        parts = queries.unflatten(0, (heads, -1)).split_with_sizes([mask.shape[0] for _, mask in self._groups], dim=2)
        outputs = []
        for part, (slots, mask) in zip(parts, self._groups, strict=True):
            seen = store.index_select(0, slots).transpose(0, 1)[None]
            output = torch.nn.functional.scaled_dot_product_attention(
                part.flatten(1, 2)[None],
                seen[..., :width],
                seen[..., width:],
                attn_mask=mask.repeat(part.shape[1], 1),
                scale=scale,
            )
            outputs.append(output.reshape(queries.shape[0], mask.shape[0], -1))
        return torch.cat(outputs, 1).transpose(0, 1)[None]

    def _store(self, layer: Any, new: Any) -> Any:
        store, needed = self._stores.get(layer, new[:0]), len(self._users) + len(self._free)
        if len(store) < needed:
            grown = new.new_empty(max(self._capacity, needed) + _GROWTH, *new.shape[1:])
            grown[: len(store)] = store
            store = self._stores[layer] = grown
        return store.index_copy_(0, self._written, new)


def _attention(
    layer: Any, queries: Any, keys: Any, values: Any, _: Any, *, packed_batch: PackedBatch, **options: Any
) -> tuple[Any, None]:
    if any(options.get(name) is not None for name in _UNSUPPORTED):
        raise NotImplementedError("this kind of attention cannot be packed")
    return packed_batch.attend(layer, queries[0], keys[0], values[0], options.get("scaling")), None


def switch_to_packing(model: Any) -> int | None:
    """Make the model attend through slots, and return the bytes that one takes.

    Returns None, and leaves the model as it was, unless packing gives the model's own logits. Sliding windows,
    recurrent layers and the like rule it out.
    """
    prompts = [[11, 12, 13, 14, 15], [11, 12, 21, 22]]
    usual = model.config._attn_implementation
    AttentionInterface.register(_ATTENTION, _attention)
    try:
        if any(type(layer) is not DynamicLayer for layer in DynamicCache(config=model.config).layers):
            return None
        plain = model(input_ids=torch.tensor([[*prompts[-1], 31]], device=model.device)).logits[0, -1].float().cpu()
        model.set_attn_implementation(_ATTENTION)
        batch = PackedBatch(model)
        for prompt in prompts:
            batch.add(Row(prompt))
        batch.step()
        for row in batch.rows:
            batch.feed(row, [31])
        error = (batch.step()[batch.rows[-1]] - plain).norm() / (plain - plain.mean()).norm()
        if error <= (1e-3 if model.dtype == torch.float32 else 0.1) and batch.slot_bytes:
            return batch.slot_bytes
    except Exception:  # Any architecture may be met here, and each fails in its own way.
        pass
    model.set_attn_implementation(usual)
    return None
