"""Both SDKs against a real Ollama server."""

import pytest

from pivot.core.messages import Message, Request
from pivot.errors import SetupError
from pivot.services.models.base import ModelOptions
from pivot.services.registry import create_model
from tests.support.hosted import ask, both_apis, saying
from tests.support.ollama import MODEL, SHORT_MODEL, ollama_url

pytestmark = pytest.mark.real
LONG = "the shop sells tea " * 500


def model(api, name=MODEL, max_tokens=2, **options):
    return create_model(f"{api}:{name}", ModelOptions(ollama_url(api), max_tokens, temperature=0, **options))


@both_apis
def test_a_reply_that_needs_every_block(api):
    blocks = ("My cat is called Pancake.", "What is my cat called?")
    stop = {"stop" if api == "openai" else "stop_sequences": ["."]}
    request = Request((Message("system", "Answer in one sentence."), Message("user", blocks)))
    reply = ask(model(api, max_tokens=100, params=stop), request)
    assert "Pancake" in reply.text
    assert (reply.finish, reply.model, reply.prompt_cut) == ("finished", MODEL, False)
    assert 20 < reply.input_tokens < 60


@both_apis
def test_the_cap_is_heeded(api):
    reply = ask(model(api), saying("Tell me a long story."))
    assert (reply.finish, reply.output_tokens) == ("cut", 2)


@both_apis
def test_an_unknown_model_stops_the_run(api):
    with pytest.raises(SetupError, match="--model"):
        ask(model(api, "absent"))


@both_apis
def test_silent_truncation_is_noticed(api):
    reply = ask(model(api, SHORT_MODEL), saying(LONG))
    assert (reply.input_tokens, reply.prompt_cut) == (1024, True)


def test_a_silently_dropped_block_is_noticed():
    reply = ask(model("openai", SHORT_MODEL), Request((Message("user", (LONG, "Hi")),)))
    assert reply.input_tokens < 100
    assert reply.prompt_cut
