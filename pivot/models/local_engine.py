"""One loaded transformers model and the thread that generates with it."""

import contextlib
import queue
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, GenerationConfig

from pivot.models.local_packing import PackedBatch, Row, can_pack

# Every token attends over all live slots, so on a CPU more rows than this cost more than they save.
_ROWS, _LIVE_TOKENS, _STEP_TOKENS = 32, 3200, 256
_SPARE = 0.08  # Waiting for this much room lets several prompts share one pass over the weights.
_GPU_SCALE = 4
_PLAIN_ROWS = 12


@dataclass(eq=False)
class Job(Row):
    """A row with its settings, and the future that is told when it ends."""

    max_tokens: int = 0
    temperature: float = 0.0
    seed: int = 0
    stopped: bool = False
    """It ended by itself rather than at `max_tokens`."""
    started: float = 0.0
    done: Future[float] = field(default_factory=Future)
    """Resolves to the seconds from its admission to its end."""


def device_name() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def default_dtype() -> str:
    """bfloat16 where the hardware computes in it, which is several times faster; else float32."""
    if device_name() == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported() else "float32"
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return "bfloat16" if device_name() == "mps" or native() else "float32"


def _load(name: str, dtype: str) -> Any:
    if dtype != "float32":
        return AutoModelForCausalLM.from_pretrained(name, dtype=getattr(torch, dtype))
    # Widening one tensor at a time, with no mapped file beside them, keeps the peak at the model's own size.
    return AutoModelForCausalLM.from_pretrained(name, dtype="auto", disable_mmap=True).float()


class _PrepackedLinear(torch.nn.Module):  # type: ignore[misc]
    """A linear layer whose weights are laid out once for oneDNN, rather than on every call."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), _ROWS)
        self.bias = linear.bias
        self.weight = linear.weight.new_empty(0)  # Some models read its type and device.
        self(linear.weight.new_zeros(1, linear.in_features))

    def forward(self, inputs: Any) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.bias, "none", [], "")


def _prepack(model: Any) -> None:
    """Swap the linear layers one by one. A torch or processor without these kernels keeps the ordinary ones."""
    names = [name for name, module in model.named_modules() if type(module) is torch.nn.Linear]
    with contextlib.suppress(AttributeError, RuntimeError), torch.no_grad():
        for name in names:
            model.set_submodule(name, _PrepackedLinear(model.get_submodule(name)))


class Engine:
    """Generates for many callers at once. Decoding is greedy unless a job has a temperature."""

    def __init__(self, name: str, dtype: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = _load(name, dtype).to(device_name()).eval()
        ends = self.model.generation_config.eos_token_id
        self._ends = {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id} - {None}
        self._pad = min(self._ends, default=0)
        # The model's own sampling defaults would apply unasked, and only on the plain path.
        self.model.generation_config = GenerationConfig(eos_token_id=sorted(self._ends), pad_token_id=self._pad)
        if device_name() == "cpu":
            _prepack(self.model)
        with torch.inference_mode():
            self.packed = can_pack(self.model)
        self._scale = _GPU_SCALE if device_name() == "cuda" else 1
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

    def _work(self) -> None:
        while not self._closing:
            active: list[Job] = []
            try:
                with torch.inference_mode():
                    (self._generate_packed if self.packed else self._generate_plain)(active)
            except Exception as error:
                for job in active:
                    if not job.done.done():
                        job.done.set_exception(error)

    def _next(self, *, wait: bool) -> Job | None:
        while wait or not self._waiting.empty():
            job = self._waiting.get()
            if job is None or job.done.set_running_or_notify_cancel():
                if job:
                    job.started = time.perf_counter()
                return job
        return None

    def _generate_packed(self, active: list[Job]) -> None:
        """Take turns between reading a few new prompts and giving every row its next token."""
        batch = PackedBatch(self.model)
        while not self._closing:
            new = self._admit(batch, active) if self._has_room(batch, _SPARE) else []
            jobs = new or list(active)
            if not jobs:
                return
            for job, logits in zip(jobs, batch.step(jobs).cpu(), strict=True):
                if self._extend(job, self._choose(job, logits)):
                    batch.feed(job, job.output[-1:])
                else:
                    batch.remove(job)
                    active.remove(job)

    def _admit(self, batch: PackedBatch, active: list[Job]) -> list[Job]:
        new: list[Job] = []
        while self._has_room(batch) and sum(len(job.unread) for job in new) < _STEP_TOKENS * self._scale:
            if not (job := self._next(wait=not active)):
                break
            active.append(job)
            new.append(job)
            batch.add(job)
        return new

    def _has_room(self, batch: PackedBatch, spare: float = 0) -> bool:
        return max(len(batch.rows) / _ROWS, batch.tokens / _LIVE_TOKENS) < (1 - spare) * self._scale

    def _generate_plain(self, active: list[Job]) -> None:
        """The library's `generate`, on batches of similar length, for models that cannot be packed."""
        while job := self._next(wait=not active):
            active.append(job)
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
        if job.stopped or len(job.output) >= job.max_tokens:
            job.done.set_result(time.perf_counter() - job.started)
            return False
        return True
