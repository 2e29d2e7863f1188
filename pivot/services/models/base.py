"""What the runner needs from a model, and the plainest model: the user's own function."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol

from pivot.core.messages import Reply, Request
from pivot.errors import Download, Notify, ignore
from pivot.services.replies import as_reply
from pivot.services.usercode import UserFunction


@dataclass(frozen=True, slots=True)
class ModelOptions:
    """Settings for one model. Whatever is None is left to the adapter, which sends no sampling setting unasked."""

    base_url: str | None = None
    max_tokens: int | None = None
    temperature: float | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    notify: Notify = ignore
    download: Download | None = None
    api_key_env: str | None = None
    """The variable that holds the key for `base_url`. Without it, another's server gets no key."""
    key_setting: str = "api_key_env"
    """What the user calls `api_key_env` for this role, for messages."""
    greedy: bool = False
    """Ask at temperature 0 if the model accepts that. It is not part of `sampling`, so it changes no cache key."""


class Model(Protocol):
    """Made from the rest of its spec and a `ModelOptions`. Making one needs no key and calls no service.

    It may also have `pinned = True`, if its `identity` changes whenever its replies can. Later runs then reuse them.
    """

    label: str
    """The spec, fit to publish: no URL, key or folder."""
    sampling: Mapping[str, Any]
    """The output cap and every other setting that is sent, for the signature."""
    in_process: bool
    """It computes here and queues its own work: no deadline applies, and it is given many requests at once."""

    @property
    def identity(self) -> Mapping[str, Any]:
        """All else that decides a reply (address, revision), as JSON. It is hashed into cache keys."""

    async def start(self) -> None:
        """Get ready for the first call. Raises SetupError for a missing key or package."""

    async def ask(self, request: Request) -> Reply:
        """Make one attempt. Raises CallError when this call failed, SetupError when every call will."""

    async def close(self) -> None:
        """Release what it holds. By default there is nothing."""
        return


class PythonModel(UserFunction, Model):
    """`python:MODULE:FUNCTION`, sync or async."""

    def __init__(self, reference: str, options: ModelOptions) -> None:
        super().__init__(reference, ("messages", "tools", "repeat"))
        self._options = options
        self.sampling = {}

    @property
    def identity(self) -> Mapping[str, Any]:
        return {"version": self.version}

    async def start(self) -> None:
        options = self._options
        if options.params or (options.max_tokens, options.temperature) != (None, None):
            options.notify(f"{self.label} is not given max_tokens, temperature or params. Set them in your function.")

    async def ask(self, request: Request) -> Reply:
        values = {
            "messages": [{"role": message.role, "content": message.text} for message in request.messages],
            "tools": [asdict(tool) for tool in request.tools],
            "repeat": request.repeat,
        }
        return as_reply(*await self.call(values))
