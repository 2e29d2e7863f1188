"""Drives a hosted-model adapter from a plain test function."""

import asyncio
from dataclasses import replace

import pytest

from pivot.core.messages import Message, Request
from pivot.errors import CallError, SetupError
from pivot.services.models.base import ModelOptions
from pivot.services.registry import create_model
from tests.support.provider import Provider

OPENING = "An opening call."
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


def ask_later(model, request=None):
    """Ask after a call that has worked, since later requests are copies of the first."""

    async def work(model):
        await model.ask(saying(OPENING))
        return await model.ask(request or saying("Hi"))

    return using(model, work)


def reply_to(answer, api, request=None, **options):
    """What the adapter makes of one scripted answer. It takes one call, and is the same for a first and a later one."""
    results = []
    with Provider(lambda call: "Hello." if call.text == OPENING else answer) as server:
        for asking in (ask, ask_later):
            try:
                results.append(asking(model_at(server, api, **options), request))
            except (CallError, SetupError) as error:
                results.append(error)
    assert server.count == 3
    first, later = results
    assert _gist(first) == _gist(later)
    if isinstance(first, Exception):
        raise first
    return first


def _gist(result):
    """Only the time taken may differ."""
    if isinstance(result, CallError):
        return result.reason, result.retry, result.wait, result.detail
    return str(result) if isinstance(result, SetupError) else replace(result, seconds=None)
