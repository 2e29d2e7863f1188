"""Drives a hosted-model adapter from a plain test function."""

import asyncio

import pytest

from pivot.core.messages import Message, Request
from pivot.services.models.base import ModelOptions
from pivot.services.registry import create_model
from tests.support.provider import Provider

both_apis = pytest.mark.parametrize("api", ["openai", "anthropic"])


def saying(text):
    return Request((Message("user", text),))


def model_at(server, api, name="m", **options):
    return create_model(f"{api}:{name}", ModelOptions(base_url=server.env[f"{api.upper()}_BASE_URL"], **options))


def using(model, work):
    """Start the model, await `work(model)` and close it."""

    async def main():
        await model.start()
        try:
            return await asyncio.wait_for(work(model), 240)
        finally:
            await model.close()

    return asyncio.run(main())


def ask(model, request=None):
    return using(model, lambda model: model.ask(request or saying("Hi")))


def reply_to(answer, api, request=None, **options):
    """What the adapter makes of one scripted answer. It must take exactly one call."""
    with Provider(lambda _: answer) as server:
        try:
            return ask(model_at(server, api, **options), request)
        finally:
            assert server.count == 1
