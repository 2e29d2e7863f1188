"""What goes to a model and what comes back, in a form that belongs to no provider."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

Role = Literal["system", "user", "assistant"]

Finish = Literal["finished", "cut", "blocked", "unknown"]
"""Why a reply ended. A turn that ends in a tool call is `finished`; `blocked` is a provider's filter."""

_REASONING_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning)>", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Message:
    """One turn. `content` is a string, or several text blocks."""

    role: Role
    content: str | tuple[str, ...]

    @property
    def blocks(self) -> tuple[str, ...]:
        return (self.content,) if isinstance(self.content, str) else self.content

    @property
    def text(self) -> str:
        """The blocks joined by a blank line, for models that take only strings."""
        return "\n\n".join(self.blocks)


@dataclass(frozen=True, slots=True)
class Tool:
    """A mock tool that is offered to the model and never executed."""

    name: str
    description: str = ""
    parameters: dict[str, Any] = field(default_factory=lambda: {"type": "object", "properties": {}})


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call that the model asked for. `arguments` is text, since models do not always write valid JSON."""

    name: str
    arguments: str = ""


@dataclass(frozen=True, slots=True)
class Request:
    """One call to a model. `repeat` tells apart calls that are otherwise the same."""

    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    repeat: int = 0


@dataclass(frozen=True, slots=True)
class Reply:
    """A model's answer, as it arrived. `<think>` spans stay in `text`; the scorer leaves them out."""

    text: str
    finish: Finish = "finished"
    stop_reason: str = ""
    """The provider's own word for why the reply ended, or the filter's code."""
    tool_calls: tuple[ToolCall, ...] = ()
    refusal: bool = False
    """The provider marked `text` as the model's own refusal."""
    prompt_cut: bool = False
    """The server seems to have dropped part of the prompt."""
    model: str = ""
    """The model that answered, by the provider's account."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float | None = None
    batched: bool = False
    """Computed together with other requests, so `seconds` is not what one customer would wait."""
    discounted: bool = False
    """Bought through a provider's batch API, at its lower price."""
    cached: bool = False


def without_reasoning(text: str) -> str:
    """The text that a customer would see: no reasoning span, closed or not, nor one opened by the prompt."""
    first, *rest = _REASONING_TAG.split(text)
    if not rest:
        return text
    seen = [] if rest[0] else [first]
    return "".join(seen + [part for closing, part in zip(rest[::2], rest[1::2], strict=True) if closing])
