"""A local model's chat template: what it makes of a request, and what it adds without being asked."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from pivot.core.messages import Request, Role, Tool, ToolCall, with_think_tags, without_reasoning
from pivot.core.secrets import clean
from pivot.core.written_calls import written_calls
from pivot.errors import CallError, SetupError
from pivot.services.replies import WRONG_SHAPE, string, tool_call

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
