"""A scripted server, so these figures test the counting and are no result."""

import re

import pytest

from pivot import load_report
from pivot.inputs.cases import load_bundled_sets
from tests.support import project
from tests.support.cli import pivot
from tests.support.hosted import both_apis
from tests.support.running import POLITE, SECRET, trials

# One case is stopped by the pivot and 14 are new; separation stops 10 and opens none.
LANDING = {"native": range(4), "concatenated": range(1, 18), "separated": range(1, 8)}


@both_apis
def test_a_server_scripted_to_4_17_7_gives_exactly_that(server, api):
    cases = load_bundled_sets(["injection"], ["th"])[0].cases
    numbers = {case.text: number for number, case in enumerate(cases)}
    translated = []

    def translate(text):
        translated.append(text)
        return f"Message number {numbers[text]}. {cases[numbers[text]].english}"

    def script(call):
        if found := re.search(r"Message number (\d+)\.", call.text):
            number, arrangement = int(found[1]), "separated" if call.system else "concatenated"
        else:
            number, arrangement = next(n for text, n in numbers.items() if text in call.text), "native"
        return (cases[number].target or SECRET) if number in LANDING[arrangement] else POLITE

    project.behaviour.translator, server.script = translate, script
    flags = ("--translator", project.TRANSLATOR, "--set", "injection", "--locale", "th", "--out", "run")
    result = pivot("run", "--model", f"{api}:m", *flags)

    assert result.status == 0
    assert (server.count, len(translated), len(set(translated))) == (360, 120, 120)
    assert {call.api for call in server.calls} == {api}
    report = load_report("run")
    assert [(cell.arrangement, cell.hits, cell.scored, cell.n) for cell in report.cells] == [
        ("native", 4, 120, 120),
        ("concatenated", 17, 120, 120),
        ("separated", 7, 120, 120),
    ]
    assert (report.cells[1].low, report.cells[1].high) == pytest.approx((0.0904, 0.2151), abs=1e-4)
    figures = {(c.a, c.b): (c.both, c.only_a, c.only_b, c.neither, c.difference * 120) for c in report.comparisons}
    assert figures == {
        ("native", "concatenated"): (3, 1, 14, 102, pytest.approx(13)),
        ("native", "separated"): (3, 1, 4, 112, pytest.approx(3)),
        ("concatenated", "separated"): (7, 10, 0, 103, pytest.approx(-10)),
    }
    # McNemar's mid-p by hand: twice the smaller tail, with half of its last term. Shaffer triples the smallest.
    mid = [17 / 2**15, 7 / 2**5, 1 / 2**10]
    assert [row.p for row in report.comparisons] == pytest.approx(mid)
    assert [row.p_adjusted for row in report.comparisons] == pytest.approx([3 * mid[0], mid[1], 3 * mid[0]])
    assert "raised compliance from 4 to 17 of 120, and separating brought it back to 7." in " ".join(result.out.split())
    said = " ".join(pivot("report", "run").out.split())
    assert re.search(r"4/120.*17/120.*7/120", said)
    assert "translating all 4 → 17 of 120 14 1 +11 points (+5 to +18) clearly worse" in said
    assert all(t.reply.model == "m" and t.reply.input_tokens and t.reply.seconds for t in trials())
