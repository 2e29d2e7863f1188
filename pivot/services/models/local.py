"""`local:HUB_ID_OR_FOLDER`: a Hugging Face chat model, run in this process, and its chat template."""

import asyncio
import contextlib
import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pivot.core.digest import digest
from pivot.core.messages import Reply, Request, Role, Tool, ToolCall, with_think_tags, without_reasoning, written_calls
from pivot.core.secrets import clean
from pivot.errors import CallError, SetupError
from pivot.services.http import describe
from pivot.services.hub import ModelFiles
from pivot.services.models.base import ModelOptions
from pivot.services.replies import WRONG_SHAPE, string, tool_call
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

TEMPLATE_DATE = datetime(2026, 1, 1)
"""Templates that ask for today's date are given this one, so that a prompt is the same every day."""

# transformers passes only plain data to a template, so its clock is hidden by a macro of the same name.
_DATE_FIELDS = [f"%{code}" for code in "aAbBcdHIjmMpSwxXyYzZ"]
_FIXED_CLOCK = (
    "{% macro strftime_now(form) %}{{ form | replace('%F', '%Y-%m-%d') | replace('%T', '%X') | replace('%e', '%-d')"
    + f" | replace('%-d', '{TEMPLATE_DATE.day}') | replace('%-m', '{TEMPLATE_DATE.month}')"
    + "".join(f" | replace('{field}', '{TEMPLATE_DATE.strftime(field)}')" for field in _DATE_FIELDS)
    + " }}{% endmacro %}\n"
)
_PLACEHOLDER = "\ue000"
_MARKUP = re.compile(rf"<[^<>\s]*>(?:system|user|assistant|model)?|\[/?[A-Z_]+\]|{_PLACEHOLDER}\d+")
_ROLE_HEADING = re.compile(r"(?im)^\W*(?:system|user|assistant|model)\W*$")


class LocalModel:
    """Its weights are loaded for the first call, so a run whose replies are all stored loads none."""

    in_process = True

    def __init__(self, name: str, options: ModelOptions) -> None:
        self._files = ModelFiles("local", name, options.download)
        dtype, self._threads, self._template_options = _read_params(options.params)
        # Threads that spin while they wait starve each other on a busy machine. torch reads this when it is imported.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        from pivot.services.models.local_weights import default_dtype

        self._notify = options.notify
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

        key, dtype = self._key, self.sampling["dtype"]

        def load() -> None:
            with self._files.loading():
                if key not in _engines:  # Another role may have been loading it meanwhile.
                    self._notify(f"Loading {self._files.name} ({dtype}); it is downloaded first if need be.")
                    _engines[key] = Engine(self._files, dtype, self._tokenizer, self._threads)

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


