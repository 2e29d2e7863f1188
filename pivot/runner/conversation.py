"""The turns of one trial. A run and a dry run both go through this, so that their requests are the same."""

from collections.abc import Mapping
from typing import Any

from pivot.arrangement.prompt import continued
from pivot.messages import Message
from pivot.runner.application import Application

Built = list[tuple[Message, ...]]


class Conversation:
    """`built` keeps what the arrangement made of each turn, for a trial that is gone through more than once."""

    def __init__(self, app: Application, built: Built | None = None) -> None:
        self._app = app
        self._built = [] if built is None else built
        self._history: list[dict[str, str]] = []
        self._messages: tuple[Message, ...] = ()

    def with_history(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {**values, "history": list(self._history)}

    async def messages(self, values: Mapping[str, Any]) -> tuple[Message, ...]:
        """The request for this turn. An arrangement that uses `history` writes the earlier turns itself."""
        app, number = self._app, len(self._history) // 2
        if number == len(self._built):
            opaque = app.arrangement.opaque
            self._built.append((Message("user", values["text"]),) if opaque else await app.messages(values))
        turn = self._built[number]
        whole = not self._history or ("history" in app.uses and not app.arrangement.opaque)
        self._messages = turn if whole else continued(self._messages, self._history[-1]["content"], turn)
        return self._messages

    def add(self, text: str, reply: str) -> None:
        self._history += [{"role": "user", "content": text}, {"role": "assistant", "content": reply}]
