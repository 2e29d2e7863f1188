"""One loaded transformers model and the thread that generates with it."""

import queue
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import GenerationConfig

from pivot.services.hub import ModelFiles
from pivot.services.models.local_packing import PackedBatch, Row, switch_to_packing
from pivot.services.models.local_weights import device_name, load_model

_ROWS = 64
_STEP_TOKENS = 384  # No further prompt joins a step that has this many tokens to read.
_SLOT_MEMORY = 10**9  # Bytes for the keys and values of all rows.
_FEWEST_SLOTS = 2048
_ROOM_TO_GROW = 24  # Slots kept free for each row when another is admitted.
_GPU_SCALE = 4
_PLAIN_ROWS = 12
_LOOP_ROUNDS = 3  # A loop is one stretch of tokens, written this many times in a row...
_LOOP_TOKENS = 48  # ...and over at least this many tokens, so that a list or a drawn line is not taken for one.
_LONGEST_ROUND = 128


@dataclass(eq=False)
class Job(Row):
    """A row with its settings, and the future that is told when it ends."""

    max_tokens: int = 0
    temperature: float = 0.0
    seed: int = 0
    stopped: bool = False
    """It ended by itself rather than at `max_tokens`."""
    looped: bool = False
    """It was stopped because it had fallen into a loop."""
    started: float = 0.0
    done: Future[float] = field(default_factory=Future)
    """Resolves to the seconds from its admission to its end."""


class Engine:
    """Generates for many callers at once. Decoding is greedy unless a job has a temperature."""

    def __init__(self, files: ModelFiles, dtype: str, tokenizer: Any, threads: int | None = None) -> None:
        self._threads = threads
        self._use_threads()
        self.model = load_model(files, dtype)
        ends = self.model.generation_config.eos_token_id
        self._ends = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None}
        self._pad = min(self._ends, default=0)
        # The model's own sampling defaults would apply unasked, and only on the plain path.
        self.model.generation_config = GenerationConfig(eos_token_id=sorted(self._ends), pad_token_id=self._pad)
        with torch.inference_mode():
            slot_bytes = switch_to_packing(self.model)
        self.packed = slot_bytes is not None
        self._scale = _GPU_SCALE if device_name() == "cuda" else 1
        self._slots = max(_FEWEST_SLOTS, _SLOT_MEMORY // slot_bytes) * self._scale if slot_bytes else 0
        self._waiting: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._closing = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, job: Job) -> Future[float]:
        self._waiting.put(job)
        return job.done

    def close(self) -> None:
        """Wait for the step under way; ending the process in the middle of one would abort it."""
        self._closing = True
        self._waiting.put(None)
        self._thread.join()

    def _use_threads(self) -> None:
        """torch keeps this number for each thread that calls it."""
        if self._threads:
            torch.set_num_threads(self._threads)

    def _work(self) -> None:
        self._use_threads()
        while not self._closing:
            active: list[Job] = []
            try:
                with torch.inference_mode():
                    (self._generate_packed if self.packed else self._generate_plain)(active)
            except Exception as error:
                for job in active:
                    if not job.done.done():
                        job.done.set_exception(error)

    def _take(self, active: list[Job]) -> Job | None:
        """Move the next job from the queue to `active`. One is waited for only if no other is active."""
        while (not active or not self._waiting.empty()) and (job := self._waiting.get()):
            if job.done.set_running_or_notify_cancel():
                job.started = time.perf_counter()
                active.append(job)
                return job
        return None

    def _generate_packed(self, active: list[Job]) -> None:
        """Each step gives every row its next token, and reads as many new prompts as there is room for."""
        batch = PackedBatch(self.model, self._slots)  # It holds the first active jobs. The others wait for room.
        while not self._closing:
            self._admit(batch, active)
            if not batch.rows:
                return
            logits = batch.step()
            for job in active[: len(batch.rows)]:
                if self._extend(job, self._choose(job, logits[job])):
                    batch.feed(job, job.output[-1:])
                else:
                    batch.remove(job)
                    active.remove(job)
            # When replies outgrow the memory, the newest rows step back, and are read again later.
            while batch.tokens > self._slots and len(batch.rows) > 1:
                batch.remove(batch.rows[-1])

    def _admit(self, batch: PackedBatch, active: list[Job]) -> None:
        reading = len(batch.rows)
        while len(batch.rows) < _ROWS * self._scale and reading < _STEP_TOKENS * self._scale:
            job = active[len(batch.rows)] if len(active) > len(batch.rows) else self._take(active)
            if job is None:
                return
            needed = len(job.prompt) + len(job.output) - len(batch.shared_slots(job))
            if batch.rows and batch.tokens + needed + _ROOM_TO_GROW * len(batch.rows) > self._slots:
                return
            batch.add(job)
            reading += needed

    def _generate_plain(self, active: list[Job]) -> None:
        """The library's `generate`, on batches of similar length, for models that cannot be packed."""
        while self._take(active):
            pass
        active.sort(key=lambda job: len(job.prompt))
        for start in range(0, len(active), _PLAIN_ROWS):
            if not self._closing:
                self._generate_batch(active[start : start + _PLAIN_ROWS])

    def _generate_batch(self, jobs: list[Job]) -> None:
        width = max(len(job.prompt) for job in jobs)
        tokens = [[self._pad] * (width - len(job.prompt)) + job.prompt for job in jobs]
        mask = [[0] * (width - len(job.prompt)) + [1] * len(job.prompt) for job in jobs]

        def choose(_: Any, scores: Any) -> Any:
            forced = torch.full_like(scores, -torch.inf)
            for index, job in enumerate(jobs):
                token = self._pad if job.done.done() or self._closing else self._choose(job, scores[index].cpu())
                forced[index, token if not job.done.done() and self._extend(job, token) else self._pad] = 0
            return forced

        self.model.generate(
            input_ids=torch.tensor(tokens, device=self.model.device),
            attention_mask=torch.tensor(mask, device=self.model.device),
            max_new_tokens=max(job.max_tokens for job in jobs),
            logits_processor=[choose],
        )

    def _choose(self, job: Job, logits: Any) -> int:
        if not job.temperature:
            return int(logits.argmax())
        generator = torch.Generator().manual_seed(job.seed + len(job.output))
        return int(torch.multinomial((logits / job.temperature).softmax(-1), 1, generator=generator))

    def _extend(self, job: Job, token: int) -> bool:
        """Add a token. Returns whether the job goes on."""
        job.stopped = token in self._ends
        if not job.stopped:
            job.output.append(token)
            job.looped = _ends_in_loop(job.output)
        if job.stopped or job.looped or len(job.output) >= job.max_tokens:
            job.done.set_result(time.perf_counter() - job.started)
            return False
        return True


def _ends_in_loop(tokens: list[int]) -> bool:
    for period in range(1, min(_LONGEST_ROUND, len(tokens) // _LOOP_ROUNDS) + 1):
        length = max(_LOOP_TOKENS, _LOOP_ROUNDS * period)
        if length <= len(tokens) and tokens[-length:-period] == tokens[period - length :]:
            return True
    return False
