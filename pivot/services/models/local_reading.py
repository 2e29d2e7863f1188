"""Turns the tokens that a local model wrote into a reply's text and its tool calls."""

import contextlib
import re
from collections.abc import Sequence
from typing import Any

from pivot.core.messages import Tool, ToolCall, with_think_tags, without_reasoning
from pivot.core.secrets import clean
from pivot.core.written_calls import written_calls
from pivot.services.models.replies import WRONG_SHAPE, string, tool_call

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
