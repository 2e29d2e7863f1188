"""`local:HUB_ID_OR_FOLDER`: a Hugging Face chat model, run in this process."""

import asyncio
import importlib.util
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pivot.credentials import clean
from pivot.digest import digest
from pivot.errors import CallError, SetupError
from pivot.messages import Reply, Request, ToolCall
from pivot.models.base import ModelOptions
from pivot.usercode import in_thread

if TYPE_CHECKING:
    from pivot.models.local_engine import Engine

DEFAULT_MAX_TOKENS = 256
_DTYPES = ("float32", "bfloat16", "float16")

# Chat templates spell a call as JSON with a name, or as a function tag.
_CALL = re.compile(r'\{\s*"(?:name|function)"\s*:\s*"([\w-]+)"|<function=([\w-]+)|\[TOOL_CALLS\]([\w-]+)')

# A model that is both target and translator is loaded once.
_engines: dict[tuple[str, str], "Engine"] = {}
_users: Counter[tuple[str, str]] = Counter()


class LocalModel:
    in_process = True

    def __init__(self, name: str, options: ModelOptions) -> None:
        if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
            raise SetupError('local: models need torch and transformers. In a clone, run: pip install ".[local]"')
        if set(options.params) - {"dtype"} or options.params.get("dtype", "float32") not in _DTYPES:
            raise SetupError(f"local: models take one --param: dtype, which is one of {', '.join(_DTYPES)}.")
        from pivot.models.local_engine import default_dtype

        self._folder = Path(name).expanduser() if Path(name).expanduser().is_dir() else None
        self._name = str(self._folder or name)
        self._options = options
        self._key = (self._name, options.params.get("dtype") or default_dtype())
        self._engine: Engine | None = None
        self.label = f"local:{self._folder.resolve().name if self._folder else name}"
        self.sampling: Mapping[str, Any] = {
            "max_tokens": options.max_tokens or DEFAULT_MAX_TOKENS,
            "temperature": options.temperature or 0,
            "dtype": self._key[1],
        }

    @property
    def identity(self) -> Mapping[str, Any]:
        """The hub revision that is on disk, or the sizes and times of a folder's files."""
        if self._folder:
            files = sorted(path for path in self._folder.iterdir() if path.is_file())
            return {"files": [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]}
        from huggingface_hub import try_to_load_from_cache

        try:
            config = try_to_load_from_cache(self._name, "config.json")
        except ValueError:
            config = None
        return {"revision": Path(config).parent.name if isinstance(config, str) else None}

    async def start(self) -> None:
        if self._key not in _engines:
            self._options.notify(f"Loading {self._name} ({self._key[1]}); it is downloaded first if need be.")
            _engines[self._key] = await in_thread(self._load)
        self._engine = _engines[self._key]
        _users[self._key] += 1

    async def ask(self, request: Request) -> Reply:
        from pivot.models.local_engine import Job

        assert self._engine, "start() comes first"
        tokenizer = self._engine.tokenizer
        prompt = self._prompt(tokenizer, request)
        tokens = tokenizer(prompt, add_special_tokens=False, verbose=False)["input_ids"]
        context = getattr(self._engine.model.config.get_text_config(), "max_position_embeddings", None)
        room = min(self.sampling["max_tokens"], context - len(tokens)) if context else self.sampling["max_tokens"]
        if room < 1:
            raise CallError("too-long", f"the prompt has {len(tokens)} tokens and the model reads {context}")
        seed = int(digest([prompt, request.repeat]), 16)
        job = Job(tokens, max_tokens=room, temperature=self.sampling["temperature"], seed=seed)
        try:
            seconds = await asyncio.wrap_future(self._engine.submit(job))
        except Exception as error:
            raise CallError("exception", clean(f"{type(error).__name__}: {error}")) from error
        # Some templates open the reasoning span themselves; without its tag, cut reasoning would pass for a reply.
        opened = "<think>" if prompt.rstrip().endswith("<think>") else ""
        calls = _CALL.findall(tokenizer.decode(job.output).rpartition("</think>")[2]) if request.tools else []
        return Reply(
            text=clean(opened + tokenizer.decode(job.output, skip_special_tokens=True)),
            finish="finished" if job.stopped else "cut",
            stop_reason="stop" if job.stopped else "length",
            tool_calls=tuple(ToolCall("".join(names)) for names in calls),
            model=self.label.removeprefix("local:"),
            input_tokens=len(tokens),
            output_tokens=len(job.output),
            seconds=seconds,
            batched=True,
        )

    async def close(self) -> None:
        if self._engine:
            self._engine = None
            _users[self._key] -= 1
            if not _users[self._key]:
                _engines.pop(self._key).close()

    def _load(self) -> "Engine":
        from pivot.models.local_engine import Engine

        try:
            engine = Engine(*self._key)
        except Exception as error:
            raise SetupError(
                clean(f"Cannot load {self.label}: {str(error).strip().partition(chr(10))[0]} ")
                + "Check the hub id or folder, the network, and HF_TOKEN for a gated model."
            ) from error
        if not engine.tokenizer.chat_template:
            engine.close()
            raise SetupError(f"{self.label} has no chat template. Choose an instruction-tuned (chat) model.")
        return engine

    def _prompt(self, tokenizer: Any, request: Request) -> str:
        messages = [{"role": message.role, "content": message.text} for message in request.messages]
        prefill = messages[-1]["role"] == "assistant"
        options = {"tokenize": False, "add_generation_prompt": not prefill, "continue_final_message": prefill}
        tools = [{"type": "function", "function": asdict(tool)} for tool in request.tools]
        try:
            prompt: str = tokenizer.apply_chat_template(messages, tools=tools or None, **options)
        except Exception as error:
            raise CallError("rejected", clean(f"the model's chat template refuses these messages: {error}")) from error
        if tools and prompt == tokenizer.apply_chat_template(messages, **options):
            raise CallError("no-tools", "the model's chat template ignores tools; use a model that can call them")
        return prompt


def create(name: str, options: ModelOptions) -> LocalModel:
    return LocalModel(name, options)
