"""Asks a model, through its service."""

from dataclasses import asdict, replace

from pivot.digest import digest
from pivot.messages import Reply, Request
from pivot.models.base import Model
from pivot.runner.service import Call, Service
from pivot.runner.spending import ASSUMED_REPLY_TOKENS, prompt_tokens

KEY_LENGTH = 40


def model_version(model: Model) -> str:
    """A hash of all that decides a model's replies, other than the request."""
    return digest([model.label, model.identity, model.sampling], KEY_LENGTH)


class Asker:
    """Made once the model is started, since only then is its revision known."""

    def __init__(self, model: Model, service: Service[Reply], *, cache: bool) -> None:
        self.model = model
        self.service = service
        self.version = model_version(model)
        self.shares = cache
        """Equal requests get one reply."""

    def key(self, request: Request) -> str:
        messages = [(message.role, message.content) for message in request.messages]
        return digest([self.version, messages, list(map(asdict, request.tools)), request.repeat], KEY_LENGTH)

    def estimate(self, request: Request) -> tuple[int, int]:
        return prompt_tokens(request), min(
            ASSUMED_REPLY_TOKENS, self.model.sampling.get("max_tokens") or ASSUMED_REPLY_TOKENS
        )

    async def ask(self, request: Request, asker: object = None) -> Reply:
        """`asker` names the trial, for when replies must be told apart without being shared."""
        key = self.key(request) if self.shares else None
        reply, cached = await self.service.fetch(
            Call(key, lambda: self.model.ask(request), lambda: self.estimate(request))
        )
        return replace(reply, cached=True) if cached else reply
