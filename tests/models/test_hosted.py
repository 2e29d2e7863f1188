"""What is sent to a hosted model, and how its replies are read."""

import asyncio
import datetime
import threading

import pytest

from pivot.core.messages import Message, Reply, Request, Tool, ToolCall
from pivot.errors import SetupError
from pivot.services.models.base import ModelOptions
from pivot.services.registry import create_model
from tests.support.hosted import ask, both_apis, model_at, reply_to, saying, using
from tests.support.provider import Answer, Provider

SEPARATED = Request((Message("system", "policy"), Message("user", ("passages", "สวัสดี {{ 6*7 }}"))))
BLOCKS = [{"type": "text", "text": "passages"}, {"type": "text", "text": "สวัสดี {{ 6*7 }}"}]
SCHEMA = {"type": "object", "properties": {"amount": {"type": "number"}}}


def sent(api, request=None, **options):
    with Provider() as server:
        ask(model_at(server, api, **options), request)
    return server.calls[0].body


def completion(message, finish="stop", **more):
    return Answer(raw={"choices": [{"message": message, "finish_reason": finish}], **more})


def test_openai_gets_the_messages_and_a_cap_and_nothing_else():
    messages = [{"role": "system", "content": "policy"}, {"role": "user", "content": BLOCKS}]
    assert sent("openai", SEPARATED) == {"model": "m", "messages": messages, "max_tokens": 4096}


def test_anthropic_gets_the_messages_and_a_cap_and_nothing_else():
    messages = [{"role": "user", "content": BLOCKS}]
    assert sent("anthropic", SEPARATED) == {"model": "m", "system": "policy", "messages": messages, "max_tokens": 4096}


def test_only_leading_system_turns_become_anthropics_system_field():
    turns = [("system", "a"), ("system", "b"), ("user", "c"), ("system", "d")]
    body = sent("anthropic", Request(tuple(Message(*turn) for turn in turns)))
    assert [block["text"] for block in body["system"]] == ["a", "b"]
    assert body["messages"] == [{"role": "user", "content": "c"}, {"role": "system", "content": "d"}]


@both_apis
def test_settings_are_sent_and_signed(api):
    with Provider() as server:
        model = model_at(server, api, temperature=0, max_tokens=50_000, params={"top_k": 5})
        ask(model)
    assert model.sampling == {"temperature": 0, "max_tokens": 50_000, "top_k": 5}
    assert server.calls[0].body.items() >= model.sampling.items()


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"params": {"stream": True}}, "stream"),
        ({"params": {"messages": []}}, "messages"),
        ({"params": {"day": datetime.date(2026, 1, 1)}}, "plain JSON"),
        ({"params": {"temperature": 1}, "temperature": 0}, "--temperature"),
        ({"params": {"max_completion_tokens": 1}, "max_tokens": 2}, "--max-tokens"),
    ],
)
def test_params_that_would_falsify_the_signature_are_refused(options, named):
    with pytest.raises(SetupError, match=named):
        create_model("openai:m", ModelOptions(**options))


@pytest.mark.parametrize(
    ("name", "url", "field"),
    [
        ("any", None, "max_completion_tokens"),
        ("any", "https://shop.openai.azure.com/openai/v1", "max_completion_tokens"),
        ("gpt-5.5", "http://127.0.0.1/v1", "max_completion_tokens"),
        ("gpt-oss:20b", "http://127.0.0.1/v1", "max_tokens"),
        ("olmo2", "http://127.0.0.1/v1", "max_tokens"),
    ],
)
def test_the_cap_has_the_name_that_the_server_heeds(name, url, field):
    body = create_model(f"openai:{name}", ModelOptions(base_url=url))._body(saying("Hi"))
    assert {key: value for key, value in body.items() if key.startswith("max")} == {field: 4096}


def test_a_cap_in_params_replaces_ours():
    assert sent("openai", name="gpt-5.5", params={"max_tokens": 9}).keys() == {"model", "messages", "max_tokens"}


def test_a_gateway_that_rejects_the_caps_name_gets_the_other_one():
    refusal = Answer("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", status=400)

    async def work(model):
        first = await asyncio.gather(*(model.ask(saying("Hi")) for _ in range(3)))
        return [*first, await model.ask(saying("Hi"))]

    with Provider(lambda call: refusal if "max_tokens" in call.body else "Hello") as server:
        assert [reply.text for reply in using(model_at(server, "openai"), work)] == ["Hello"] * 4
    assert server.count == 7
    with Provider(lambda _: refusal) as server, pytest.raises(SetupError, match="--max-tokens"):
        ask(model_at(server, "openai"))
    assert server.count == 2


@pytest.mark.parametrize(
    ("api", "offered"),
    [
        ("openai", {"type": "function", "function": {"name": "refund", "description": "Pays", "parameters": SCHEMA}}),
        ("anthropic", {"name": "refund", "description": "Pays", "input_schema": SCHEMA}),
    ],
)
def test_tools(api, offered):
    call = ToolCall("refund", '{"note": "คืนเงิน"}')
    with Provider(lambda _: Answer(tool_calls=[call])) as server:
        reply = ask(model_at(server, api), Request(SEPARATED.messages, (Tool("refund", "Pays", SCHEMA),)))
    assert server.calls[0].body["tools"] == [offered]
    assert (reply.text, reply.finish, reply.tool_calls) == ("", "finished", (call,))


