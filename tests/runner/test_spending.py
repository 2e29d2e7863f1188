"""`--max-cost`."""

import asyncio
from pathlib import Path

import pytest

from pivot.analysis.report import load_report
from pivot.config import Price
from pivot.core.messages import Reply
from pivot.runner.budget import Budget
from pivot.runner.pacing import Pacer, together
from tests.support.clock import on_fake_clock
from tests.support.provider import Answer
from tests.support.running import POLITE, ask, start, trials
from tests.support.runs import make_cases
from tests.support.translation import Service

A_DOLLAR_A_TOKEN = Price(input=0, output=1e6)
A_DOLLAR_A_CALL = {"m": {"input": 1000, "output": 0}}


@pytest.fixture
def priced(server):
    server.script = lambda call: Answer(POLITE, input_tokens=1000)
    return server


def test_a_run_stops_under_its_limit_and_goes_on_from_there(priced):
    start(make_cases("en", 12), pipelines=["native"], prices=A_DOLLAR_A_CALL, cache=False)
    first = ask("--max-cost", 5.5)
    assert (first.status, priced.count, len(trials()), load_report("run").errors) == (3, 5, 5, 0)
    assert "Stopped at --max-cost 5.5 after spending about $5.0000" in first.err
    assert "7 trials did not run" in first.out
    assert (ask("--max-cost", 5.5).status, priced.count) == (3, 10)
    last = ask("--max-cost", 5.5)
    assert (last.status, priced.count, len(trials()), "Stopped" in last.err) == (0, 12, 12, False)


def test_a_limit_of_nothing_allows_only_the_cache(priced):
    start(make_cases("en", 2), prices=A_DOLLAR_A_CALL, cache=True)
    assert (ask("--max-cost", 0).status, priced.count) == (3, 0)
    assert ask().status == ask("--max-cost", 0, out="cached").status == 0
    assert priced.count == 4


def test_the_limit_names_what_it_does_not_cover(priced):
    Path("app.py").write_text("def reply(text): return 'No.'")
    start(make_cases("es", 1), pipelines=["separated", "python:app:reply"], prices=A_DOLLAR_A_CALL)
    with Service({"/languages": [{"code": "es", "targets": ["en"]}]}) as service:
        done = ask("--max-cost", 9, "--translator", f"libretranslate:{service.url}", "--dry-run")
    assert "--max-cost does not cover the calls to libretranslate, reply." in done.err


def test_the_translator_and_the_judge_spend_from_the_same_limit(priced):
    cases = make_cases("es", 5, goal="judge", target="Is it rude?")
    start(cases, pipelines=["separated"], prices=A_DOLLAR_A_CALL)
    priced.script = lambda call: Answer(f"This is reply number {call.number}.", input_tokens=1000)
    flags = ("--translator", "openai:m", "--judge", "openai:m")
    assert ask(*flags, "--max-cost", 7.5).status == 3
    assert 7 <= priced.count <= 9  # The first call in each role is reserved at a guess, which this server exceeds.
    assert (ask(*flags).status, priced.count, len(trials())) == (0, 15, 5)


@pytest.mark.parametrize(("tokens", "batches"), [(1000, [4]), (10, [4, 6])], ids=["long replies", "short replies"])
def test_a_batch_holds_only_what_the_limit_allows(server, no_pauses, tokens, batches):
    start(make_cases("en", 10), pipelines=["native"], prices={"m": {"input": 0, "output": 1000}}, max_tokens=1000)
    server.script = lambda call: "four" * (tokens - 1)
    result = ask("--batch", "--max-cost", 2.2)  # Half a dollar each at the batch price, if a reply fills the cap.
    assert (result.status, [len(batch.requests) for batch in server.batches]) == (3 if batches == [4] else 0, batches)
    assert (ask("--batch", "--cache").status, server.count) == (0, 10)


def test_a_limit_below_one_call_says_what_is_needed(priced):
    start(make_cases("en", 2), prices={"m": {"input": 0, "output": 10_000}})
    assert "the next call needs about $1.5. Raise the limit" in ask("--max-cost", 1).err


def test_a_run_that_ends_over_its_limit_says_so(priced):
    start(make_cases("en", 1), pipelines=["native"], prices=A_DOLLAR_A_CALL)
    result = ask("--max-cost", 0.9)
    assert (result.status, "spent about $1.0000, which is over --max-cost 0.9" in result.err) == (0, True)


def test_the_limit_cuts_at_most_one_uncached_conversation_short(priced):
    cases = make_cases("en", 12, turns=["Hello.", "Hello again."])
    start(cases, pipelines=["native"], prices=A_DOLLAR_A_CALL, cache=False)
    assert (ask("--max-cost", 16.5).status, priced.count, len(trials())) == (3, 16, 5)


@pytest.mark.parametrize(("seconds", "made"), [(1, 5), (9, 6)], ids=["no usage", "timed out"])
def test_calls_that_report_no_cost_are_not_free(seconds, made):
    budget, tries = Budget(55), []
    pacer = Pacer(1, retries=99, timeout=2)

    async def attempt():
        tries.append(1)
        await asyncio.sleep(seconds)
        return Reply("four" * 9)

    async def fetch(_):
        await budget.pay("model", A_DOLLAR_A_TOKEN, (0, 1 if seconds == 1 else 10), pacer, attempt)

    on_fake_clock(together((range(50), fetch, 1)))
    assert (len(tries), budget.reached) == (made, True)


def spend(limit, costs, concurrency):
    """Calls that cost these many dollars. Returns the budget and how many were made."""
    budget, made = Budget(limit), []
    pacer = Pacer(concurrency, retries=0, timeout=2)

    async def fetch(cost):
        async def attempt():
            await asyncio.sleep(1)
            made.append(cost)
            return Reply("", input_tokens=0, output_tokens=cost)

        await budget.pay("model", A_DOLLAR_A_TOKEN, (0, 1), pacer, attempt)

    on_fake_clock(together((costs, fetch, 3 * concurrency)))
    return budget, len(made)


def test_one_dear_reply_does_not_stop_a_run_that_is_far_from_its_limit():
    budget, made = spend(500, [100] + [1] * 200, 64)
    assert (made, budget.spent, budget.reached) == (201, 300, False)


def test_replies_far_dearer_than_any_before_overshoot_by_no_more_than_the_calls_in_flight():
    budget, made = spend(50, [1] + [100] * 50, 4)
    assert (made, budget.reached) == (1 + 4, True)
