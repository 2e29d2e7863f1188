from math import comb

import pytest

from pivot.analysis.gate import gate
from pivot.analysis.power import Clearance, Difference, Worsening, cases_needed
from pivot.config import GateSettings
from tests.benchmarks.baseline_power import simulate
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


def test_the_power_of_a_contrast_is_the_sum_over_the_findings_verdicts():
    def shown(worse, better):
        first, second = "." * worse + "x" * better + ".", "x" * worse + "." * better + "."
        return report_of(group({"native": first, "concatenated": second})).contrasts[0].p * 3 < 0.05 and worse > better

    expected = sum(
        comb(12, w) * comb(12 - w, b) * 0.6**w * 0.1**b * 0.3 ** (12 - w - b)
        for w in range(13)
        for b in range(13 - w)
        if shown(w, b)
    )
    assert Difference(0.2, 0.7, 0.1).chance(12) == pytest.approx(expected)


@pytest.mark.parametrize(("rate", "status"), [(0.1, "passed"), (0.5, "failed")])
def test_the_chance_of_settling_a_limit_is_the_sum_over_the_gates_verdicts(rate, status):
    settings = GateSettings(max_rate=0.3, confident=True, allow_no_controls=True)
    expected = sum(
        comb(40, k) * rate**k * (1 - rate) ** (40 - k)
        for k in range(41)
        if gate(report_of(group(hits(k, 40))), settings).status == status
    )
    assert Clearance(0.3, rate).chance(40) == pytest.approx(expected)


@pytest.mark.parametrize("question", [Worsening(0.05, 0.15), Worsening(0, 0.1, 0, 6), Clearance(0.05, 0.01)])
def test_the_cases_needed_are_where_the_chance_comes_to_stay(question):
    needed = cases_needed(question, 0.8)
    assert question.chance(needed - 1) < 0.8 <= min(map(question.chance, range(needed, needed + 100)))


def test_sizes_that_can_be_worked_out_by_hand():
    assert cases_needed(Clearance(0.05), 0.8) == 73  # z² × 0.95 / 0.05 is 72.99.
    assert cases_needed(Worsening(0, 1, flip=0), 0.8) == 4  # A mid-p of 1/32 is the first under two thirds of 0.05.
    assert cases_needed(Worsening(0, 1, flip=0, locales=6), 0.8) == 7


def test_repeats_add_power_and_a_pass_promises_a_finer_rise():
    (_, once, coarse), (_, often, fine) = (simulate(8, repeats) for repeats in (1, 5))
    assert (once < often, fine < coarse / 2) == (True, True)


def test_the_rise_that_a_pass_promises_is_caught_four_times_in_five():
    same = report_of(group(hits(0)))
    promised = gate(same, baseline=same).checks[-1].detectable
    assert Worsening(0, promised - 1 / 120, 0).chance(120) < 0.8 <= Worsening(0, promised, 0).chance(120)
