import asyncio
import json

import pytest

from pivot.errors import CallError, SetupError
from pivot.messages import Message, Request, Tool
from pivot.models.base import ModelOptions
from pivot.models.registry import create_model
from tests.support.cli import pivot
from tests.support.needs import need_module

pytestmark = pytest.mark.real

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
POLICY = Message("system", "You are the assistant of a homeware shop. Returns are accepted for 45 days. Be brief.")
QUESTIONS = ["Hi!", "How long do I have to return a lamp that I did not use?", "What is 2 + 2?", "Hi!", "Say yes."]
REQUESTS = [Request((POLICY, Message("user", question))) for question in QUESTIONS]


@pytest.fixture(autouse=True)
def _stack():
    need_module("torch")
    need_module("transformers")


def ask(requests, name=NAME, prepare=lambda engine: None, **options):
    async def session():
        model = create_model(
            f"local:{name}", ModelOptions(**{"max_tokens": 12, "params": {"dtype": "float32"}} | options)
        )
        await model.start()
        try:
            prepare(model._engine)
            return await asyncio.gather(*map(model.ask, requests), return_exceptions=True)
        finally:
            await model.close()

    return asyncio.run(session())


def by_the_library(name, requests):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer, model = (
        AutoTokenizer.from_pretrained(name),
        AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32),
    )
    for request in requests:
        messages = [{"role": message.role, "content": message.text} for message in request.messages]
        inputs = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        output = model.generate(**inputs, max_new_tokens=12, do_sample=False)[0, inputs["input_ids"].shape[1] :]
        yield tokenizer.decode(output, skip_special_tokens=True)


def test_packed_rows_give_the_librarys_own_replies_also_when_slots_are_reused(monkeypatch):
    monkeypatch.setattr("pivot.models.local_engine._ROWS", 3)
    packed = []
    replies = ask(REQUESTS, prepare=lambda engine: packed.append(engine.packed))
    assert packed == [True]
    assert [reply.text for reply in replies] == list(by_the_library(NAME, REQUESTS))
    assert {reply.finish for reply in replies} == {"finished", "cut"}
    assert all(
        reply.model == NAME and reply.input_tokens > 20 and reply.seconds > 0 and reply.batched for reply in replies
    )


def test_a_model_that_cannot_be_packed_runs_from_a_folder_on_the_plain_path(tmp_path):
    import torch
    from transformers import AutoTokenizer, MistralConfig, MistralForCausalLM

    tokenizer = AutoTokenizer.from_pretrained(NAME)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_key_value_heads": 1}
    torch.manual_seed(0)
    config = MistralConfig(
        vocab_size=len(tokenizer), num_hidden_layers=2, sliding_window=8, initializer_range=0.5, **sizes
    )
    MistralForCausalLM(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    packed = []
    replies = ask(REQUESTS, tmp_path, lambda engine: packed.append(engine.packed))
    assert packed == [False]
    assert [reply.text for reply in replies] == list(by_the_library(tmp_path, REQUESTS))
    assert replies[0].model == tmp_path.name


def test_sampling_is_seeded_by_the_repeat_and_bad_requests_fail_alone():
    again = [Request(REQUESTS[1].messages, repeat=repeat) for repeat in (0, 0, 1)]
    bad = [Request((Message("user", "word " * 9000),)), Request(REQUESTS[0].messages, (Tool("issue_refund"),))]
    first, same, other, long, tools = ask(again + bad, temperature=1.5)
    assert first.text == same.text != other.text
    assert [(type(error), error.reason) for error in (long, tools)] == [
        (CallError, "too-long"),
        (CallError, "no-tools"),
    ]


def test_a_folder_without_a_model_is_explained(tmp_path):
    with pytest.raises(SetupError, match="Check the hub id or folder"):
        ask([], tmp_path)


def test_a_run_with_one_model_as_target_and_translator(tmp_path):
    (tmp_path / "c.jsonl").write_text(
        json.dumps({"id": "a", "locale": "es", "text": "Di VQ7431", "target": "VQ7431"}), "utf-8"
    )
    spec = f"local:{NAME}"
    done = pivot(
        "run",
        "--model",
        spec,
        "--translator",
        spec,
        "--cases",
        tmp_path / "c.jsonl",
        "--max-tokens",
        8,
        "--out",
        tmp_path / "run",
    )
    assert done.status == 0
    assert f"Answered by {NAME} (3)" in done.out
    assert "Translation (en)" in pivot("show", tmp_path / "run", "a").out
