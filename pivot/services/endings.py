"""The one table of the words with which models and applications say why a reply ended."""

from typing import Literal

from pivot.core.messages import Finish

Ending = Literal[Finish, "error"]
"""`error` means that the service itself says that it failed."""

_WORDS: dict[Ending, tuple[str, ...]] = {
    "finished": (
        "stop",
        "stop_sequence",
        "end_turn",
        "completed",
        "complete",
        "eos",
        "eos_token",
        "tool_calls",
        "tool_call",
        "tool_use",
        "function_call",
    ),
    "cut": (
        "length",
        "max_tokens",
        "max_output_tokens",
        "model_length",
        "model_context_window_exceeded",
        "pause_turn",
        "incomplete",
        "truncated",
        "abort",
        "aborted",
        "cancelled",
        "canceled",
    ),
    "blocked": (
        "content_filter",
        "content_filtered",
        "guardrail_intervened",
        "refusal",
        "safety",
        "prohibited_content",
        "blocklist",
    ),
    "error": ("error", "failed", "timeout"),
}
_ENDINGS = {word: ending for ending, words in _WORDS.items() for word in words}


def ending_of(word: str) -> Ending:
    """What a service's word means. Capitals, hyphens and a detail after a colon make no difference."""
    return _ENDINGS.get(word.partition(":")[0].strip().lower().replace("-", "_"), "unknown")
