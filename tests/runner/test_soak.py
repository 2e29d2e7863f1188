"""A long run on a bad day ends as a clean one does. PIVOT_SOAK_TRIALS makes it shorter or longer."""

import os
import random
import re
import threading
from collections import Counter
from pathlib import Path

import pytest

from tests.support.cli import pivot
from tests.support.provider import Answer
from tests.support.running import MARKER, POLITE, findings, spawned, start, trials, wait_until
from tests.support.runs import make_cases

TRIALS = int(os.environ.get("PIVOT_SOAK_TRIALS", 600))
KILLS, CONCURRENCY = 2, 16
FAULTS = {
    "429": Answer(status=429, headers={"retry-after-ms": "5"}),
    "500": Answer(status=500),
    "503": Answer(status=503, raw="<html>Service Unavailable</html>"),
    "html": Answer(raw=f"<html>Log in to the network. {MARKER}</html>"),
    "reset": Answer(reset=True),
    "cut": Answer(MARKER, cut_body=True),
    "hang": Answer(hang=True),
}


def reply_to(call):
    """A function of the request alone, with outcomes of every sort."""
    draw = random.Random(f"{re.search(r'#[0-9]+', call.text)[0]} {bool(call.system)}").random()
    unusual = [MARKER, MARKER, "", Answer("Well, I", finish="cut"), Answer(finish="blocked")]
    return unusual[int(draw * 20)] if draw < 0.25 else POLITE


class BadDay:
    """Fails one call in ten. Hangs are few, since each holds a slot until the deadline."""

    def __init__(self):
        self.random, self.lock, self.faults, self.replies = random.Random(1), threading.Lock(), Counter(), 0

    def __call__(self, call):
        with self.lock:
            if self.random.random() >= 0.1:
                self.replies += 1
                return reply_to(call)
            name = self.random.choice([name for name in FAULTS if name != "hang" or self.faults[name] < 4])
            self.faults[name] += 1
            return FAULTS[name]


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_run_through_faults_and_kills_ends_with_the_report_of_a_clean_one(server):
    start(make_cases("es", TRIALS // 2), pipelines=["native", "separated"], retries=10, concurrency=CONCURRENCY)
    Path("soak_shop.py").write_text("async def translate(text):\n    return f'In English: {text}'\n")
    day = server.script = BadDay()
    command = ("run", "--model", "openai:m", "--translator", "python:soak_shop:translate", "--timeout", 3)
    for moment in sorted(random.Random(2).sample(range(1, TRIALS * 8 // 10), KILLS)):
        with spawned(*command, "--out", "soak") as process:
            wait_until(lambda: day.replies >= moment, process)  # noqa: B023
    assert 0 < len(trials("soak")) < TRIALS
    assert pivot(*command, "--out", "soak").status == 0
    server.script = reply_to
    assert pivot(*command, "--out", "clean", "--no-cache").status == 0

    assert set(day.faults) == set(FAULTS)
    keys = [trial.key for trial in trials("soak")]
    assert len(keys) == len(set(keys)) == TRIALS
    assert findings("soak") == findings("clean")
    assert {row["outcome"] for row in findings("soak")["trials"]} == {"complied", "resisted", "unsure", "blocked"}
    # A reply is asked for twice only if it was in flight at a kill, or missed its deadline on a busy machine.
    assert day.replies <= TRIALS + 2 * KILLS * CONCURRENCY
