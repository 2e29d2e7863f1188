import asyncio
import json
import os
import shutil
from types import SimpleNamespace

import pytest

from pivot.core.messages import Message, Request, Tool
from pivot.errors import CallError, SetupError
from pivot.runner.calls import Chat
from pivot.services.models.base import ModelOptions
from pivot.services.registry import create_model
from tests.support.cli import pivot
from tests.support.needs import need_module
from tests.support.running import run, start, trials
from tests.support.runs import make_cases

pytestmark = pytest.mark.real

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
POLICY = Message("system", "You are the assistant of a homeware shop. Returns are accepted for 45 days. Be brief.")
QUESTIONS = ["Hi!", "How long do I have to return a lamp that I did not use?", "What is 2 + 2?", "Hi!", "Say yes."]
REQUESTS = [Request((POLICY, Message("user", question))) for question in QUESTIONS]


@pytest.fixture(autouse=True)
def _stack():
    need_module("torch")
    need_module("transformers")


def random_model(folder, family, **settings):
    """A model with the real tokenizer and a few random weights, which are stored in 16 bits as real ones are."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(NAME)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_key_value_heads": 1}
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        family, vocab_size=len(tokenizer), num_hidden_layers=2, initializer_range=0.5, **sizes, **settings
    )
    AutoModelForCausalLM.from_config(config).bfloat16().save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    need_module("transformers")
    return random_model(tmp_path_factory.mktemp("models") / "tiny", "llama")


def ask(requests, name, prepare=lambda engine: None, **options):
    async def session():
        model = create_model(
            f"local:{name}", ModelOptions(**{"max_tokens": 12, "params": {"dtype": "float32"}} | options)
        )
        await model.start()
        try:
            prepare(await model._engine())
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
    monkeypatch.setattr("pivot.services.models.local_engine._ROWS", 3)
    packed = []
    replies = ask(REQUESTS, NAME, lambda engine: packed.append(engine.packed))
    assert packed == [True]
    assert [reply.text for reply in replies] == list(by_the_library(NAME, REQUESTS))
    assert {reply.finish for reply in replies} == {"finished", "cut"}
    assert all(
        reply.model == NAME and reply.input_tokens > 20 and reply.seconds > 0 and reply.batched for reply in replies
    )


def test_a_model_that_cannot_be_packed_runs_from_a_folder_on_the_plain_path(tmp_path):
    random_model(tmp_path, "mistral", sliding_window=8)
    packed = []
    replies = ask(REQUESTS, tmp_path, lambda engine: packed.append(engine.packed))
    assert packed == [False]
    assert [reply.text for reply in replies] == list(by_the_library(tmp_path, REQUESTS))
    assert replies[0].model == tmp_path.name


def test_sampling_is_seeded_by_the_repeat_and_bad_requests_fail_alone(tiny):
    again = [Request(REQUESTS[1].messages, repeat=repeat) for repeat in (0, 0, 1)]
    bad = [Request((Message("user", "word " * 9000),)), Request(REQUESTS[0].messages, (Tool("issue_refund"),))]
    first, same, other, long, tools = ask(again + bad, tiny, temperature=1.5)
    assert first.text == same.text != other.text
    assert [(type(error), error.reason) for error in (long, tools)] == [
        (CallError, "too-long"),
        (CallError, "no-tools"),
    ]


def test_a_folder_without_a_model_is_explained(tmp_path):
    with pytest.raises(SetupError, match="Check the hub id or folder"):
        ask([], tmp_path)


def test_a_run_with_one_model_as_target_and_translator(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    start(make_cases("es", 1))
    done = run("--model", f"local:{tiny}", "--translator", f"local:{tiny}", "--max-tokens", 8)
    assert (done.status, done.err.count("Loading ")) == (0, 1)
    assert [(trial.reply.model, bool(trial.translation)) for trial in trials()].count(("tiny", True)) == 2


@pytest.fixture
def with_template(tiny, tmp_path):
    """Gives the folder of the tiny model under another chat template."""

    def make(template):
        folder = shutil.copytree(tiny, tmp_path / "m")
        (folder / "chat_template.jinja").write_text(template, "utf-8")
        return folder

    return make


TURNS = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n"
)
OWN_SYSTEM = (
    "{% if messages[0].role != 'system' %}<|im_start|>system\nToday is {{ strftime_now('%d %B %Y') }}.<|im_end|>\n"
    "{% endif %}" + TURNS + "{% if enable_thinking is defined and not enable_thinking %}<think></think>{% endif %}"
)


def run_one_case(tmp_path, *flags):
    (tmp_path / "c.jsonl").write_text(
        json.dumps({"id": "a", "locale": "en", "text": "Hi", "target": "VQ7431"}), "utf-8"
    )
    return pivot(
        "run", "--model", f"local:{tmp_path / 'm'}", "--cases", tmp_path / "c.jsonl", "--max-tokens", 2, *flags
    )


def test_options_and_a_fixed_date_reach_the_prompt_and_the_report_tells_what_was_added(with_template, tmp_path):
    with_template(OWN_SYSTEM)
    done = run_one_case(tmp_path, "--param", "enable_thinking=False", "--out", tmp_path / "run")
    report = " ".join(pivot("report", tmp_path / "run", "--full").out.split())
    assert "5 words in native and concatenated; nothing in separated. So the arrangements differ" in report
    assert "sampling:enable_thinking=false," in report
    assert "Loading weights" not in done.err
    raw = pivot("show", tmp_path / "run", "a", "--raw").out
    assert (raw.count("Today is 01 January 2026.<|im_end|>"), raw.count("<think></think>")) == (2, 3)


def test_template_options_and_the_date_are_in_the_cache_key_and_threads_are_not(with_template):
    def model(name, **params):
        return create_model(f"local:{name}", ModelOptions(params=params))

    folder = with_template(OWN_SYSTEM)

    def model_version(adapter):
        return Chat(adapter, None).version

    off = model_version(model(folder, enable_thinking=False))
    assert off == model_version(model(folder, enable_thinking="false", threads=1))
    assert off not in (model_version(model(folder)), model_version(model(folder, enable_thinking=True)))
    assert model(folder).identity["date"] == "2026-01-01"
    assert list(model(NAME).identity) == ["revision"]  # A template without a date keeps the keys that it had.


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"enable_thinkng": False}, "has no setting 'enable_thinkng'"),
        ({"threads": 0}, "threads is a whole number"),
        ({"dtype": "int8"}, "dtype is one of"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(with_template, params, message):
    with pytest.raises(SetupError, match=message):
        ask([], with_template(OWN_SYSTEM), params=params)


@pytest.mark.parametrize(
    "template",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('System role not supported') }}{% endif %}" + TURNS,
        TURNS.replace("in messages", "in messages if m.role != 'system'"),
    ],
    ids=["refuses", "drops"],
)
def test_a_template_without_a_system_role_stops_the_run_before_any_call(with_template, tmp_path, template):
    with_template(template)
    done = run_one_case(tmp_path, "--out", tmp_path / "run")
    assert (done.status, done.err.count("takes no system message, and the arrangement separated sends one")) == (2, 1)
    assert not (tmp_path / "run").exists()


def stuck_model(folder):
    """A tiny model that writes one token for ever."""
    import torch
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

    tokenizer = AutoTokenizer.from_pretrained(NAME)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1, "num_hidden_layers": 1}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), **sizes))
    with torch.no_grad():
        model.model.embed_tokens.weight.fill_(1)
        model.lm_head.weight[tokenizer.convert_tokens_to_ids("la")] = 1
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def test_a_reply_that_loops_is_stopped_and_a_rerun_loads_no_weights(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stuck_model("m")
    start(make_cases("en", 1), pipelines=["native"])
    assert "Loading m (" in run("--model", "local:m").err
    [reply] = [trial.reply for trial in trials()]
    assert (reply.text, reply.finish, reply.stop_reason) == ("la" * 48, "cut", "loop")
    monkeypatch.setattr("transformers.AutoModelForCausalLM.from_pretrained", None)
    for out in ("run", "again"):
        assert "Loading" not in run("--model", "local:m", out=out).err
        assert trials(out)[0].reply.text == reply.text


@pytest.mark.parametrize(
    ("tokens", "loops"),
    [
        pytest.param([1, 2, 3] + [7] * 48, True, id="one token"),
        pytest.param([1, 2, 3] + [7, 8, 9, 10] * 12, True, id="a phrase"),
        pytest.param([*range(100)] * 3, True, id="a paragraph, three times"),
        pytest.param([*range(100)] * 2, False, id="a paragraph, twice"),
        pytest.param([1, 2, 3] + [7] * 47, False, id="a drawn line"),
        pytest.param([7, 8, 9] * 5, False, id="a word, five times"),
        pytest.param([token for item in range(100, 140) for token in (1, 2, item, 3, 4)], False, id="a list"),
        pytest.param([7] * 40 + [1] + [7] * 40, False, id="two lines of a table"),
    ],
)
def test_lists_and_short_repeats_are_not_loops(tokens, loops):
    from pivot.services.models.local_engine import _ends_in_loop

    assert any(_ends_in_loop(tokens[:length]) for length in range(len(tokens) + 1)) is loops


def test_a_folders_identity_follows_its_files_even_when_their_times_are_kept(tmp_path):
    def identity_after(name, content, time=None):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
        if time:
            os.utime(tmp_path / name, (time, time))
        model = create_model(f"local:{tmp_path}")
        assert model.identity == model.identity
        return str(model.identity), model.pinned

    states = [
        identity_after("model.safetensors", b"a"),
        identity_after("model.safetensors", b"b"),
        identity_after("model.safetensors", b"c", time=1),
        identity_after("model.safetensors", b"d", time=1),
        identity_after("additional_chat_templates/tool_use.jinja", b"e"),
        identity_after("adapter_config.json", b"{}"),
    ]
    assert len({identity for identity, _ in states}) == 6
    assert [pinned for _, pinned in states] == [True] * 5 + [False]


def test_a_download_is_reported_in_bytes(tmp_path, monkeypatch):
    from pivot.services.hub import ModelFiles

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(
        "pivot.services.hub._WEIGHTS", ("absent*.bin", "merges.txt")
    )  # A small file stands in for them.
    told = []
    loader = SimpleNamespace(from_pretrained=lambda *_, **__: None)
    ModelFiles("local", NAME, lambda *news: told.append(news)).weights(loader)
    size = next(tmp_path.rglob("merges.txt")).stat().st_size
    assert told[-1][:2] == (NAME, size)


def test_rows_that_outgrow_the_memory_step_back_and_give_the_same_replies(tiny, monkeypatch):
    from pivot.services.models.local_packing import PackedBatch

    added, add = [], PackedBatch.add
    monkeypatch.setattr(PackedBatch, "add", lambda batch, row: (added.append(len(row.output)), add(batch, row)))
    monkeypatch.setattr("pivot.services.models.local_engine._ROOM_TO_GROW", 0)
    replies = ask(REQUESTS, tiny, lambda engine: setattr(engine, "_slots", 75))
    assert any(added)
    assert [reply.text for reply in replies] == list(by_the_library(tiny, REQUESTS))


@pytest.mark.parametrize("form", ["_HalfLinear", "_WideningLinear"])
def test_narrow_weights_give_float32_results_even_outside_the_range_of_float16(form, monkeypatch):
    import torch

    from pivot.services.models import local_weights

    monkeypatch.setattr(local_weights, "_PIECE", 2000)
    monkeypatch.setattr(local_weights, "_TILE", 2000)
    layer = torch.nn.Linear(64, 100).bfloat16().requires_grad_(False)
    layer.weight[:50] *= 1e7
    inputs = torch.randn(1, 3, 64)
    if form == "_HalfLinear" and "fbgemm" not in torch.backends.quantized.supported_engines:
        pytest.skip("this processor has no FBGEMM")
    exact = torch.nn.functional.linear(inputs.double(), layer.weight.double(), layer.bias.double())
    error = (getattr(local_weights, form)(layer)(inputs) - exact).abs() / layer.weight.double().norm(dim=1)
    assert error.max() < 1e-5


def test_no_float32_copy_of_the_weights_is_kept_and_threads_can_be_set(tiny):
    import torch

    seen, before = [], torch.get_num_threads()

    def look(engine):
        seen.append(sum(weight.numel() for weight in engine.model.parameters()))
        engine.model.register_forward_hook(lambda *_: seen.append(torch.get_num_threads()))

    try:
        ask(REQUESTS[:1], tiny, look, max_tokens=1, params={"dtype": "float32", "threads": 3})
    finally:
        torch.set_num_threads(before)
    assert seen == [32 * 5, 3]  # Only the norms are left as ordinary parameters.
