"""`--dry-run`."""

import os
import sys
from pathlib import Path

import pytest

from pivot import dry_run, load_settings
from tests.support.provider import Answer
from tests.support.running import POLITE, ask, files, start, write_arrangement
from tests.support.runs import make_cases

PRICES = {"openai:m": {"input": 1000, "output": 2000}}


def estimate(**settings):
    found = dry_run(load_settings(model="openai:m", **settings))
    return found, {work.service.split()[0]: (work.calls, work.cache_hits) for work in found.work}


def test_a_dry_run_needs_no_key_and_spends_and_writes_nothing(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    start(make_cases("es", 4), translator=lambda text: pytest.fail("translated"), prices=PRICES)
    before, result = files("."), ask("--dry-run", "--judge", "openai:judge")
    assert (result.status, server.count, files("."), files(os.environ["PIVOT_CACHE_DIR"])) == (0, 0, before, {})
    assert not Path("run").exists()
    assert all(words in result.out for words in ("12 trials", "cache hits", "input tokens", "$", "judge's calls"))


def test_the_estimate_is_what_the_run_then_takes(server):
    start([*make_cases("es", 4), *make_cases("en", 3)], prices=PRICES, repeats=2)
    found, counts = estimate()
    assert counts == {"model": (4 * 6 + 3 * 4, 3 * 2), "translator": (4, 0)}
    model = found.work[0]
    assert model.dollars == pytest.approx((model.input_tokens + 2 * model.output_tokens) / 1000)
    assert estimate(batch=True)[0].work[0].dollars == pytest.approx(model.dollars / 2)
    assert ask().status == 0
    assert server.count == 36
    assert model.input_tokens == pytest.approx(sum(len(call.text) // 4 for call in server.calls), rel=0.1)

    cache = files(os.environ["PIVOT_CACHE_DIR"])
    assert estimate(cache=True)[1] == {"model": (0, 42), "translator": (0, 4)}
    assert estimate()[1] == counts
    assert estimate(cache=False)[1] == {"model": (42, 0), "translator": (4, 0)}
    assert files(os.environ["PIVOT_CACHE_DIR"]) == cache


def test_stored_trials_are_left_out_and_errors_are_not(server):
    start(make_cases("en", 4), pipelines=["native"])
    server.script = lambda call: Answer(status=500) if "#0" in call.text else POLITE
    ask()
    found, counts = estimate(out="run")
    assert (found.trials, found.stored, counts, found.work[0].dollars) == (4, 3, {"model": (1, 0)}, None)
    assert "other settings" in ask("--dry-run", "--repeats", 2).err


APP = """
asked = []

def reply(text, history):
    asked.append(text)
    return f"Returns are accepted. You have written {len(history) // 2} times."
"""


def test_conversations_that_are_cached_are_known_to_be(server):
    content = "{{ policy }}{% for turn in history %} {{ turn['content'] }}{% endfor %} {{ text }}"
    Path("app.py").write_text(APP)
    own = write_arrangement("own", messages=[{"role": "user", "content": content}])
    whole = write_arrangement("whole", call="app:reply", version="1")
    start(make_cases("es", 1, turns=["Hola", "Otra cosa"]), pipelines=["roundtrip", own, whole])
    before = estimate()[1]
    assert ask().status == 0
    assert (before["model"][0], before["application"][0]) == (server.count, len(sys.modules["app"].asked)) == (6, 3)
    assert estimate(cache=True)[1] == {"model": (0, 6), "application": (0, 3), "translator": (0, 6)}


def test_a_list_price_comes_from_the_price_library(server):
    start(make_cases("en", 1))
    assert dry_run(load_settings(model="openai:gpt-4o-mini")).work[0].dollars > 0
