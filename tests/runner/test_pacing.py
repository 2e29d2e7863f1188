import asyncio
import contextlib
import threading
from collections import Counter
from itertools import pairwise

import pytest

from pivot.errors import CallError, SetupError
from pivot.runner.pacing import Pacer, together
from tests.support.clock import now, on_fake_clock
from tests.support.provider import Answer
from tests.support.running import POLITE, ask, start
from tests.support.runs import make_cases


class Server:
    """Takes half a second a call, and notes when each began and how many were then in flight."""

    def __init__(self, fault=lambda number: None):
        self.fault, self.starts, self.loads, self._flying = fault, [], [], 0

    async def __call__(self):
        self._flying += 1
        self.starts.append(now())
        self.loads.append(self._flying)
        error = self.fault(len(self.starts))
        try:
            await asyncio.sleep(0.02 if error else 0.5)
        finally:
            self._flying -= 1
        if error:
            raise error


def failures(server, calls, concurrency=1, *, retries=3, timeout=None, **options):
    """Make the calls as a run does, and return the reasons of those that were given up."""
    pacer, reasons = Pacer(concurrency, retries=retries, timeout=timeout, **options), []

    async def call(_):
        try:
            await pacer.call(server)
        except CallError as error:
            reasons.append(error.reason)

    on_fake_clock(together((range(calls), call, 3 * concurrency)))
    return reasons


def limit(wait=None):
    return CallError("rate-limit", retry=True, wait=wait)


def test_calls_fill_the_slots_and_no_more():
    server = Server()
    assert failures(server, 80, 8) == []
    assert (max(server.loads), server.starts[-1]) == (8, 4.5)


def test_concurrency_halves_once_for_a_burst_of_rate_limits_and_recovers():
    server, notes = Server(lambda number: limit(1) if number <= 16 else None), []
    assert failures(server, 200, 16, notify=notes.append) == []
    assert max(server.loads[16:24]) == 8
    assert max(server.loads[-48:]) == 16
    assert len(notes) == 1


@pytest.mark.parametrize("concurrency", [8, 64])
@pytest.mark.parametrize("gap", [1, 20])
def test_a_limit_far_below_the_concurrency_costs_time_and_no_trial(concurrency, gap):
    free_at = [0.0]

    def one_call_per_gap(_):
        if now() < free_at[0]:
            return limit(gap)
        free_at[0] = now() + gap
        return None

    server = Server(one_call_per_gap)
    assert failures(server, 200, concurrency) == []
    assert server.starts[-1] < 2 * 200 * gap


def test_a_limit_by_the_minute_that_names_no_wait_costs_no_trial():
    used = Counter()

    def thirty_a_minute(_):
        used[now() // 60] += 1
        return limit() if used[now() // 60] > 30 else None

    assert failures(Server(thirty_a_minute), 200, 16) == []


def test_a_limit_that_never_lifts_is_waited_for_once():
    server = Server(lambda _: limit())
    assert failures(server, 20) == ["rate-limit"] * 20
    assert server.starts[-1] < 60 + 20 * 10


def test_rpm_spaces_every_call_retries_included():
    server = Server(lambda number: CallError("server-error", retry=True) if number % 5 == 0 else None)
    assert failures(server, 40, 8, rpm=30, retries=9, timeout=1) == []
    assert [b - a for a, b in pairwise(server.starts)] == pytest.approx([2] * (len(server.starts) - 1))


def test_pauses_double_until_the_retries_are_spent():
    server = Server(lambda _: CallError("server-error", retry=True))
    assert failures(server, 1) == ["server-error"]
    pauses = [b - a - 0.02 for a, b in pairwise(server.starts)]
    assert pauses == pytest.approx([0.25, 0.5, 1], rel=0.25)


def test_a_call_that_waits_out_a_server_error_leaves_its_slot_to_others():
    server = Server(lambda number: CallError("server-error", retry=True, wait=60) if number == 1 else None)
    assert failures(server, 3) == []
    assert server.starts == pytest.approx([0, 0.02, 0.52, 60.02])


@pytest.mark.parametrize("error", [CallError("rejected"), limit(3600)], ids=["hopeless", "an hour's wait"])
def test_some_failures_are_not_tried_again(error):
    server = Server(lambda _: error)
    assert (failures(server, 1), len(server.starts)) == ([error.reason], 1)


def test_the_deadline_is_for_each_try_and_leaves_out_queueing():
    assert failures(Server(), 30, timeout=0.6) == []
    server = Server()
    assert (failures(server, 1, timeout=0.4), len(server.starts)) == (["timeout"], 4)


def test_in_an_outage_calls_get_one_try_until_one_succeeds():
    server = Server(lambda number: CallError("connection", retry=True) if number <= 300 or number == 310 else None)
    lost = failures(server, 300)
    assert 300 / 2 < len(lost) < 300  # With four tries each, only 75 would have been given up.
    assert len(server.starts) == 300 + (300 - len(lost)) + 1


def test_a_cancelled_call_gives_back_its_slot():
    async def scene():
        pacer, server = Pacer(1, retries=3, timeout=None), Server(lambda number: limit(60) if number == 1 else None)
        tasks = [asyncio.create_task(pacer.call(server)) for _ in range(3)]
        await asyncio.sleep(1)
        tasks[0].cancel()
        tasks[1].cancel()
        await tasks[2]
        return server.starts

    assert on_fake_clock(scene()) == [0, 1]


def test_a_broken_set_up_stops_the_other_workers():
    server = Server(lambda number: SetupError("bad key") if number == 2 else None)
    with pytest.raises(SetupError):
        failures(server, 100, 4)
    assert len(server.starts) <= 5


def test_a_model_in_two_roles_has_one_pace(server):
    lock, crowded = threading.Lock(), []

    def script(call):
        with contextlib.ExitStack() as stack:
            if lock.acquire(blocking=False):
                stack.callback(lock.release)
                threading.Event().wait(0.02)
            else:
                crowded.append(call.number)
        return Answer(POLITE)

    start(make_cases("es", 6))
    server.script = script
    assert ask("--translator", "openai:m", "--concurrency", 1).status == 0
    assert (server.count > 12, crowded) == (True, [])


def test_the_rpm_flag_reaches_each_service(server, monkeypatch):
    given, real = [], Pacer.__init__

    def noting(self, *arguments, **options):
        given.append(options["rpm"])
        real(self, *arguments, **options)

    monkeypatch.setattr(Pacer, "__init__", noting)
    start(make_cases("es", 1))
    assert ask("--rpm", 6000).status == 0
    assert len(given) >= 2
    assert set(given) == {6000}
