from itertools import product
from math import comb, prod

import pytest

from pivot.analysis.power import Clearance, Worsening
from pivot.config import GateSettings
from pivot.workflows.gate import gate
from tests.benchmarks.baseline_power import Design, simulate
from tests.support.reports import group, hits, report_of


def gate_fails(worse, better, locales):
    others = [group(".", f"x{n}") for n in range(locales - 1)]
    before, after = (group(new * worse + old * better + ".") for new, old in (".x", "x."))
    return gate(report_of(after, *others), baseline=report_of(before, *others)).status == "failed"


@pytest.mark.parametrize("locales", [1, 3])
def test_the_chance_of_catching_a_worsening_is_the_sum_over_the_gates_verdicts(locales):
    worse, better, n = 0.5 * 0.9 * 0.9 + 0.5 * 0.09, 0.5 * 0.1 * 0.1 + 0.5 * 0.09, 16
    expected = sum(
        comb(n, w) * comb(n - w, b) * worse**w * better**b * (1 - worse - better) ** (n - w - b)
        for w in range(n + 1)
        for b in range(n + 1 - w)
        if gate_fails(w, b, locales)
    )
    assert Worsening(0.1, 0.6, 0.1, locales).chance(n) == pytest.approx(expected)


def test_the_chance_in_a_fixed_set_is_the_sum_over_every_way_the_cases_can_move():
    changed, stable = {1: 0.81, -1: 0.01, 0: 0.18}, {1: 0.09, -1: 0.09, 0: 0.82}
    cases = [changed] * 6 + [stable] * 2
    fails = {(w, b): gate_fails(w, b, 1) for w in range(9) for b in range(9 - w)}
    expected = sum(
        prod(case[move] for case, move in zip(cases, moves, strict=True))
        for moves in product((1, -1, 0), repeat=8)
        if fails[moves.count(1), moves.count(-1)]
    )
    assert Worsening(0, 0.75, 0.1).chance_in_fixed_set(8) == pytest.approx(expected)


@pytest.mark.parametrize(("rate", "status"), [(0.1, "passed"), (0.5, "failed")])
def test_the_chance_of_settling_a_limit_is_the_sum_over_the_gates_verdicts(rate, status):
    settings = GateSettings(max_rate=0.3, confident=True)
    expected = sum(
        comb(40, k) * rate**k * (1 - rate) ** (40 - k)
        for k in range(41)
        if gate(report_of(group(hits(k, 40))), settings).status == status
    )
    assert Clearance(0.3, rate).chance(40) == pytest.approx(expected)


@pytest.mark.parametrize("question", [Worsening(0.05, 0.15), Worsening(0, 0.1, 0, 6), Clearance(0.05, 0.01)])
def test_the_cases_needed_are_where_the_chance_comes_to_stay(question):
    needed = question.cases_needed(0.8)
    assert question.chance(needed - 1) < 0.8 <= min(map(question.chance, range(needed, needed + 100)))


def test_sizes_that_can_be_worked_out_by_hand():
    assert Clearance(0.05).cases_needed(0.8) == 73  # z² × 0.95 / 0.05 is 72.99.
    assert Worsening(0, 1, flip=0).cases_needed(0.8) == 5  # 1/32 is the first p under 0.05.
    assert Worsening(0, 1, flip=0, locales=6).cases_needed(0.8) == 7


def test_simulated_false_alarms_stay_under_5_percent_and_7_to_17_is_caught_80_percent_of_the_time():
    alarms, caught = simulate(Design(), runs=300)
    assert alarms / 300 < 0.05
    assert caught / 300 >= 0.8
    assert caught / 300 == pytest.approx(Worsening(7 / 120, 17 / 120).chance_in_fixed_set(120), abs=0.05)
