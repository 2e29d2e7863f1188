"""`local:HUB_ID_OR_FOLDER`: a Hugging Face chat model, run in this process."""

import asyncio
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from pivot.core.digest import digest
from pivot.core.messages import Reply, Request, Role
from pivot.core.secrets import clean
from pivot.errors import CallError, SetupError
from pivot.services.http import describe
from pivot.services.hub import ModelFiles
from pivot.services.models.base import ModelOptions
from pivot.services.models.local_template import MARKS_REASONING, TEMPLATE_DATE, ChatTemplate, read_output
from pivot.services.usercode import in_thread

if TYPE_CHECKING:
    from pivot.services.models.local_engine import Engine

DEFAULT_MAX_TOKENS = 256
ENGINE_PARAMS = ("dtype", "threads")
"""Settings of the engine. Any other is an option of the model's chat template."""

_DTYPES = ("float32", "bfloat16", "float16")
_TEMPLATE_FILES = ("chat_template.jinja", "tokenizer_config.json")

# A model that has several roles is loaded once. The key is its name, its number type and the identity of its files.
_engines: dict[str, "Engine"] = {}
_users: Counter[str] = Counter()


class LocalModel:
    """Its weights are loaded for the first call, so a run whose replies are all stored loads none."""

    in_process = True

    def __init__(self, name: str, options: ModelOptions) -> None:
        self._files = ModelFiles("local", name)
        dtype, self._threads, self._template_options = _read_params(options.params)
        # Threads that spin while they wait starve each other on a busy machine. torch reads this when it is imported.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        from pivot.services.models.local_weights import default_dtype

        self._options = options
        self._key = ""
        self._turn = asyncio.Lock()
        self.label, self.pinned = self._files.label, self._files.pinned
        self.sampling: Mapping[str, Any] = {
            **dict(sorted(self._template_options.items())),
            "max_tokens": options.max_tokens or DEFAULT_MAX_TOKENS,
            "temperature": options.temperature or 0,
            "dtype": dtype or default_dtype(),
        }

    @property
    def identity(self) -> Mapping[str, Any]:
        """Which files it is, and any date in the prompt."""
        identity = self._files.identity
        template = b"".join(path.read_bytes() for name in _TEMPLATE_FILES if (path := self._files.file(name)))
        if b"strftime_now" in template:
            identity["date"] = TEMPLATE_DATE.date().isoformat()
        if MARKS_REASONING.search(template):
            identity["reasoning"] = "kept apart"  # Replies that were cached without their delimiters must not be used.
        return identity

    async def start(self) -> None:
        config, self._tokenizer = await in_thread(self._files.open)
        self._template = ChatTemplate(self.label, self._tokenizer, self._template_options)
        self._context = getattr(config.get_text_config(), "max_position_embeddings", None)
        self._key = digest([self._files.name, self.sampling["dtype"], self.identity])
        _users[self._key] += 1

    def check_roles(self, roles: Sequence[Role], sender: str) -> None:
        """Once it is started, raise SetupError, naming `sender`, if it takes no messages with these roles."""
        self._template.check_roles(roles, sender)

    async def ask(self, request: Request) -> Reply:
        from pivot.services.models.local_engine import Job

        prompt = self._template.prompt(request)
        tokens = self._tokenizer(prompt, add_special_tokens=False, verbose=False)["input_ids"]
        context = self._context
        room = min(self.sampling["max_tokens"], context - len(tokens)) if context else self.sampling["max_tokens"]
        if room < 1:
            raise CallError("too-long", f"the prompt has {len(tokens)} tokens and the model reads {context}")
        seed = int(digest([prompt, request.repeat]), 16)
        job = Job(tokens, max_tokens=room, temperature=self.sampling["temperature"], seed=seed)
        engine = await self._engine()
        try:
            seconds = await asyncio.wrap_future(engine.submit(job))
        except Exception as error:
            raise CallError("exception", describe(error)) from error
        text, calls = read_output(self._tokenizer, prompt, job.output, request.tools)
        return Reply(
            text=clean(text),
            finish="finished" if job.stopped else "cut",
            stop_reason="stop" if job.stopped else "loop" if job.looped else "length",
            tool_calls=calls,
            model=self.label.removeprefix("local:"),
            input_tokens=len(tokens),
            output_tokens=len(job.output),
            seconds=seconds,
            batched=True,
            prompt=clean(prompt),
            template_text=clean(self._template.added_text(request)),
        )

    async def close(self) -> None:
        if key := self._key:
            self._key = ""
            _users[key] -= 1
            if not _users[key] and key in _engines:
                _engines.pop(key).close()

    async def _engine(self) -> "Engine":
        from pivot.services.models.local_engine import Engine
        from pivot.services.models.local_weights import load_model

        key, dtype = self._key, self.sampling["dtype"]

        def load() -> None:
            with self._files.loading():
                if key not in _engines:  # Another role may have been loading it meanwhile.
                    self._options.notify(f"Loading {self._files.name} ({dtype}); it is downloaded first if need be.")
                    weights = partial(load_model, self._files, dtype, self._options.download)
                    _engines[key] = Engine(weights, self._tokenizer, self._threads)

        async with self._turn:
            if key not in _engines:
                await in_thread(load)
        return _engines[key]


def _read_params(params: Mapping[str, Any]) -> tuple[str | None, int | None, dict[str, Any]]:
    """The number type, the threads and the template's options."""
    dtype, threads = params.get("dtype"), params.get("threads")
    if dtype is not None and dtype not in _DTYPES:
        raise SetupError(f"A local model's dtype is one of {', '.join(_DTYPES)}, not {dtype!r}.")
    if threads is not None and (type(threads) is not int or threads < 1):
        raise SetupError(f"A local model's threads is a whole number from 1, not {threads!r}.")
    # A template would take the text "False" for true.
    options = {name: {"true": True, "false": False}.get(str(value).lower(), value) for name, value in params.items()}
    return dtype, threads, {name: value for name, value in options.items() if name not in ENGINE_PARAMS}