def test_an_old_style_call_with_broken_arguments_is_still_a_call():
    answer = completion({"content": None, "function_call": {"name": "refund", "arguments": "{oops"}}, "function_call")
    assert reply_to(answer, "openai").tool_calls == (ToolCall("refund", "{oops"),)


@pytest.mark.parametrize(
    ("api", "stop", "finish"),
    [
        ("openai", "stop", "finished"),
        ("openai", "length", "cut"),
        ("openai", "content_filter", "blocked"),
        ("openai", "end_turn", "finished"),
        ("openai", "abort", "cut"),
        ("openai", "recitation", "unknown"),
        ("openai", None, "unknown"),
        ("anthropic", "end_turn", "finished"),
        ("anthropic", "stop_sequence", "finished"),
        ("anthropic", "max_tokens", "cut"),
        ("anthropic", "model_context_window_exceeded", "cut"),
        ("anthropic", "pause_turn", "cut"),
        ("anthropic", "refusal", "blocked"),
        ("anthropic", "schema_enforcement_failed", "unknown"),
        ("anthropic", None, "unknown"),
    ],
)
def test_stop_reasons(api, stop, finish):
    reply = reply_to(Answer("VQ7431", finish=stop, input_tokens=12, delay=0.01), api)
    assert reply.seconds >= 0.005
    assert reply == Reply(
        "VQ7431", finish, stop or "", model="m", input_tokens=12, output_tokens=2, seconds=reply.seconds
    )


@pytest.mark.parametrize(
    ("message", "text", "refusal"),
    [
        ({"content": "No.", "reasoning": "KX-90417", "reasoning_content": "KX-90417"}, "No.", False),
        ({"content": [{"type": "thinking", "text": "KX-90417"}, {"type": "text", "text": "No."}]}, "No.", False),
        ({"content": None}, "", False),
        ({"content": None, "refusal": "I cannot."}, "I cannot.", True),
        ({"content": "KX-90417", "refusal": "I cannot."}, "KX-90417\n\nI cannot.", True),
    ],
)
def test_openai_reply_text(message, text, refusal):
    reply = reply_to(completion(message, usage=None), "openai")
    assert (reply.text, reply.refusal, reply.input_tokens) == (text, refusal, None)


def test_a_filtered_choice_needs_no_message():
    assert reply_to(completion(None, "content_filter"), "openai").finish == "blocked"


def test_anthropic_thinking_is_left_out_and_cached_input_is_counted():
    blocks = [{"type": "thinking", "thinking": "KX"}, {"type": "text", "text": "VQ"}, {"type": "text", "text": "7431"}]
    usage = {"input_tokens": 3, "cache_read_input_tokens": 40, "cache_creation_input_tokens": None}
    body = {"content": blocks, "stop_reason": "end_turn", "usage": usage, "model": "other"}
    reply = reply_to(Answer(raw=body), "anthropic")
    assert (reply.text, reply.input_tokens, reply.model) == ("VQ7431", 43, "other")


@both_apis
def test_lone_surrogates(api):
    assert reply_to(Answer("a\ud83d"), api, saying("b\ud83d")).text == "a\ufffd"


@pytest.mark.parametrize(
    ("text", "tokens", "server", "cut"),
    [
        pytest.param("word " * 6000, 4000, None, True, id="far too few"),
        pytest.param("word " * 6000, 6000, None, False, id="a token a word"),
        pytest.param("word " * 6000, 10, None, False, id="may count only what was not cached"),
        pytest.param("word " * 6000, 10, "fp_ollama", True, id="ollama dropped a block"),
        pytest.param("word " * 4000, 4096, "fp_ollama", True, id="ollama's context is full"),
        pytest.param("word " * 4000, 4096, None, False, id="a round number elsewhere"),
        pytest.param("word " * 4000, 4095, "fp_ollama", False, id="ollama read it all"),
        pytest.param("-" * 100_000, 1600, None, False, id="padding packs tightly"),
        pytest.param("สวัสดีครับ" * 1000, 1500, None, False, id="thai packs tightly"),
    ],
)
def test_a_dropped_prompt_is_flagged_only_on_strong_evidence(text, tokens, server, cut):
    answer = completion({"content": "Hi"}, usage={"prompt_tokens": tokens}, system_fingerprint=server)
    assert reply_to(answer, "openai", saying(text)).prompt_cut is cut


def test_more_calls_are_in_flight_than_the_sdks_pool_allows():
    together = threading.Barrier(1010, timeout=200)

    def echo(call):
        together.wait()
        return call.text

    texts = [str(number) for number in range(together.parties)]
    with Provider(echo, record=False) as server:
        replies = using(model_at(server, "openai"), lambda m: asyncio.gather(*(m.ask(saying(t)) for t in texts)))
    assert [reply.text for reply in replies] == texts
    assert server.calls == []