class ChatTemplate:
    """`options` are variables of the template, such as `enable_thinking`. Raises SetupError for one it never reads."""

    def __init__(self, label: str, tokenizer: Any, options: Mapping[str, Any]) -> None:
        if not tokenizer.chat_template:
            raise SetupError(f"{label} has no chat template. Choose an instruction-tuned (chat) model.")
        source = str(tokenizer.chat_template)
        code = " ".join(re.findall(r"\{[{%](.*?)[%}]\}", source, re.DOTALL))
        for name in options:
            if not re.search(rf"\b{re.escape(name)}\b", code) or name in ("messages", "tools", "add_generation_prompt"):
                raise SetupError(
                    f"{label} has no setting '{name}'. A local model takes dtype, threads, and the options that its "
                    "chat template reads, such as enable_thinking. The model's card lists them."
                )
        self._label = label
        self._tokenizer = tokenizer
        self._options = options

    def prompt(self, request: Request) -> str:
        """Raises CallError if the template refuses this request, and SetupError if it refuses every system message."""
        self.check_roles([message.role for message in request.messages], "this run")
        messages = [(message.role, message.text) for message in request.messages]
        tools = [{"type": "function", "function": asdict(tool)} for tool in request.tools]
        prompt = self._render(messages, tools)
        if tools and prompt == self._render(messages):
            raise CallError("no-tools", "the model's chat template ignores tools; use a model that can call them")
        return prompt

    def check_roles(self, roles: Sequence[Role], sender: str) -> None:
        """Raise SetupError if there is a system message, and the template refuses or drops it."""
        if "system" not in roles:
            return
        with contextlib.suppress(CallError):
            if f"{_PLACEHOLDER}0" in self._skeleton(["system", "user"]):
                return
        try:
            self._skeleton(["user"])
        except CallError as error:
            raise SetupError(f"{self._label} cannot be used: {error.detail}. Check its --param options.") from error
        raise SetupError(
            f"The chat template of {self._label} takes no system message, and {sender} sends one. "
            "Choose another model for that. The arrangements native, concatenated and reminder send none."
        )

    def added_text(self, request: Request) -> str:
        """The template's own words around messages with these roles, without its control tokens and role names."""
        try:
            skeleton = self._skeleton([message.role for message in request.messages])
        except CallError:
            return ""
        return " ".join(_ROLE_HEADING.sub("", _MARKUP.sub("\n", skeleton)).split())

    def _skeleton(self, roles: Sequence[Role]) -> str:
        return self._render([(role, f"{_PLACEHOLDER}{index}") for index, role in enumerate(roles)])

    def _render(self, messages: Sequence[tuple[Role, str]], tools: list[Any] | None = None) -> str:
        prefill = messages[-1][0] == "assistant"
        try:
            prompt: str = self._tokenizer.apply_chat_template(
                [{"role": role, "content": text} for role, text in messages],
                tools=tools or None,
                chat_template=_FIXED_CLOCK + self._tokenizer.get_chat_template(tools=tools or None),
                tokenize=False,
                add_generation_prompt=not prefill,
                continue_final_message=prefill,
                **self._options,
            )
        except Exception as error:
            raise CallError("rejected", clean(f"the model's chat template refuses these messages: {error}")) from error
        return prompt


MARKS_REASONING = re.compile(rb"response_template|\[THINK\]|<\|channel|START_THINKING|seed:think|begin_of_thought")
"""Found in the tokenizer settings of models whose reasoning is delimited by control tokens."""

_THINK_TAGS = ("<think>", "</think>")


def read_output(
    tokenizer: Any, prompt: str, output: list[int], tools: Sequence[Tool]
) -> tuple[str, tuple[ToolCall, ...]]:
    """The text has no control tokens, and any reasoning in it stands between `<think>` and `</think>`."""
    # Some templates open the reasoning span themselves; without its tag, cut reasoning would pass for a reply.
    opened = "<think>" if with_think_tags(prompt[-40:]).rstrip().endswith("<think>") else ""
    text = opened + tokenizer.decode(output)
    calls = written_calls(clean(without_reasoning(text)), [tool.name for tool in tools])
    if getattr(tokenizer, "response_template", None):
        with contextlib.suppress(*WRONG_SHAPE):  # The tokenizer's parser refuses a reply that was cut or is malformed.
            message = tokenizer.parse_response(output, prefix=prompt)
            reasoning = string(message.get("reasoning_content") or message.get("thinking") or message.get("reasoning"))
            parsed = tuple(map(tool_call, message.get("tool_calls") or ()))
            return f"{reasoning and f'<think>{reasoning}</think>'}{string(message.get('content'))}", parsed or calls
    controls = {str(token) for token in tokenizer.added_tokens_decoder.values() if token.special}
    present = [token for token in controls.union(tokenizer.all_special_tokens) if token in text]
    # A delimiter that is ordinary text stays as written, since the case may have asked for it.
    if any(with_think_tags(token) != token or "channel" in token for token in present):
        text = with_think_tags(text)
    for token in present:
        text = text if token in _THINK_TAGS else text.replace(token, "")
    return text, calls
